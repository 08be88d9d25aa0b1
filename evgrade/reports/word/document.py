"""A Word document in Word's own styles.

python-docx keeps the package and the styles. The body is written as plain XML, since its own
tables have no links or header rows, and are too slow for thousands of rows.
"""

import html
import re
import zipfile
import zlib
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import docx
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor
from lxml.etree import SubElement, fromstring

from evgrade.domain.errors import InputError
from evgrade.reports.output import replacing
from evgrade.reports.wording.rich_text import QUIET, WARNING, Span

_LINK = "Hyperlink"
_W, _NAMESPACES = qn("w:"), nsdecls("w", "r")
_SHADED = '<w:shd w:val="clear" w:color="auto" w:fill="E8EEF4"/>'
_MAKER = "evgrade"
_MOST_PROPERTIES = 100_000  # bytes
_PAGE, _MARGIN = (297, 210), 16  # mm: A4 on its side
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_BREAKS = re.compile("[\t-\r]+")
_LONGEST_UNBROKEN_ROW = 1_200  # characters in a cell; a longer one may be taller than the page


Text = str | Span | list[str | Span]  # one paragraph
Cell = Sequence[Text | None]  # its paragraphs, of which the empty ones are left out


class WordDocument:
    """A landscape document that is built paragraph by paragraph and table by table."""

    def __init__(self, title: str, footer: str, made: datetime) -> None:
        self._document = document = docx.Document()
        self._links: dict[str, str] = {}
        properties = document.core_properties
        properties.title, properties.comments = _clean(title)[:255], ""
        properties.author = properties.last_modified_by = _MAKER
        properties.created = properties.modified = made
        _set_styles(document.styles)
        # Or else Word opens it in the compatibility mode of Word 2010.
        for mode in document.settings.element.xpath(
            "//w:compatSetting[@w:name='compatibilityMode']"
        ):
            mode.set(f"{_W}val", "15")
        self._style_ids = {style.name: style.style_id for style in document.styles}
        section = document.sections[0]
        section.orientation = WD_ORIENT.LANDSCAPE
        section.page_width, section.page_height = map(Mm, _PAGE)
        section.left_margin = section.right_margin = section.top_margin = Mm(_MARGIN)
        section.bottom_margin, section.footer_distance = Mm(_MARGIN + 2), Mm(9)
        foot = section.footer.paragraphs[0]
        foot.add_run(f"{_clean(footer)} · page ")
        _add(foot._p, "fldSimple", instr="PAGE").append(foot.add_run("1")._r)
        self._body = document.element.body
        self._section = self._body.sectPr

    def paragraph(self, text: Text, style: str = "Normal", *, keep: bool = False) -> None:
        """Add a paragraph. With `keep`, it stays on the page of what follows."""
        self._body.append(_element("p", self._content(_spans(text), style, keep)))

    def new_page(self, heading: str) -> None:
        """Add a main heading at the top of a new page."""
        self.paragraph(heading, "Heading 1")
        _add(self._body[-1][0], "pageBreakBefore")

    def table(self, widths: Mapping[str, float], rows: Iterable[Sequence[Cell]]) -> None:
        """Add a table. `widths` has each column's heading and its share of the page."""
        table = _add(self._body, "tbl")
        properties, grid = _add(table, "tblPr"), _add(table, "tblGrid")
        _add(properties, "tblStyle", val=self._style_ids["Table Grid"])
        _add(properties, "tblW", w="5000", type="pct")  # in fiftieths of a per cent
        _add(properties, "tblLayout", type="fixed")
        scale = Mm(_PAGE[0] - 2 * _MARGIN).twips / sum(widths.values())
        twips = [str(round(width * scale)) for width in widths.values()]
        for width in twips:
            _add(grid, "gridCol", w=width)
        table.append(self._row(twips, [[heading] for heading in widths], header=True))
        for cells in rows:
            table.append(self._row(twips, cells, header=False))

    def save(self, out: Path) -> None:
        """Write the document, unless that would replace one that a person has saved."""
        if _was_saved_by_a_person(out):
            raise InputError(
                f"{out} is a Word file that someone wrote or edited, and the audit would replace "
                "it. Choose another name."
            )
        self._body.append(self._section)  # it must come last
        with replacing(out) as path, path.open("wb") as stream:
            self._document.save(stream)

    def _row(self, twips: Sequence[str], cells: Sequence[Cell], header: bool) -> Any:
        """Make a table row, kept on one page unless it is very long."""
        style, shade = ("Table Heading", _SHADED) if header else ("Table Text", "")
        content, longest = [], 0
        for width, texts in zip(twips, cells, strict=True):
            paragraphs = [_spans(text) for text in texts if text] or [_spans("")]
            longest = max(longest, sum(len(span.text) for spans in paragraphs for span in spans))
            look = f'<w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{shade}</w:tcPr>'
            inside = "".join([f"<w:p>{self._content(spans, style)}</w:p>" for spans in paragraphs])
            content.append(f"<w:tc>{look}{inside}</w:tc>")
        marks = "<w:cantSplit/>" * (longest <= _LONGEST_UNBROKEN_ROW) + "<w:tblHeader/>" * header
        return _element("tr", f"<w:trPr>{marks}</w:trPr>{''.join(content)}")

    def _content(self, spans: Iterable[Span], style: str, keep: bool = False) -> str:
        """Write the inside of a paragraph as XML."""
        kept = "<w:keepNext/>" * keep
        parts = [f'<w:pPr><w:pStyle w:val="{self._style_ids[style]}"/>{kept}</w:pPr>']
        for words, emphasis, url in spans:
            emphasis = _LINK if url else emphasis
            look = emphasis and f'<w:rPr><w:rStyle w:val="{self._style_ids[emphasis]}"/></w:rPr>'
            text = html.escape(_clean(words), quote=False)
            run = f'<w:r>{look or ""}<w:t xml:space="preserve">{text}</w:t></w:r>'
            parts.append(
                f'<w:hyperlink r:id="{self._link_to(url)}">{run}</w:hyperlink>' if url else run
            )
        return "".join(parts)

    def _link_to(self, url: str) -> str:
        """Register a link once and return its id. python-docx's own way is quadratic."""
        if url not in self._links:
            self._links[url] = name = f"rIdLink{len(self._links)}"
            self._document.part.load_rel(RELATIONSHIP_TYPE.HYPERLINK, url, name, is_external=True)
        return self._links[url]


def _was_saved_by_a_person(path: Path) -> bool:
    """Whether the path holds a Word file that evgrade was not the last to save."""
    if not (path.is_file() and zipfile.is_zipfile(path)):
        return False
    try:
        with zipfile.ZipFile(path) as archive, archive.open("docProps/core.xml") as properties:
            return f"lastModifiedBy>{_MAKER}<".encode() not in properties.read(_MOST_PROPERTIES)
    except (KeyError, zipfile.BadZipFile, zlib.error, RuntimeError):
        return True


def _set_styles(styles: Any) -> None:
    normal = styles["Normal"]
    normal.font.name, normal.font.size = "Calibri", Pt(10.5)
    normal.paragraph_format.space_after, normal.paragraph_format.line_spacing = Pt(5), 1
    _add(normal.element.get_or_add_rPr(), "lang", val="en-GB")
    link = styles.add_style(_LINK, WD_STYLE_TYPE.CHARACTER, builtin=True)
    link.font.color.rgb, link.font.underline = RGBColor(0x14, 0x54, 0x9C), True
    for name, colour in ((WARNING, "A8211A"), (QUIET, "4C5968")):
        styles[name].font.color.rgb, styles[name].font.italic = RGBColor.from_string(colour), False
    styles["Title"].paragraph_format.space_after = Pt(6)
    styles["Heading 1"].paragraph_format.space_before = Pt(16)
    for name in ("Heading 1", "Heading 2"):
        styles[name].paragraph_format.space_after = Pt(4)
        styles[name].font.color.rgb = RGBColor(0x17, 0x36, 0x5D)
    for close_together in styles["List Bullet"].element.xpath(".//w:contextualSpacing"):
        close_together.set(f"{_W}val", "0")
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


def _spans(text: Text) -> list[Span]:
    parts = text if isinstance(text, list) else [text]
    return [part if isinstance(part, Span) else Span(part) for part in parts]


def _element(tag: str, content: str) -> Any:
    """Parse a row or a paragraph, which is much quicker than making each of its elements."""
    return fromstring(f"<w:{tag} {_NAMESPACES}>{content}</w:{tag}>")


def _add(parent: Any, tag: str, **attributes: str) -> Any:
    """Append a WordprocessingML element to a parent."""
    return SubElement(parent, _W + tag, {_W + name: value for name, value in attributes.items()})


def _clean(text: str) -> str:
    """Replace line breaks, and characters that XML cannot hold."""
    if text.isprintable():
        return text
    return _NOT_IN_XML.sub("\ufffd", _BREAKS.sub(" ", text))
