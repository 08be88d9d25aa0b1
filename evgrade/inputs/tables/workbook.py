"""Excel workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date, time
from functools import lru_cache
from itertools import islice
from typing import IO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from evgrade.domain.errors import InputError
from evgrade.inputs import limits
from evgrade.inputs.problems import Problems
from evgrade.inputs.tables.table import (
    HEADER_SEARCH_ROWS,
    HeaderScore,
    Row,
    Table,
    best_header,
    table_from,
)
from evgrade.inputs.text import clean

_ROW_OR_CELL = re.compile(
    rb"""<(?:\w{1,20}:)?(row|c)(?=[\s/>])
    (?:[^<]*?\sr=["']([A-Za-z]{0,7})([0-9]{1,10})["'])?[^<>]*+>""",
    re.VERBOSE,
)
_ERROR_CELL = re.compile(rb""" t=["']e["'](?=[^<>]{0,200}+>)""")
_SHARED_TEXT = re.compile(rb"<(?:\w{1,20}:)?si[\s>/]")
_SHARED_TEXT_USE = re.compile(rb"""t=["']s["'][^<>]{0,200}+>\s*+<(?:\w{1,20}:)?v>([0-9]{1,9})<""")


def workbook_table(
    data: IO[bytes], score: HeaderScore, problems: Problems
) -> Table | Iterator[str]:
    """Read the visible sheet with the best header or, failing that, the first one as lines."""
    try:
        with CalamineWorkbook.from_filelike(_checked_copy(data, problems.name)) as book:
            sheets = [
                book.get_sheet_by_name(sheet.name)
                for sheet in book.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible
            ]
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(
            f"{problems.name} is not a readable xlsx workbook or Word file ({error}). "
            "Save it again as xlsx, CSV or docx."
        ) from error
    sheets = [sheet for sheet in sheets if sheet.start is not None]
    if not sheets:
        return iter(())
    headers = [best_header(islice(_rows(sheet), HEADER_SEARCH_ROWS), score) for sheet in sheets]
    chosen = max(range(len(sheets)), key=lambda at: headers[at][0])
    if len(sheets) > 1:
        problems.note(f"of {len(sheets)} sheets, only {clean(sheets[chosen].name)!r} is read.")
    points, header = headers[chosen]
    if not points:
        return (_as_line(cells) for _, cells in _rows(sheets[chosen]))
    return table_from(header, islice(_rows(sheets[chosen]), header[0], None), problems)


def _checked_copy(data: IO[bytes], name: str) -> io.BytesIO:
    """Copy a workbook within its limits, turning error cells such as #N/A into text.

    The library holds a sheet whole, as a full rectangle with a copy of each cell's text.
    """
    too_large = InputError(
        f"{name} is over the limit for a workbook ({limits.WORKBOOK_BYTES // limits.MEGABYTE} MB "
        f"unpacked, {limits.PACKING_RATIO} times its packed size, {limits.WORKBOOK_CELLS:,} cells "
        "up to the last one filled). Save it as CSV."
    )
    copy = io.BytesIO()
    with zipfile.ZipFile(data) as archive, zipfile.ZipFile(copy, "w") as vetted:
        parts = {part.filename: part for part in archive.infolist()}
        if "xl/workbook.xml" not in parts:
            raise zipfile.BadZipFile("it is another kind of zip file")
        size, cells = sum(part.file_size for part in parts.values()), 0
        if size > limits.max_unpacked_bytes(data.seek(0, io.SEEK_END), limits.WORKBOOK_BYTES):
            raise too_large

        def read(path: str) -> bytes:
            with archive.open(parts[path]) as part:
                return part.read(parts[path].file_size)  # even if it holds more than it declares

        shared = [path for path in parts if path.lower().endswith("sharedstrings.xml")]
        texts = _SHARED_TEXT.split(read(shared[0]))[1:] if shared else []
        lengths = dict(enumerate(map(len, texts)))
        for path in parts:
            xml = read(path)
            cells += _cell_count(xml)
            size += sum(lengths.get(int(use[1]), 0) for use in _SHARED_TEXT_USE.finditer(xml))
            if size > limits.WORKBOOK_BYTES or cells > limits.WORKBOOK_CELLS:
                raise too_large
            vetted.writestr(path, _ERROR_CELL.sub(b' t="str"', xml))
    copy.seek(0)
    return copy


def _cell_count(xml: bytes) -> int:
    """Count a sheet's cells up to the last one filled, as the library would hold them."""
    row = column = height = width = 0
    for tag in _ROW_OR_CELL.finditer(xml):
        kind, letters, number = tag.groups()
        if kind == b"row":
            row, column = int(number) if number else row + 1, 0
            continue
        column = _column_number(letters) if letters else column + 1
        down = int(number) if number else row
        if (column > width or down > height) and not tag[0].endswith(b"/>"):
            width, height = max(width, column), max(height, down, 1)
            if width * height > limits.WORKBOOK_CELLS:
                break
    return width * height


@lru_cache(maxsize=limits.COLUMNS)
def _column_number(letters: bytes) -> int:
    """Convert a column's letters to its number: AA is 27."""
    number = 0
    for letter in letters.upper():
        number = number * 26 + letter - ord("A") + 1
    return number


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    """Yield a sheet's rows. Cells merged down a column all get the value that they show."""
    left = sheet.start[1] if sheet.start else 0
    merged_until: dict[int, dict[int, int]] = {}
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        merged_until.setdefault(top, {})[column - left] = bottom
    carried: dict[int, tuple[int, str]] = {}
    for index, values in enumerate(sheet.iter_rows()):
        cells = [_text(value) for value in values]
        for column, bottom in merged_until.get(index, {}).items():
            if 0 <= column < len(cells):
                carried[column] = bottom, cells[column]
        for column, (bottom, text) in carried.items():
            if index <= bottom:
                cells[column] = text
        yield index + 1, cells


def _as_line(cells: list[str]) -> str:
    """Write a row as a line of the headerless format."""
    first, *rest = [cell for cell in cells if cell] or [""]
    return "\t".join([f'"{first}"' if rest else first, *rest])


def _text(value: object) -> str:
    """Write a cell's value as text."""
    if isinstance(value, float):
        return f"{value:.15g}"  # Excel's own precision; 123.0 becomes 123
    if isinstance(value, date | time):
        return value.isoformat()
    return clean(str(value)).replace("\r\n", "\n").strip()
