"""Word manuscripts: tables, numbering, notes, citation fields and limits."""

import base64
import json

import pytest

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import InputError
from evgrade.inputs import limits
from tests.inputs.manuscripts.invented import BASE, REFERENCES, rows_of
from tests.support.invented.word import (
    HEADER,
    cell,
    docx,
    field,
    paragraph,
    reference_list,
    row,
    run,
    runs,
    table,
    zotero,
)
from tests.support.shared import DATA, needs_shared

LIST = reference_list(REFERENCES)
WIDE = '<w:gridSpan w:val="3"/>'
START, REST = '<w:vMerge w:val="restart"/>', "<w:vMerge/>"


def test_the_tables_of_recommendations_are_found_among_the_others(read):
    items = read(
        docx(
            table(("Drug", "Dose", "References"), ("Velmarin", "40 mg", "1")),
            table(("Recommendation", "Sponsor"), ("Do not scan.^6^", "A society")),
            table(("Recommendation", "Grade"), ("Screen at 50.", "A"), ("Screen at 90.", "D")),
            table(
                row(cell("SORT: key recommendations for practice", WIDE)),
                HEADER,
                row(cell("Prevention", WIDE)),
                ("Offer velmarin.^1,2^", "A", "Two trials"),
                ("Treatment", "", ""),
                HEADER,
                ("Advise rest.", "C^†^", "Opinion"),
                row(cell("A = consistent, good-quality evidence; B = limited.", WIDE)),
            ),
            paragraph("Table 2, continued"),
            table(("Avoid quenzolol.^3^", "b", "A cohort^4^")),
            table(("Strength of recommendation", "Definition"), ("A", "Consistent evidence")),
            LIST,
            paragraph("Figure 1. Velmarin in 2020."),
        )
    )
    assert rows_of(items) == [
        ("Offer velmarin.", "A", [1, 2]),
        ("Advise rest.", "C", []),
        ("Avoid quenzolol.", "B", [3, 4]),
    ]
    assert items[0].id == "offer-velmarin"
    assert items[0].extra == {"Comments": "Two trials", "Reference numbers": "1, 2"}
    assert items[0].citations[0].text.startswith(REFERENCES[0])


def test_merged_cells_and_a_column_of_references(read):
    content = table(
        (cell("Recommendation", START), cell("Evidence", '<w:gridSpan w:val="2"/>')),
        (cell("", REST), "Rating", "References"),
        (cell("Give B12 at age 75.4 or so.", START), cell("A", START), "1, 3–4"),
        (cell("", REST), cell("", REST), "6"),
        ("Wait.", cell("", REST), "[2]"),
    )
    assert rows_of(read(docx(content, LIST))) == [
        ("Give B12 at age 75.4 or so.", "A", [1, 3, 4, 6]),
        ("Wait.", "A", [2]),
    ]


def test_what_cannot_be_read_stays_visible(read, notes):
    (item,) = read(docx(table(HEADER, ("Offer it.^1,9^", "B or C", "")), LIST))
    assert rows_of([item]) == [("Offer it.", None, [1, "Reference 9, which is not in the list"])]
    assert item.extra["Evidence rating"] == "B or C"
    assert "claims no grade" in notes[0]
    assert "cites reference 9, but the list ends at 6" in notes[1]
    assert "unresolved" in notes[2]


def test_each_chapter_cites_its_own_list(read):
    chapter = table(HEADER, ("Offer it.^1^", "A", ""))
    items = read(docx(chapter, LIST, chapter, reference_list(REFERENCES[4:])))
    assert rows_of(items) == [("Offer it.", "A", [1]), ("Offer it.", "A", [5])]
    assert [item.id for item in items] == ["offer-it", "offer-it-2"]


NUMBERING = (
    '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="1"/>'
    '<w:numFmt w:val="decimal"/></w:lvl></w:abstractNum>'
    '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    '<w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0">'
    '<w:startOverride w:val="1"/></w:lvlOverride></w:num>'
)
STYLES = (
    '<w:style w:styleId="List"><w:pPr><w:numPr><w:numId w:val="2"/></w:numPr></w:pPr></w:style>'
    '<w:style w:styleId="Ref"><w:basedOn w:val="List"/></w:style>'
    '<w:style w:styleId="Up"><w:rPr><w:vertAlign w:val="superscript"/></w:rPr></w:style>'
)


def test_words_own_numbering_with_tracked_changes_accepted(read):
    listed = '<w:pStyle w:val="Ref"/>'
    wording = (
        f"{run('Offer ')}<w:del><w:r><w:delText>no </w:delText></w:r></w:del>"
        f"<w:moveFrom>{run('moved ')}</w:moveFrom><w:ins>{run('velmarin at 75')}</w:ins>"
        + run("2,3", '<w:rStyle w:val="Up"/>')
    )
    content = docx(
        paragraph("An earlier list", properties='<w:numPr><w:numId w:val="1"/></w:numPr>'),
        table(HEADER, row("Gone.^1^", "A", "", properties="<w:del/>"), (wording, "B", "")),
        paragraph("References"),
        paragraph(REFERENCES[0], properties=listed),
        paragraph(
            f"<w:del>{run(REFERENCES[1])}</w:del>", properties=f"{listed}<w:rPr><w:del/></w:rPr>"
        ),
        paragraph(f"<w:ins>{run(REFERENCES[2])}</w:ins>", properties=listed),
        paragraph(REFERENCES[3], properties=listed),
        numbering=NUMBERING,
        styles=STYLES,
    )
    assert rows_of(read(content)) == [("Offer velmarin at 75", "B", [3, 4])]


@pytest.mark.parametrize("kind", ["endnote", "footnote"])
def test_notes_are_numbered_as_they_appear(read, written, kind):
    def mark(note_id):
        return f'<w:r><w:{kind}Reference w:id="{note_id}"/></w:r>'

    notes = "".join(
        f'<w:{kind} w:id="{9 - at}">{paragraph(text)}</w:{kind}>'
        for at, text in enumerate(REFERENCES)
    )
    again = field(" NOTEREF _Ref1 \\h ", "i") + runs("^–^") + field(" NOTEREF _Ref2 ", "^3^")
    rows = [(run("Offer it.") + mark(8) + mark(7), "A", ""), (run("Wait.") + again, "B", "")]
    content = docx(paragraph("Text.", mark(9)), table(HEADER, *rows), **{f"{kind}s": notes})
    assert rows_of(read(content)) == [("Offer it.", "A", [2, 3]), ("Wait.", "B", [1, 2, 3])]
    assert [(one.number, one.text) for one in written(content)] == list(
        enumerate(REFERENCES[:3], 1)
    )


CSL = {"title": "Velmarin for gout", "PMID": BASE + 7, "issued": {"date-parts": [[2019]]}}
ENDNOTE = (
    "<EndNote><Cite><record><titles><title>Velmarin for gout</title></titles>"
    f"<accession-num>{BASE + 7}</accession-num></record></Cite></EndNote>"
)
MENDELEY = base64.b64encode(json.dumps({"citationItems": [{"itemData": CSL}]}).encode()).decode()


@pytest.mark.parametrize(
    "citation",
    [
        zotero("(Abend, 2019)", CSL),
        field(f" ADDIN EN.CITE {ENDNOTE}", "^2^"),
        field(" ADDIN EN.CITE ", "^2^", base64.b64encode(ENDNOTE.encode()).decode()),
        f'<w:sdt><w:sdtPr><w:tag w:val="MENDELEY_CITATION_v3_{MENDELEY}"/></w:sdtPr>'
        f"<w:sdtContent>{run('[2]')}</w:sdtContent></w:sdt>",
    ],
    ids=["Zotero", "EndNote", "EndNote's data", "Mendeley"],
)
def test_a_citation_field_gives_its_identifiers(read, written, citation):
    grid = table(HEADER, (run("Offer it ") + citation + run("."), "A", ""))
    typed = "Abend A. Velmarin for Gout. Invented J. 2019;1:1-9."
    content = docx(
        grid, reference_list([typed.replace("2019", "2011").replace("Gout", "rash"), typed])
    )
    assert rows_of(read(content)) == rows_of(read(docx(grid))) == [("Offer it.", "A", [7])]
    assert [one.pmid for one in written(content)] == [None, BASE + 7]


def test_a_damaged_field_is_read_as_it_is_shown(read):
    wording = run("Offer it.") + field(' ADDIN ZOTERO_ITEM CSL_CITATION {"cit', "^2^")
    assert rows_of(read(docx(table(HEADER, (wording, "A", "")), LIST))) == [("Offer it.", "A", [2])]


def test_the_link_behind_a_reference_gives_its_pmid(written):
    linked = f'<w:hyperlink r:id="r0">{run("[PubMed]")}</w:hyperlink>'
    listed = paragraph("1. Abend A. Velmarin. Invented J. 2019;1:1-9. ", linked)
    (found,) = written(docx(listed, links=[f"https://pubmed.ncbi.nlm.nih.gov/{BASE + 1}/"]))
    assert found.pmid == BASE + 1


def test_without_a_table_only_the_references_can_be_used(read, cited):
    content = docx(paragraph("Velmarin works.^1^"), LIST)
    with pytest.raises(InputError, match="no table of recommendations") as refusal:
        read(content)
    assert refusal.value.remedy == Remedy.USE_REFERENCES_ALONE
    assert list(cited(content, each=True)) == [str(BASE + number) for number in range(1, 7)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (docx(table(HEADER, ("Offer it.^1^", "A", ""))), "has no reference list"),
        (docx(LIST)[:-300], "not a readable Word file"),
        (docx("<w:p>"), "not a readable Word file"),
        (docx(LIST, prologue='<!DOCTYPE a [<!ENTITY b SYSTEM "b.txt">]>'), "XML entities"),
        (docx("<w:sdt>" * 300 + "</w:sdt>" * 300), "not a readable Word file"),
        (b"\xd0\xcf\x11\xe0", r"old \(\.doc.* as \.docx"),
        (
            b"PK\x03\x04" + bytes(26) + b"mimetypeapplication/vnd.oasis.opendocument.text",
            r"OpenDocument.* as \.docx",
        ),
        (b'<?xml version="1.0"?><?mso-application progid="Word.Document"?>', r"as \.docx"),
        (b"%PDF-1.7", r"damaged or cut-off PDF"),
    ],
)
def test_what_cannot_be_a_manuscript_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    "limit",
    [
        "WORD_BYTES",
        "WORD_NODES",
        "WORD_PARTS",
        "REFERENCES",
        "MANUSCRIPT_LINES",
        "MANUSCRIPT_CELLS",
        "MANUSCRIPT_ROWS",
        "MANUSCRIPT_TABLE_CHARACTERS",
        "MANUSCRIPT_CELL_CHARACTERS",
        "MANUSCRIPT_CITATIONS",
    ],
)
def test_each_limit_holds(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match="over the limit"):
        read(docx(table(HEADER, *[("Offer it.^1^", "A", "")] * 3), LIST))


def test_references_are_counted_past_four_digits(read, monkeypatch):
    monkeypatch.setattr(limits, "REFERENCES", 2)
    listed = (paragraph(f"{number}. {REFERENCES[0]}") for number in range(9_999, 10_002))
    with pytest.raises(InputError, match="over the limit of 2 references"):
        read(docx(paragraph("References"), *listed), each=True)


@needs_shared
@pytest.mark.parametrize(
    ("name", "count", "pmids", "dois"),
    [("endnote_rnaseq", 16, 16, 16), ("mendeley_obesity", 57, 44, 47), ("zotero_pandoc", 3, 0, 3)],
)
def test_real_files_give_their_references_with_their_fields(written, name, count, pmids, dois):
    references = written((DATA / f"references/{name}.docx").read_bytes())
    assert [one.number for one in references] == list(range(1, count + 1))
    assert all(one.title for one in references)
    assert len({one.pmid for one in references} - {None}) == pmids
    assert len({one.doi for one in references} - {None}) == dois
