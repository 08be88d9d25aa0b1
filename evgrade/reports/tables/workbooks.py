"""Workbooks (xlsx), in which a user's text stays text.

XlsxWriter lays out an empty sheet, and the rows are put into its XML here: its call for each cell
would take most of a large table's time. A cell is a number or an inline string, never a formula.
"""

import html
import io
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import xlsxwriter
from xlsxwriter.utility import xl_col_to_name, xl_range

from evgrade.domain.errors import EvgradeError
from evgrade.domain.grades import GRADES
from evgrade.reports.output import replacing
from evgrade.reports.tables.values import as_text, is_number

_SHEET_ROWS = 1_048_576
_SHEET_COLUMNS = 16_384
_SHEET_LINKS = 65_530
_SHEET_BYTES = 2_000_000_000  # with the rest of the sheet, under a plain ZIP file's 2 GiB
_CELL_CHARACTERS = 32_767
_COMPRESSION = 2  # the default, 6, takes three times as long
_PUBMED_LINK = re.compile(r"https://pubmed\.ncbi\.nlm\.nih\.gov/[0-9]{1,10}/")
# What XML cannot hold, and the start of a text that looks like Excel's code for such a character.
_CODED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")
_WIDE_COLUMNS = {
    "question", "recommendation", "reason", "title", "why", "flags", "review_causes", "drivers",
    "studies", "population", "intervention", "comparator", "outcome", "quality", "corrections",
    "url", "support_reason", "quote", "rating_reason", "certainty_notes",
}  # fmt: skip
_SHEET = "xl/worksheets/sheet1.xml"
_SHEET_RELATIONS = "xl/worksheets/_rels/sheet1.xml.rels"
_SCHEMAS = "http://schemas.openxmlformats.org"


class _Styles(NamedTuple):
    """The numbers of the cells' formats."""

    text: int
    wrapped: int
    number: int
    link: int
    heading: int
    to_fill_in: int


# In the order of _Styles. "@" is Excel's text format, under which an edited 00004 stays as it is.
_LOOKS = (
    {"num_format": "@", "valign": "top"},
    {"num_format": "@", "valign": "top", "text_wrap": True},
    {"valign": "top"},
    {"valign": "top", "hyperlink": True},
    {"bold": True, "bg_color": "#E8EEF4", "bottom": 1},
    {"bold": True, "bg_color": "#FFE2AE", "bottom": 1},
)


def write_xlsx(rows: Iterable[Sequence[Any]], columns: Sequence[str], out: Path) -> None:
    """Write rows as a workbook. A text too long for a cell runs on: `pmids` in `pmids_2`."""
    sheet = _Sheet(columns, _empty_workbook([], 0)[1])
    with replacing(out) as path, tempfile.TemporaryFile() as body:
        size = 0
        for row in rows:  # first, since they decide the header and the filter's range
            size += body.write(sheet.add(row).encode(errors="replace"))
            if size > _SHEET_BYTES:
                raise EvgradeError("A sheet holds 2 GB of text. Use --format csv.")
        body.seek(0)
        with path.open("wb") as stream:
            _write_archive(sheet, body, stream)


class _Sheet:
    """Turns rows into XML, and notes their number, their links and any overflow columns."""

    def __init__(self, columns: Sequence[str], styles: _Styles) -> None:
        self.columns: list[str] = []
        self.rows = 0
        self.links: dict[str, str] = {}  # by cell
        self._styles = styles
        self._letters: list[str] = []
        self._text_styles: list[int] = []
        self._overflow: dict[tuple[int, int], int] = {}  # the place of a column's nth part
        self._linked = columns.index("url") if "url" in columns else None
        for name in columns:
            self._add_column(name)

    def add(self, row: Sequence[Any]) -> str:
        self.rows += 1
        if self.rows >= _SHEET_ROWS:
            raise EvgradeError(f"A sheet holds {_SHEET_ROWS:,} rows. Use --format csv.")
        line, cells = str(self.rows + 1), []
        letters, styles = self._letters, self._text_styles
        further: dict[int, str] = {}
        for at, value in enumerate(row):
            if value is None:
                continue
            if type(value) is not str:
                if is_number(value) and abs(value) < 10**15:
                    cells.append(
                        f'<c r="{letters[at]}{line}" s="{self._styles.number}">'
                        f"<v>{float(value):.16G}</v></c>"
                    )
                    continue
                value = str(as_text(value))
            if len(value) > _CELL_CHARACTERS:
                value, *others = _split_long_text(value)
                further |= {self._place(at, part): text for part, text in enumerate(others, 2)}
            name, style = letters[at] + line, styles[at]
            if at == self._linked and self.rows <= _SHEET_LINKS and _PUBMED_LINK.fullmatch(value):
                self.links[name], style = value, self._styles.link
            if value:
                cells.append(_text_cell(name, style, value))
        for at in sorted(further):
            cells.append(_text_cell(letters[at] + line, styles[at], further[at]))
        return f'<row r="{line}">{"".join(cells)}</row>'

    def header(self) -> str:
        looks = {"decision": self._styles.to_fill_in}
        cells = (
            _text_cell(f"{letters}1", looks.get(name, self._styles.heading), name)
            for letters, name in zip(self._letters, self.columns, strict=True)
        )
        return f'<row r="1">{"".join(cells)}</row>'

    def _place(self, at: int, part: int) -> int:
        """Find the column for a further part of a column's text, adding it if it is new."""
        if (at, part) not in self._overflow:
            self._overflow[at, part] = len(self.columns)
            self._add_column(f"{self.columns[at]}_{part}")
        return self._overflow[at, part]

    def _add_column(self, name: str) -> None:
        if len(self.columns) == _SHEET_COLUMNS:
            raise EvgradeError(f"A sheet holds {_SHEET_COLUMNS:,} columns. Use --format csv.")
        self._letters.append(xl_col_to_name(len(self.columns)))
        self._text_styles.append(
            self._styles.wrapped if name in _WIDE_COLUMNS else self._styles.text
        )
        self.columns.append(name)


def _text_cell(name: str, style: int, text: str) -> str:
    if "&" in text or "<" in text or ">" in text:
        text = html.escape(text, quote=False)
    if "_x" in text or not text.isprintable():
        text = _CODED.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    kept = ' xml:space="preserve"' if text.strip() != text else ""
    return f'<c r="{name}" s="{style}" t="inlineStr"><is><t{kept}>{text}</t></is></c>'


def _split_long_text(text: str) -> Iterator[str]:
    """Cut a text into parts that fit a cell; a list is cut between its entries."""
    start = 0
    while len(text) - start > _CELL_CHARACTERS:
        end = start + _CELL_CHARACTERS
        between = text.rfind("; ", start + 1, end)
        yield text[start : end if between < 0 else between]
        start = end if between < 0 else between + 2
    yield text[start:]


def _empty_workbook(columns: Sequence[str], rows: int) -> tuple[io.BytesIO, _Styles]:
    """Lay out a sheet for so many rows: widths, filters and a list of grades to choose."""
    with xlsxwriter.Workbook(packed := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet("evgrade")
        formats = [book.add_format(look) for look in _LOOKS]
        for at, format in enumerate(formats):
            sheet.set_row(at, None, format)  # a format gets its number by being used
        for at, name in enumerate(columns):
            sheet.set_column(at, at, 48 if name in _WIDE_COLUMNS else max(14, len(name) + 4))
        sheet.freeze_panes(1, columns.index("id") + 1 if "id" in columns[:2] else 0)
        sheet.autofilter(0, 0, rows, max(len(columns) - 1, 0))
        if rows and "decision" in columns:
            at = columns.index("decision")
            sheet.data_validation(1, at, rows, at, {"validate": "list", "source": list(GRADES)})
    return packed, _Styles(*(format.xf_index for format in formats))


def _write_archive(sheet: _Sheet, body: IO[bytes], stream: IO[bytes]) -> None:
    """Copy the empty workbook's parts, with the header, the rows and their links put in."""
    with (
        ZipFile(_empty_workbook(sheet.columns, sheet.rows)[0]) as empty,
        ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=_COMPRESSION) as archive,
    ):
        for name in empty.namelist():
            if name != _SHEET:
                archive.writestr(name, empty.read(name))
        start, end = re.split("<sheetData>.*</sheetData>", empty.read(_SHEET).decode())
        cells = xl_range(0, 0, sheet.rows, max(len(sheet.columns) - 1, 0))
        start = re.sub("<dimension [^>]*>", f'<dimension ref="{cells}"/>', start)
        if sheet.links:
            links, relations = _hyperlinks(sheet.links)
            end = end.replace("<pageMargins", f"{links}<pageMargins")
            archive.writestr(_SHEET_RELATIONS, relations)
        with archive.open(_SHEET, "w") as part:
            part.write(f"{start}<sheetData>{sheet.header()}".encode(errors="replace"))
            shutil.copyfileobj(body, part)
            part.write(f"</sheetData>{end}".encode())


def _hyperlinks(links: Mapping[str, str]) -> tuple[str, str]:
    """Give the XML that marks cells as links, and that of the part which has their addresses."""
    marks = "".join(f'<hyperlink ref="{cell}" r:id="rId{n}"/>' for n, cell in enumerate(links, 1))
    kind = f"{_SCHEMAS}/officeDocument/2006/relationships/hyperlink"
    addresses = "".join(
        f'<Relationship Id="rId{n}" Type="{kind}" Target="{url}" TargetMode="External"/>'
        for n, url in enumerate(links.values(), 1)
    )
    return (
        f"<hyperlinks>{marks}</hyperlinks>",
        '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
        f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{addresses}</Relationships>',
    )
