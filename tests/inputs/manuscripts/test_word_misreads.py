"""What Word shows one way and stores another: symbols, equations and cross-references."""

import io
import zipfile

import pytest

from tests.inputs.manuscripts.invented import REFERENCES, rows_of
from tests.support.invented.word import HEADER, docx, field, paragraph, reference_list, run, table

LIST = reference_list(REFERENCES)
SYMBOL = '<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>'
NUMBERING = (
    '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:numFmt w:val="decimal"/></w:lvl>'
    '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
)


def row_with(*parts):
    return table(HEADER, (f"<w:tc>{paragraph(*parts)}</w:tc>", "B", ""))


def equation(xml):
    return f"<w:r/><m:oMath>{xml}</m:oMath>"


def math(tag, text):
    return f"<m:{tag}><m:r><m:t>{text}</m:t></m:r></m:{tag}>"


def rezipped(content, old, new):
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(stream, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old, new))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("part", "shown"),
    [
        (run("m", SYMBOL), "µ"),
        (run("³£±", SYMBOL), "≥≤±"),
        (run("\uf0b3"), "≥"),
        (run("b", '<w:rStyle w:val="Greek"/>'), "β"),
        ('<w:r><w:sym w:font="Symbol" w:char="F03C"/></w:r>', "<"),
        ('<w:r><w:sym w:font="Symbol" w:char="F0AE"/></w:r>', "→"),
        (equation("<m:r><m:t>&lt;30</m:t></m:r>"), "<30"),
        (equation(f"<m:sSup>{math('e', '10')}{math('sup', '5')}</m:sSup>"), "10⁵"),
        (equation(f"<m:f>{math('num', 'a+b')}{math('den', '2')}</m:f>"), "(a+b)/2"),
    ],
)
def test_symbols_and_equations_are_read_as_shown(read, part, shown):
    styles = f'<w:style w:styleId="Greek"><w:rPr>{SYMBOL}</w:rPr></w:style>'
    items = read(docx(row_with("Give ", part, " daily.^1^"), LIST, styles=styles))
    assert rows_of(items) == [(f"Give {shown} daily.", "B", [1])]


@pytest.mark.parametrize(
    ("text", "wording", "numbers"),
    [
        ("Treat above 10^5^ CFU/mL.^2^", "Treat above 10⁵ CFU/mL.", [2]),
        ("Treat counts of 10^4^ to 10^6^.^2^", "Treat counts of 10⁴ to 10⁶.", [2]),
        ("Give 2 mg kg^−1^ min^–1^.^2^", "Give 2 mg kg⁻¹ min⁻¹.", [2]),
        ("Give 5 g in 100 cm^3^.^2^", "Give 5 g in 100 cm³.", [2]),
        ("Screen from age 10^5^ onward.", "Screen from age 10 onward.", [5]),
        ("Measure IL-10^5^ first.", "Measure IL-10 first.", [5]),
    ],
)
def test_a_power_is_no_citation(read, text, wording, numbers):
    assert rows_of(read(docx(row_with(text), LIST))) == [(wording, "B", numbers)]


@pytest.mark.parametrize(("shown", "warnings"), [("^1^", 1), ("[1]", 1), ("[3]", 0)])
def test_a_cross_reference_cites_where_its_bookmark_is(read, notes, shown, warnings):
    numbered = '<w:numPr><w:numId w:val="1"/></w:numPr>'
    listed = (
        paragraph(f'<w:bookmarkStart w:name="_Ref{at}"/>', text, properties=numbered)
        for at, text in enumerate(REFERENCES, 1)
    )
    cited = row_with("Offer it.", field(r" REF _Ref3 \r \h ", shown))
    items = read(docx(cited, paragraph("References"), *listed, numbering=NUMBERING))
    assert rows_of(items) == [("Offer it.", "B", [3])]
    assert sum("shows 1, but points to number 3" in note for note in notes) == warnings


def test_a_cross_reference_to_a_note_cites_where_its_bookmark_is(read):
    def noted(at):
        mark = f'<w:r><w:endnoteReference w:id="{at}"/></w:r>'
        return f'<w:bookmarkStart w:id="{at}" w:name="_Ref{at}"/>{mark}<w:bookmarkEnd w:id="{at}"/>'

    notes = "".join(
        f'<w:endnote w:id="{at}">{paragraph(REFERENCES[at - 1])}</w:endnote>' for at in (1, 2)
    )
    cited = row_with("Offer it.", field(" NOTEREF _Ref2 ", "^i^"))
    items = read(docx(paragraph("Text.", noted(1), noted(2)), cited, endnotes=notes))
    assert rows_of(items) == [("Offer it.", "B", [2])]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            b"</Relationships>",
            b'<Relationship Id="x" Type="/image" Target="NULL"/></Relationships>',
        ),
        (
            b"schemas.openxmlformats.org/wordprocessingml/2006",
            b"purl.oclc.org/ooxml/wordprocessingml",
        ),
    ],
)
def test_a_dangling_link_or_a_strict_file_is_no_damage(read, old, new):
    content = rezipped(docx(row_with("Offer it.^1^"), LIST), old, new)
    assert rows_of(read(content)) == [("Offer it.", "B", [1])]
