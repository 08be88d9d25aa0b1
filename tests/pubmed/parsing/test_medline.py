import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.pubmed.parsing.headings import split_sections
from evgrade.pubmed.publication import Publication
from tests.pubmed.samples import ARTICLE_MEDLINE, ARTICLE_XML, BOOK_MEDLINE, BOOK_XML, read


@pytest.mark.parametrize(
    ("xml", "medline"),
    [(ARTICLE_XML, ARTICLE_MEDLINE), (BOOK_XML, BOOK_MEDLINE)],
    ids=["article", "book"],
)
def test_both_formats_give_the_same_record_but_for_nlm_categories(xml, medline):
    (record,) = read(xml)
    sections = tuple(section._replace(category="") for section in record.sections)
    assert read(medline) == [replace(record, sections=sections)]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "My search, March\n\n" + text + "End of list\n",
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.replace("\n", "  \n"),
        lambda text: text.replace("\n      ", "\n"),
        lambda text: text.replace("Pain", "Pa\0in"),
        lambda text: text.replace("PMID- ", "\ufeffPMID- "),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("AB  -", "AB\xa0 –"),
        lambda text: re.sub(" +", " ", text),
        str.rstrip,
    ],
    ids=range(11),
)
def test_untidy_text_reads_like_tidy_text(change):
    text = BOOK_MEDLINE + ARTICLE_MEDLINE
    assert read(change(text)) == read(text)


@pytest.mark.parametrize("line", ["", "PMID- \n", "PMID- 10.5555/1\n"])
@pytest.mark.parametrize("position", [0, 1, 2])
def test_a_record_without_a_pmid_is_reported_and_not_merged(line, position):
    texts = [BOOK_MEDLINE, BOOK_MEDLINE]
    texts.insert(position, ARTICLE_MEDLINE.replace("PMID- 900000001\n", line))
    records = read("".join(texts))
    assert "PMID" in records.pop(position).problem
    assert records == read(BOOK_MEDLINE) * 2


def test_each_record_is_read_in_its_own_encoding():
    one, two = (f"PMID- 90000000{n}\nTI  - Malmö’s ±5 µg.\n\n" for n in (1, 2))
    joined = one.encode("cp1252") + b"PMID- 900000003\nTI  - \x81\xe9\n\n" + two.encode()
    first, bad, last = read(joined)
    assert first.title == last.title == "Malmö’s ±5 µg."
    assert (bad.where, "not UTF-8" in bad.problem) == ("sample, record 2", True)


def test_an_english_other_abstract_stands_in():
    text = "PMID- 900000001\nOAB - Publisher: Bonjour.\nOABL- fre\nOAB - PIP: Hello.\nOABL- eng\n"
    assert read(text)[0].abstract == "Hello."


@pytest.mark.parametrize(
    ("abstract", "labels"),
    [
        ("AIM: To see. MAIN OUTCOME MEASURE(S): Pain.", ["AIM", "MAIN OUTCOME MEASURE(S)"]),
        ("Background: None. Methods and results: Some.", ["Background", "Methods and results"]),
        ("REGISTRATION: NCT90000001 FUNDING: None.", ["REGISTRATION", "FUNDING"]),
        ("UNLABELLED: Opening. WHAT IS NEW: This.", ["", "WHAT IS NEW"]),
        ("RESULTS: Less pain. RR: 0.7, 95% CI: 0.5 to 0.9.", ["RESULTS"]),
        ("We saw two results: pain and COPD: both fell.", [""]),
        ("", []),
    ],
)
def test_headings_are_told_from_other_colons(abstract, labels):
    assert [section.heading for section in split_sections(abstract)] == labels


@given(st.lists(st.sampled_from(["RESULTS:", "Methods:", "CI:", ":", "fell.", "AND", "a", "(X)"])))
def test_splitting_loses_no_text(words):
    text = " ".join(words)
    assert Publication(900000001, sections=split_sections(text)).abstract == text
