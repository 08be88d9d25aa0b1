"""Lists of identifiers, and RIS exports."""

import gzip
import io

import pytest

from evgrade.domain.errors import InputError
from evgrade.inputs.evidence import read_evidence
from tests.support.shared import DATA, needs_shared

ONE, TWO = 900000001, 900000002


def ris(*lines):
    return "".join(f"{line}\n" for line in ("TY  - JOUR", "TI  - Invented", *lines, "ER  - ", ""))


@pytest.mark.parametrize(
    "content",
    [
        f"{ONE}\r\n{TWO}\r\n{ONE}",
        f"PMID\n{ONE}\n{TWO}\n",
        f"PMID: {ONE}\nPMID: {TWO}\n",
        f"{ONE}, {TWO}\n",
        f"[{ONE}, {TWO}]",
        f"https://pubmed.ncbi.nlm.nih.gov/{ONE}/ {TWO}",
        f'PMID,Title,Citation,DOI\n"{ONE}","A","J. 2018;4:12",""\n"{TWO}","B","J.","10.5555/b"\n',
        f"PMID- {ONE}\nTI  - A\n      PMID- 5\nCIN - J. PMID: 7\n\nPMID- {TWO}\nTI  - B\n",
        f"PMID- {ONE}\nAB  - A\n\n      b\nAU  - C\nPMID- {TWO}\n",
        "Provider: a library\n\n" + ris(f"AN  - {ONE}", "DP  - NLM") + ris(f"N1  - PMID: {TWO}"),
    ],
)
def test_a_list_is_one_item_or_one_item_a_reference(cited, content):
    assert cited(content, "my search.txt") == {"my search": [ONE, TWO]}
    assert cited(content, each=True) == {str(ONE): [ONE], str(TWO): [TWO]}


def test_a_list_is_named_after_its_file_or_else_its_citations(cited):
    assert list(cited(gzip.compress(b"900000001"), "search.txt.gz")) == ["search"]
    assert [item.id for item in read_evidence(io.BytesIO(b"900000001\n"))] == [str(ONE)]


def test_a_short_labelled_pmid_is_not_a_column_name(cited):
    assert cited("PMID: 12\nPMID: 13\n") == {"evidence": [12, 13]}


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["DB  - Embase", f"C5  - {ONE}", "DO  - 10.5555/a"], ONE),
        (["DB  - Embase", f"AN  - {ONE}", "DO  - 10.5555/a"], "10.5555/a"),
        (["DB  - Ovid MEDLINE(R)", f"AN  - {ONE}"], ONE),
        ([f"UR  - https://www.ncbi.nlm.nih.gov/pubmed/{ONE}"], ONE),
        ([f"AN  - {ONE}", f"ID  - {TWO}", "L2  - http://dx.doi.org/10.5555/A"], "10.5555/a"),
        ([f"N1  - Comment in: J. 2019; PMID: {ONE}", "DO  - 10.5555/a"], "10.5555/a"),
        ([f"SN  - {ONE}", "C2  - PMC900000001", f"DO  - {TWO}"], "Invented (line 1)"),
    ],
)
def test_a_number_in_ris_is_a_pmid_only_where_its_source_says_so(cited, lines, expected):
    assert cited(ris(*lines)) == {"evidence": [expected]}


def test_references_without_identifiers_stay_and_are_reported(read, notes):
    items = read(ris() + ris(), each=True)
    assert [[(one.pmid, one.doi) for one in item.citations] for item in items] == [
        [(None, None)]
    ] * 2
    assert "line 5" in notes[1]
    assert "unresolved" in notes[1]


def test_a_cut_off_export_is_refused(read):
    with pytest.raises(InputError, match=r"line 6: .*cut off"):
        read(ris("DO  - 10.5555/a") + "TY  - JOUR\nDO  - 10.55")


@needs_shared
@pytest.mark.parametrize(
    ("name", "pmids", "dois", "neither"),
    [
        ("covidence.ris", 0, 10, 0),
        ("embase.ris", 10, 0, 0),
        ("endnote.ris", 0, 10, 0),
        ("medline_text_named.ris", 50, 0, 0),
        ("pmids.txt", 20, 0, 0),
        ("pubmed.csv", 51, 0, 0),
        ("pubmed.nbib", 75, 0, 0),
        ("pubmed_via_endnote.ris", 0, 45, 1),
        ("zotero.ris", 0, 10, 0),
    ],
)
def test_real_exports_lose_no_reference(name, pmids, dois, neither):
    path = DATA / "pubmed/exports" / name
    (item,) = read_evidence(path)
    assert sum(bool(one.pmid) for one in item.citations) == pmids
    assert sum(bool(one.doi) for one in item.citations) == dois
    assert len(item.citations) == pmids + dois + neither
    assert [one.citations[0] for one in read_evidence(path, each=True)] == list(item.citations)
