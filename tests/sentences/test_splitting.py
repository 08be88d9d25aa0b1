"""All sentences here are invented."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.sentences.abstracts import SplitDocument, tokenise
from evgrade.sentences.splitting import split_sentences


@pytest.mark.parametrize(
    "text",
    [
        "Mortality was 4.1% vs. 6.3% (p = 0.03).|The gap persisted.",
        "We compared velmarin vs. Tospiride in adults.|Both were safe.",
        "Cultures grew S. aureus and E. coli.|H. pylori was absent.",
        "Candida spp. were rare.|Most cleared.",
        "Each got 5 mg i.v. 3 times a day.|Controls got 10 mg b.i.d. for a week.",
        "Smith et al. (2004) found none.|We did, e.g. Gout flares.",
        "The margin was 1 mm.|Biopsy was repeated.",
        "All took vitamin D.|Serum levels rose to 30 nmol/L.|Falls were fewer.",
        "Levels fell.|mRNA was unchanged.|p53 was absent.",
        "The effect held (P < .001).|25 patients left.",
        "The effect held (p = 0. 03) in men.",
        "They took St. John's wort in the U.S. Army.|None relapsed.",
        "Pain fell (see Fig. 2. It shows means) by half.|Sleep improved.",
        "Does it work?|We do not know.",
        "It is registered at ClinicalTrials.gov, no. 12.|Funding was public.",
        "There were two aims: 1. To count falls.|Both were met.",
    ],
)
def test_clinical_text_is_split_at_the_bars(text):
    assert split_sentences(text.replace("|", " ")) == text.split("|")


def test_a_lost_space_still_ends_a_sentence():
    assert split_sentences("It was safe.The dose was low.") == ["It was safe.", "The dose was low."]


def test_a_long_text_loses_no_break():
    assert split_sentences("Pain fell by half. " * 3000) == ["Pain fell by half."] * 3000


PIECES = st.sampled_from([*".?!()[]\"' \n\u00a0é中", ". ", "vs.", "The", "pain", "0.5", "S."])


@given(st.lists(PIECES, max_size=40).map("".join) | st.text())
def test_splitting_loses_only_white_space(text):
    sentences = split_sentences(text)
    assert "".join("".join(sentences).split()) == "".join(text.split())
    assert all(sentence and sentence == sentence.strip() for sentence in sentences)


def test_raw_and_tokenised_text_give_the_same_tokens():
    raw = "Patients' pain (4.5+/-1.2; p<0.05) cannot fall by 30% in 2004."
    spaced = "Patients ' pain ( 4.5 + / - 1.2 ; p < 0.05 ) can not fall by 30 % in 2004 ."
    assert tokenise(raw) == tokenise(spaced)
    assert " ".join(tokenise(raw)).endswith("p < 0.0 can not fall by 00 % in 0000")


@pytest.mark.parametrize(
    "lines",
    [
        ("METHODS", "We counted.", "RESULTS", "It fell."),
        ("Methods:", "We counted.", "", "Results", "It fell."),
        ("METHODS: We counted.", "Results: It fell."),
    ],
)
def test_headings_are_found_on_their_own_line_or_in_line(lines):
    abstract, _ = SplitDocument(None, lines).parsed
    assert abstract.sentences == ("We counted.", "It fell.")
    assert [heading.lower() for heading in abstract.headings] == ["methods", "results"]
    assert abstract.structured


def test_a_lone_heading_does_not_claim_the_rest_of_the_abstract():
    abstract, _ = SplitDocument(None, ("STUDY DESIGN: Cohort.", "Pain fell.")).parsed
    assert abstract.headings == ("", "")
