"""Exports of databases and reference managers."""

import io
import json
from dataclasses import replace

import pytest

from evgrade.domain.errors import InputError
from evgrade.domain.references import WrittenReference
from evgrade.inputs import limits
from evgrade.inputs.citations import citations_cell, parse_citations
from evgrade.inputs.evidence import read_evidence

ONE, TWO = 900000001, 900000002
EXPORTS = {
    "RIS": "TY  - JOUR\nAU  - Müller, Anna B.\nAU  - Quill, C.\nTI  - Velmarin &\ngout\n"
    "JO  - Invented J\nPY  - 2020/02//\nVL  - 4\nSP  - 11\nEP  - 19\nER  - \n",
    "BibTeX": '@string{ij = "Invented J"}\n@Article{a,\n'
    ' author = {M{\\"u}ller, Anna B. and C. Quill},\n'
    ' title = "{Velmarin} \\& gout", journal = ij, year = 2020, volume = {4}, pages = {11--19}}\n',
    "CSL-JSON": json.dumps(
        [
            {
                "id": "a", "type": "article-journal", "title": "<i>Velmarin</i> & gout",
                "author": [{"family": "Müller", "given": "Anna B."},
                           {"family": "Quill", "given": "C"}],
                "container-title": "Invented J", "issued": {"date-parts": [[2020, 2]]},
                "volume": 4, "page": "11-19",
            }
        ]
    ),
    "EndNote": "<xml><records><record><contributors><authors><author>Müller, A. B.</author>"
    "<author>Quill, C.</author></authors></contributors><titles><title><style>Velmarin &amp; gout"
    "</style></title><secondary-title>Invented J</secondary-title></titles><pages>11-19</pages>"
    "<volume>4</volume><dates><year>2020</year></dates></record></records></xml>",
    "Web of Science": "FN An index\nVR 1.0\nPT J\nAU Müller, AB\n   Quill, C\n"
    "TI Velmarin &\n   gout\nJI Invented J\nPY 2020\nVL 4\nBP 11\nEP 19\nER\n\nEF\n",
    "its table": "PT\tAU\tTI\tSO\tPY\tVL\tBP\tEP\n"
    "J\tMüller, AB; Quill, C\tVelmarin & gout\tInvented J\t2020\t4\t11\t19\n",
    "CSV": "Author,Title,Publication Title,Publication Year,Volume,Pages,DOI\n"
    '"Müller, Anna B.; Quill, C.",Velmarin & gout,Invented J,2020,4,11-19,\n',
}  # fmt: skip
TEXT = "Müller AB, Quill C. Velmarin & gout. Invented J. 2020;4:11-19."
REFERENCE = WrittenReference(
    1,
    TEXT,
    None,
    None,
    None,
    "Velmarin & gout",
    ("Müller AB", "Quill C"),
    2020,
    "Invented J",
    "4",
    "11",
)


@pytest.mark.parametrize("name", EXPORTS)
def test_every_export_gives_the_same_reference_to_match(written, name):
    assert written(EXPORTS[name]) == written(EXPORTS[name].encode("utf-16")) == [REFERENCE]
    asked = []

    def match(references):
        asked.extend(references)
        return [replace(one, pmid=ONE) for one in references]

    (item,) = read_evidence(io.BytesIO(EXPORTS[name].encode()), each=True, match=match)
    assert [replace(one, cited_as="") for one in asked] == [REFERENCE]
    assert (item.id, item.citations) == (
        str(ONE),
        ((f"{TEXT} [matched to PMID {ONE}]", ONE, None),),
    )
    assert parse_citations(citations_cell([item.citations[0].text]))[0].pmid == ONE


def ris(*lines):
    return "".join(f"{line}\n" for line in ("TY  - JOUR", "TI  - Invented", *lines, "ER  - ", ""))


def bibtex(fields):
    return f"@article{{a, title = {{Invented}}, {fields}}}\n"


def endnote(fields):
    return f"<xml><records><record>{fields}</record></records></xml>"


@pytest.mark.parametrize(
    "content",
    [
        ris("DB  - Ovid MEDLINE(R) ALL", f"ID  - {ONE}"),
        ris(
            "DB  - Ovid MEDLINE(R)", "ID  - 12", f"L2  - http://ovid.example.org/x?D=medl&AN={ONE}"
        ),
        ris("DB  - Embase", f"ID  - {TWO}", f"PM  - {ONE} [a link]"),
        ris(f"C3  -  EMBASE {TWO},PUBMED {ONE}"),
        ris("DB  - Scopus", f"C2  - {ONE}"),
        ris(f"U1  - {ONE} [PMID]"),
        ris(f"N1  - Accession Number: {TWO}. PMID: NLM{ONE}. Language: English"),
        ris(f"AN  - MEDLINE:{ONE}"),
        ris("DB  - ProQuest MEDLINE", f"AN  - {TWO}; {ONE}"),
        bibtex(f"PMID = {ONE}, keywords = {{a}}, keywords = {{b}}") * 2,
        bibtex(f"note = {{PMID: {ONE}}}, doi = {{10.5555/a}}"),
        bibtex(f"eprint = {{{ONE}}}, eprinttype = {{pubmed}}"),
        "@Comment{jabref-meta: databaseType:bibtex;}\n" + bibtex(f"pmid = {ONE}"),
        "Scopus\nEXPORT DATE: 01 May 2020\n\n" + bibtex(f"url = {{https://pubmed.gov/{ONE}}}"),
        f'[{{"type": "article-journal", "title": "A", "note": "Place: Nowhere\\nPMID: {ONE}"}}]',
        endnote(f"<accession-num>{ONE}</accession-num>"),
        endnote(f"<accession-num>{TWO}</accession-num><notes>PMID: {ONE}</notes>"),
        f"PT J\nTI Invented\nPM {ONE}\nER\n",
        f"1: Abend A. Gout. Invented J. 2020;1:\n2: 3. Update in: J. PMID: {TWO}. PMID:\n{ONE}.\n",
        f"Title,Embase Accession ID,Medline PMID,DOI\nInvented,{TWO},{ONE},\n",
        f"Key,Title,DOI,Extra\nK1,Invented,10.5555/a,Publisher: None PMID: {ONE}\n",
    ],
)
def test_the_pmid_is_found_where_its_maker_puts_it(cited, content):
    assert cited(content) == {"evidence": [ONE]}


@pytest.mark.parametrize(
    "content",
    [
        ris(
            "DB  - Embase", f"L2  - http://ovid.example.org/x?D=emed&AN={ONE}", "DO  - 10.5555/a_1"
        ),
        ris(f"C2  - {ONE}", "DO  - 10.5555/a_1    LK  - https://library.example.org/x"),
        ris("UR  - https://example.org/doi/10.1002/central/CN-1/full", "L2  - doi.org/10.5555/a_1"),
        bibtex(f"eprint = {{{ONE}}}, archiveprefix = {{arXiv}}, doi = {{10.5555/a{{\\_}}1}}"),
        endnote(
            f"<accession-num>{ONE}</accession-num><remote-database-name>CINAHL"
            "</remote-database-name><electronic-resource-num>10.5555/a_1</electronic-resource-num>"
        ),
        "title,doi,pubmed_id\nInvented,10.5555/a_1    LK  - https://library.example.org/x,\n",
        "title,doi,pubmed_id\nInvented,10.5555/a_1,L2000000001\n",
    ],
)
def test_other_numbers_are_not_taken_for_it(cited, content):
    assert cited(content) == {"evidence": ["10.5555/a_1"]}


A, B = "DO  - 10.5555/a", "DO  - 10.5555/b"


@pytest.mark.parametrize(
    "content",
    [
        ris(A)
        + "A link: x\n\nC1  - Database: Embase\n\nSearch:\n1 gout\n\n2.\n"
        + ris(B)
        + "C1  - End",
        ris("AB  - Tumours were\nER- and PR-negative, or\nER - positive.", A) + ris(B),
        f"{A}\nTY  - JOUR\nER  - \n\nDB  - Scopus\n{B}\nTY  - JOUR\nER  -",
        f"TI  - One\n{A}\nER  - \nTI  - Two\n{B}\nER  - \n",
        f"TY  - JOUR\n{A}\n" + ris(B),
        ris(A).rstrip() + " " + ris(B),
        (ris(A) + ris(B)).replace("\n", "\n\n").replace("  -", " -"),
    ],
)
def test_ris_records_end_where_they_should(cited, content):
    assert list(cited(content, each=True)) == ["10.5555/a", "10.5555/b"]


def test_pmcids_are_matched_wherever_they_stand():
    def match(references):
        return [replace(one, pmid={"PMC7": ONE}.get(one.pmcid)) for one in references]

    text = (
        f"id,pmids\na,{TWO}\nb,PMCID: PMC7 PMC8\nc,pmc.ncbi.nlm.nih.gov/articles/PMC7/ {ONE}\nd,\n"
    )
    items = read_evidence(io.BytesIO(text.encode()), match=match)
    assert [[one.pmid or one.text for one in item.citations] for item in items] == [
        [TWO],
        [ONE, "PMC8"],
        [ONE],
        [],
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (bibtex("year = 2020") + "@article{b, title = {Open\n", "line 2: the entry cannot be read"),
        (EXPORTS["CSL-JSON"][:-9], "not valid JSON"),
        (EXPORTS["CSL-JSON"][:-1] + "," + "[" * 100_000, "limit for the nesting"),
        (EXPORTS["EndNote"][:-30], "reference 1: the XML is damaged or cut off"),
        ('<!DOCTYPE a [<!ENTITY b SYSTEM "b.txt">]>' + endnote("&b;"), "XML entities"),
        (endnote("<a/>" * 600_000), "over the limit of 2 MB"),
        ("FN x\nVR 1.0\nPT J\nTI A\n", "cut off"),
        (f"1: Abend A. Gout. PMID: {ONE}.\n\n2: Brask B. Ra", "line 3: .* cut off"),
    ],
    ids=range(8),
)
def test_a_damaged_export_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("limit", ["WHOLE_TEXT_BYTES", "WHOLE_TEXT_MARKS", "WHOLE_TEXT_ENTRIES"])
@pytest.mark.parametrize("name", ["BibTeX", "CSL-JSON"])
def test_a_file_that_is_held_whole_has_its_limits(read, monkeypatch, name, limit):
    monkeypatch.setattr(limits, limit, 0)
    with pytest.raises(InputError, match=f"over the limit for {name}"):
        read(EXPORTS[name])


def test_a_bare_eprint_is_a_pmid_to_be_checked(written):
    found = written(bibtex(f"eprint = {{{ONE}}}") + bibtex("eprint = {2001.01234}"))
    assert [one.pmid for one in found] == [ONE, None]


def test_pubmeds_abstracts_as_text(cited, written):
    content = (
        "1. Invented J. 2019 Mar;12(3):101-109. doi:\n10.5555/a.\n\nGout.\n\nAbend AB(1).\n\n"
        f"Erratum in\n    PMID: 900000009\n\n1. We tried.\n2. It worked.\n\nPMID: {ONE} [Indexed]"
        f"\n\n\n2. Invented J. 2020;1:2-3.\n\nTospiride.\n\nCorvo D.\n\nPMID: {TWO}\n"
    )
    assert cited(content) == {"evidence": [ONE, TWO]}
    assert [(one.number, one.pmid, one.doi) for one in written(content)] == [
        (1, ONE, "10.5555/a"),
        (2, TWO, None),
    ]
    with pytest.raises(InputError, match="cut off"):
        cited(content[:-17])
