"""The spellings of a citation, in a cell and on the command line."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.domain.errors import InputError
from evgrade.inputs.arguments import is_citation, items_from_arguments
from evgrade.inputs.citations import citations_cell, parse_citations, try_citations

ONE, TWO = 900000001, 900000002
SICI = "10.5555/(sici)1097-0258(19980430)17:8<857::aid-sim777>3.0.co;2-e"


@pytest.mark.parametrize(
    "text",
    [
        "900000001",
        "PMID: 900000001",
        "pmid:900000001",
        "PMID 900000001",
        "PubMed ID: 900000001",
        "900000001.0",
        "9.00000001E+08",
        "900000001[pmid]",
        "https://pubmed.ncbi.nlm.nih.gov/900000001/",
        "pubmed.ncbi.nlm.nih.gov/900000001",
        "https://pubmed.ncbi.nlm.nih.gov/900000001/?from_term=2019&from_pos=3",
        "http://www.ncbi.nlm.nih.gov/pubmed/900000001",
        "https://www.ncbi.nlm.nih.gov/pubmed/?term=900000001",
        "https://www.ncbi.nlm.nih.gov/entrez/query.fcgi?db=pubmed&list_uids=900000001",
        "https://pubmed-ncbi-nlm-nih-gov.proxy.example.org/900000001/",
        "https://europepmc.org/article/MED/900000001",
    ],
)
def test_a_pmid_is_found_in_any_spelling_and_kept_as_given(text):
    assert parse_citations(text) == ((text, ONE, None),)


@pytest.mark.parametrize(
    ("text", "doi"),
    [
        ("10.5555/ABC.900000001", "10.5555/abc.900000001"),
        ("10.5555//0022-0000.83.3.606", "10.5555//0022-0000.83.3.606"),
        ("doi: 10.5555/abc.", "10.5555/abc"),
        ("https://doi.org/10.5555/a%3Cb", "10.5555/a<b"),
        ("dx.doi.org/10.5555/s01(20)3", "10.5555/s01(20)3"),
        ("https://journal.example.org/doi/full/10.5555/abc?x=1", "10.5555/abc"),
        (SICI.upper(), SICI),
        (SICI.replace("<", "%3C").replace(">", "%3E"), SICI),
        (SICI.replace("<", "&lt;").replace(">", "&gt;"), SICI),
        (f"https://doi.org/{SICI[:-1]}#", f"{SICI[:-1]}#"),
        ("https://doi.org/10.5555/abc#methods", "10.5555/abc"),
        ("10.5555/a\\_1–2", "10.5555/a_1-2"),
        ("https://doi-org.proxy.example.edu/10.5555/abc", "10.5555/abc"),
        (
            "https://proxy.example.edu/login?url=https%3A%2F%2Fdoi.org%2F10.5555%2Fabc",
            "10.5555/abc",
        ),
        ("https://journal.example.org/doi/10.5555/abc/full", "10.5555/abc"),
        ("https://journal.example.org/article?id=10.5555/abc&x=1", "10.5555/abc"),
    ],
)
def test_a_doi_is_lower_cased_and_its_digits_are_no_pmid(text, doi):
    assert [(one.pmid, one.doi) for one in parse_citations(text)] == [(None, doi)]


@pytest.mark.parametrize("separator", [" ", ",", ";", ", ", " ; ", "\n", "\xa0", "|"])
def test_several_citations_share_a_cell(separator):
    cell = separator.join(["10.5555/a", str(ONE), SICI, f"PMID: {TWO}", "10.5555/A", f"{ONE}.0"])
    found = [one.pmid or one.doi for one in parse_citations(cell)]
    assert found == ["10.5555/a", ONE, SICI, TWO]


@pytest.mark.parametrize("cell", [f"[{ONE}, {TWO}]", f"['{ONE}', '{TWO}']", f"{ONE}, {TWO}."])
def test_printed_lists_are_read(cell):
    assert [one.pmid for one in parse_citations(cell)] == [ONE, TWO]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("12,345,678", "thousands"),
        ("12 345 678", "thousands"),
        ("900000001; PMID 12 345 678", "thousands"),
        ("12\u2009345\u2009678", "thousands"),
        ("1.23E+07", "rounded"),
        ("PMCID: 1234567", "PubMed Central"),
        ("9780306406157", "1 to 9 digits"),
        ("0", "1 to 9 digits"),
        ("978-0-306-40615-7", "not a citation"),
        ("L2029880245", "not a citation"),
        ("123.000", "not a citation"),
        ("123.5", "not a citation"),
        ("900000001 (2019)", "'.2019.' is not"),
        ("1. 900000001", "not a citation"),
        ("Smith 2019", "'Smith' is not"),
        ("10.5555/" + "x" * 3000, "limit"),
    ],
)
def test_anything_else_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_citations(text)


@pytest.mark.parametrize(
    "link",
    ["https://example.org/guidance/900000001", "https://www.ncbi.nlm.nih.gov/pmc/articles/9001/"],
)
def test_another_site_is_a_source_outside_pubmed(link):
    assert parse_citations(link) == ((link, None, None),)


@given(st.lists(st.integers(1, 999_999_999), unique=True))
def test_any_pmids_survive_a_cell(pmids):
    assert [one.pmid for one in parse_citations(citations_cell(map(str, pmids)))] == pmids


@given(st.lists(st.sampled_from([*"0159.,; /{}[]'\n", "10.5555/", "PMID:", "doi:", "http://"])))
def test_whatever_is_read_can_be_written_and_read_again(pieces):
    citations = try_citations("".join(pieces)) or ()
    assert parse_citations(citations_cell(one.text for one in citations)) == citations


@pytest.mark.parametrize(
    ("words", "written"),
    [
        ("A report, 2019; 12345678", "no PMID: “A report, 2019; 12345678”"),
        ("The “Blue” book [2019]", "no PMID: “The “Blue” book [2019]”"),
        ("“Blue”; a book", "source:{“Blue”; a book}"),  # the quotation would end too early
    ],
)
def test_a_source_without_an_identifier_is_written_in_words_and_read_back(words, written):
    cell = citations_cell([words, "900000001", words + "."])
    assert cell.startswith(f"{written}; 900000001; ")
    assert [one.text for one in parse_citations(cell)] == [words, "900000001", words + "."]


def test_arguments_are_one_item_named_after_its_citations():
    (item,) = items_from_arguments([str(TWO), "PMID:", str(ONE)])
    assert [one.pmid for one in item.citations] == [TWO, ONE]
    assert item.id == f"{ONE}+{TWO}"
    assert [one.id for one in items_from_arguments([f"{ONE},{TWO}"], each=True)] == [
        str(ONE),
        str(TWO),
    ]


def test_long_argument_lists_get_short_distinct_ids():
    pmids = [str(ONE + step) for step in range(50)]
    first, other = (
        items_from_arguments([*pmids, last])[0].id for last in ("990000000", "990000001")
    )
    assert first != other
    assert len(first) < 40


def test_a_file_name_is_not_a_citation():
    assert is_citation("900000001")
    assert is_citation("10.5555/a")
    assert not any(map(is_citation, ["evidence.csv", "2024.txt", "-", "", "pubmed.csv", "www.ris"]))
