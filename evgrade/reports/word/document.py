"""A Word document in Word's own styles, with what python-docx lacks: links and header rows."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import docx
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from evgrade.reports.output import replacing

STRONG, WARNING, QUIET, _LINK = "Strong", "Intense Emphasis", "Subtle Emphasis", "Hyperlink"
_PAGE, _MARGIN = (297, 210), 16  # mm: A4 on its side
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_BREAKS = re.compile("[\t-\r]+")
_LONGEST_UNBROKEN_ROW = 1_200  # characters in a cell; a longer one may be taller than the page


class Span(NamedTuple):
    text: str
    style: str | None = None
    url: str | None = None


Text = str | Span | list[str | Span]  # one paragraph
Cell = Sequence[Text | None]  # its paragraphs, of which the empty ones are left out


class WordDocument:
    def __init__(self, title: str, footer: str, made: datetime) -> None:
        self._document = document = docx.Document()
        self._links: dict[str, str] = {}
        properties = document.core_properties
        properties.title, properties.comments = _clean(title)[:255], ""
        properties.author = properties.last_modified_by = "evgrade"
        properties.created = properties.modified = made
        _set_styles(document.styles)
        # python-docx searches all styles whenever one is named, which a long table cannot afford.
        self._style_ids = {style.name: style.style_id for style in document.styles}
        section = document.sections[0]
        section.orientation = WD_ORIENT.LANDSCAPE
        section.page_width, section.page_height = map(Mm, _PAGE)
        section.left_margin = section.right_margin = section.top_margin = Mm(_MARGIN)
        section.bottom_margin, section.footer_distance = Mm(_MARGIN + 2), Mm(9)
        foot = section.footer.paragraphs[0]
        foot.add_run(f"{_clean(footer)} · page ")
        _add(foot._p, "w:fldSimple", instr="PAGE").append(foot.add_run("1")._r)
        # Adding before a last paragraph takes constant time, and appending does not.
        self._end = document.add_paragraph()

    def paragraph(self, text: Text, style: str = "Normal", *, keep: bool = False) -> None:
        """With `keep`, it stays on the page of what follows."""
        paragraph = self._end.insert_paragraph_before()
        self._fill(paragraph, text, style)
        if keep:
            paragraph.paragraph_format.keep_with_next = True

    def table(self, widths: Mapping[str, float], rows: Iterable[Sequence[Cell]]) -> None:
        """`widths` has each column's heading and its share of the page."""
        table = self._document.add_table(0, len(widths))
        self._end._p.addprevious(table._tbl)
        table._tbl.tblStyle_val, table.autofit = self._style_ids["Table Grid"], False
        scale = (_PAGE[0] - 2 * _MARGIN) / sum(widths.values())
        for column, width in zip(table.columns, widths.values(), strict=True):
            column.width = Mm(width * scale)
        header = self._row(table, [[heading] for heading in widths], "Table Heading")
        _add(header._tr.get_or_add_trPr(), "w:tblHeader")
        for cell in header.cells:
            _add(cell._tc.get_or_add_tcPr(), "w:shd", val="clear", color="auto", fill="E8EEF4")
        for cells in rows:
            self._row(table, cells, "Table Text")

    def save(self, out: Path) -> None:
        with replacing(out) as path, path.open("wb") as stream:
            self._document.save(stream)

    def _row(self, table: Any, cells: Sequence[Cell], style: str) -> Any:
        row, longest = table.add_row(), 0
        for cell, texts in zip(row.cells, cells, strict=True):
            length = 0
            for at, text in enumerate([each for each in texts if each] or [""]):
                paragraph = cell.add_paragraph() if at else cell.paragraphs[0]
                length += self._fill(paragraph, text, style)
            longest = max(longest, length)
        if longest <= _LONGEST_UNBROKEN_ROW:
            _add(row._tr.get_or_add_trPr(), "w:cantSplit")
        return row

    def _fill(self, paragraph: Paragraph, text: Text, style: str) -> int:
        """Gives the number of characters."""
        paragraph._p.style = self._style_ids[style]
        parts = text if isinstance(text, list) else [text]
        spans = [part if isinstance(part, Span) else Span(part) for part in parts]
        for words, emphasis, url in spans:
            run = paragraph._p.add_r()
            run.add_t(_clean(words))
            if name := _LINK if url else emphasis:
                run.style = self._style_ids[name]
            if url:
                link = _add(paragraph._p, "w:hyperlink")
                link.set(qn("r:id"), self._link_to(url))
                link.append(run)
        return sum(len(span.text) for span in spans)

    def _link_to(self, url: str) -> str:
        """python-docx's own `relate_to` searches all earlier links for each new one."""
        if url not in self._links:
            self._links[url] = name = f"rIdLink{len(self._links)}"
            self._document.part.load_rel(RELATIONSHIP_TYPE.HYPERLINK, url, name, is_external=True)
        return self._links[url]


def _set_styles(styles: Any) -> None:
    normal = styles["Normal"]
    normal.font.name, normal.font.size = "Calibri", Pt(10.5)
    normal.paragraph_format.space_after, normal.paragraph_format.line_spacing = Pt(5), 1
    _add(normal.element.get_or_add_rPr(), "w:lang", val="en-GB")
    link = styles.add_style(_LINK, WD_STYLE_TYPE.CHARACTER, builtin=True)
    link.font.color.rgb, link.font.underline = RGBColor(0x14, 0x54, 0x9C), True
    for name, colour in ((WARNING, "A8211A"), (QUIET, "4C5968")):
        styles[name].font.color.rgb, styles[name].font.italic = RGBColor.from_string(colour), False
    styles["Title"].paragraph_format.space_after = Pt(6)
    styles["Heading 1"].paragraph_format.space_before = Pt(16)
    for name in ("Heading 1", "Heading 2"):
        styles[name].paragraph_format.space_after = Pt(4)
        styles[name].font.color.rgb = RGBColor(0x17, 0x36, 0x5D)
    styles["Footer"].font.size = Pt(8.5)
    text = styles.add_style("Table Text", WD_STYLE_TYPE.PARAGRAPH)
    text.base_style, text.font.size = normal, Pt(9)
    text.paragraph_format.space_before = text.paragraph_format.space_after = Pt(2)
    heading = styles.add_style("Table Heading", WD_STYLE_TYPE.PARAGRAPH)
    heading.base_style, heading.font.bold, heading.paragraph_format.keep_with_next = (
        text,
        True,
        True,
    )


def _add(parent: Any, tag: str, **attributes: str) -> Any:
    element = OxmlElement(tag, {qn(f"w:{name}"): value for name, value in attributes.items()})
    parent.append(element)
    return element


def _clean(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", _BREAKS.sub(" ", text))
