from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.domain.claims import UNREAD
from evgrade.pubmed.parsing.files import read_publications
from evgrade.pubmed.publication import Section
from evgrade.readers.builtin.claims.encoding import MAX_TOKENS, Encoder, Mark, plain_claim
from evgrade.readers.builtin.claims.study_text import study_text
from evgrade.readers.builtin.claims.thesaurus import PACKAGED
from evgrade.readers.registry import get_reader
from tests.support.invented.trials import trial

GOUT = trial(900000001, "colchicine", "gout")
ENCODER = Encoder(PACKAGED / "tokenizer.json")


@pytest.mark.parametrize(
    ("claim", "found", "stance"),
    [
        ("Give colchicine for gout.", "benefit", "supports"),
        ("Give colchicine for gout.", "no_difference", "opposes"),
        ("Give colchicine for gout.", "harm", "opposes"),
        ("Do not give colchicine for gout.", "benefit", "opposes"),
        ("Do not give colchicine for gout.", "no_difference", "supports"),
        ("Colchicine raises the risk of death in gout.", "harm", "supports"),
    ],
)
def test_a_stance_follows_the_result_and_quotes_it(claim, found, stance):
    study = trial(900000001, "colchicine", "gout", found)
    judged = get_reader().judge_claim(claim, study)
    assert judged.stance == stance
    assert judged.quote in [section.text for section in study.sections[1:]]


@pytest.mark.parametrize(
    ("claim", "difference", "phrase"),
    [
        ("Colchicine relieves pain in pregnant women with gout.", "population", "pregnant women"),
        ("Allopurinol relieves pain in patients with gout.", "intervention", "Allopurinol"),
        ("Colchicine reduces kidney stones in patients with gout.", "outcome", "kidney stones"),
    ],
)
def test_what_differs_is_named(claim, difference, phrase):
    judged = get_reader().judge_claim(claim, GOUT)
    assert (judged.stance, judged.sure) == ("neither", True)
    assert (judged.difference, judged.phrase) == (difference, phrase)


def test_a_record_without_an_abstract_and_a_claim_without_words_are_not_judged():
    assert get_reader().judge_claim("Give colchicine.", replace(GOUT, sections=())) == UNREAD
    assert get_reader().judge_claim("?", GOUT) == UNREAD


@pytest.mark.parametrize(
    "stated", [" (SOR: A, based on trials)", " [strength of recommendation B]", " (C)."]
)
def test_a_stated_grade_is_not_read(stated):
    assert plain_claim(f"Give vitamin (B) pills{stated}") == "Give vitamin (B) pills"


def test_a_class_a_synonym_and_initials_are_implied_but_a_sibling_is_not():
    study = study_text(trial(900000001, "sertraline", "late luteal dysphoria", outcome="pruritus"))
    assert {study.mark(word) for word in ("SSRIs", "itching", "LLD")} == {Mark.CLAIM_IMPLIED}
    assert (study.mark("Sertraline"), study.mark("fluoxetine")) == (Mark.CLAIM_SHARED, Mark.CLAIM)


def test_a_long_abstract_keeps_its_conclusion_and_the_sentence_nearest_the_claim():
    filler = "The clinics opened early and closed late on most days of the week. " * 30
    sections = (
        Section("RESULTS", "", f"{filler}Diarrhoea was commoner with colchicine. {filler}"),
        Section("CONCLUSIONS", "", "It works."),
    )
    study = study_text(replace(GOUT, sections=sections))
    encoded = ENCODER.encode("Colchicine causes diarrhea.", study)
    read = ENCODER._tokenizer.decode(encoded.tokens[: encoded.claim_start])
    assert "Diarrhoea was commoner" in read and "It works." in read


@given(st.text(max_size=3000), st.text(max_size=3000))
def test_any_text_fits_the_network(claim, abstract):
    study = study_text(replace(GOUT, sections=(Section("", "", abstract),)))
    encoded = ENCODER.encode(plain_claim(claim), study)
    assert len(encoded.marks) == len(encoded.tokens) <= MAX_TOKENS


def test_a_sentence_of_the_methods_is_not_quoted_as_the_finding():
    methods = Section(
        "DATA COLLECTION AND ANALYSIS",
        "",
        "We searched three registers. Two authors read each report. A third settled disputes. "
        "We pooled the effect of colchicine on pain in gout in a meta-analysis.",
    )
    results = Section("MAIN RESULTS", "", "Colchicine significantly reduced pain.")
    review = replace(GOUT, sections=(methods, results, Section("CONCLUSIONS", "", "It works.")))
    for claim in ("Colchicine reduces pain in gout.", "Colchicine does not reduce pain in gout."):
        assert get_reader().judge_claim(claim, review).quote in (results.text, "It works.")


def test_a_result_that_shares_nothing_with_the_claim_is_not_quoted_against_it():
    review = read_publications(Path(__file__).parents[4] / "examples" / "records.xml")[0]
    judged = get_reader().judge_claim("Do not give velmarin.", review)
    assert judged.stance == "opposes" and "velmarin" in judged.quote.lower()
