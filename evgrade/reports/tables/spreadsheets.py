"""CSV and xlsx files in which a user's text stays text."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from evgrade.domain.errors import EvgradeError
from evgrade.domain.grades import GRADES
from evgrade.inputs.tables import FORMULA_START
from evgrade.reports.output import replacing, spooled, text_output
from evgrade.reports.tables.values import as_text, is_number

_PLAIN_TYPES = (int, float, type(None))
_SHEET_ROWS = 1_048_576
_SHEET_LINKS = 65_530
_CELL_CHARACTERS = 32_767
_PUBMED_LINK = re.compile(r"https://pubmed\.ncbi\.nlm\.nih\.gov/[0-9]{1,10}/")
_WIDE_COLUMNS = {"question", "recommendation", "reason", "title", "why", "flags", "review_causes"}
_WIDE_COLUMNS |= {
    "drivers",
    "studies",
    "population",
    "intervention",
    "comparator",
    "outcome",
    "quality",
}
_WIDE_COLUMNS |= {
    "corrections",
    "url",
    "support_reason",
    "quote",
    "rating_reason",
    "certainty_notes",
}


def write_csv(rows: Iterable[Sequence[Any]], columns: Sequence[str], out: Path | None) -> None:
    """Write rows as CSV, escaping text that a spreadsheet would run as a formula."""
    with text_output(out) as stream:
        writer = csv.writer(stream)
        writer.writerow(map(_escape_formula, columns))
        writer.writerows(
            [
                value
                if (kind := type(value)) in _PLAIN_TYPES
                or (kind is str and (not value or value[0].isalnum()))
                else _escape_formula(value)
                for value in row
            ]
            for row in rows
        )


def _escape_formula(value: Any) -> str:
    """Put an apostrophe before text that a spreadsheet would run. Reading takes it off."""
    text = as_text(value)
    return f"'{text}" if FORMULA_START.match(text) and not is_number(value) else text


def write_xlsx(rows: Iterable[Sequence[Any]], columns: Sequence[str], out: Path) -> None:
    """Write rows as a workbook. A text too long for a cell runs on: `pmids` in `pmids_2`."""
    further: dict[tuple[int, int], None] = {}
    with spooled(_cells(row, count, further) for count, row in enumerate(rows, 1)) as cells:
        _write_sheet(cells, [*columns, *(f"{columns[at]}_{part}" for at, part in further)], out)


def _cells(row: Sequence[Any], count: int, further: dict[tuple[int, int], None]) -> list[Any]:
    """Convert a row to numbers and texts, noting in `further` any overflow columns it needs."""
    if count >= _SHEET_ROWS:
        raise EvgradeError(f"A sheet holds {_SHEET_ROWS:,} rows. Use --format csv.")
    cells: list[Any] = []
    rest: dict[tuple[int, int], str] = {}
    for at, value in enumerate(row):
        if is_number(value) and abs(value) < 10**15:
            cells.append(float(value))
        elif len(text := str(as_text(value))) <= _CELL_CHARACTERS:
            cells.append(text)
        else:
            first, *others = _split_long_text(text)
            cells.append(first)
            rest |= {(at, part): other for part, other in enumerate(others, 2)}
    if rest:
        further.update(dict.fromkeys(rest))
        cells += (rest.get(key, "") for key in further)
    return cells


def _split_long_text(text: str) -> Iterator[str]:
    """Cut a text into parts that fit a cell; a list is cut between its entries."""
    start = 0
    while len(text) - start > _CELL_CHARACTERS:
        end = start + _CELL_CHARACTERS
        between = text.rfind("; ", start + 1, end)
        yield text[start : end if between < 0 else between]
        start = end if between < 0 else between + 2
    yield text[start:]


def _write_sheet(rows: Iterable[Sequence[float | str]], columns: Sequence[str], out: Path) -> None:
    """Write the workbook's one sheet, with links, filters and a list of grades to choose."""
    import xlsxwriter  # slow to import, and seldom needed

    with (
        replacing(out) as path,
        path.open("wb") as stream,
        xlsxwriter.Workbook(stream, {"constant_memory": True}) as book,
    ):
        sheet = book.add_worksheet("evgrade")
        formats = _lay_out(book, sheet, columns)
        numbers = book.add_format({"valign": "top"})
        links = book.add_format({"valign": "top", "hyperlink": True})
        linked = columns.index("url") if "url" in columns else None
        count = 0
        for count, row in enumerate(rows, 1):
            for at, value in enumerate(row):
                if not isinstance(value, str):
                    sheet.write_number(count, at, value, numbers)
                elif at == linked and count <= _SHEET_LINKS and _PUBMED_LINK.fullmatch(value):
                    sheet.write_url(count, at, value, links)
                elif value:
                    # XlsxWriter would take such a text for ready-made markup.
                    markup = value.startswith("<r>") and value.endswith("</r>")
                    sheet.write_string(count, at, f"{value} " if markup else value, formats[at])
        sheet.autofilter(0, 0, count, max(len(columns) - 1, 0))
        if count and "decision" in columns:
            at = columns.index("decision")
            sheet.data_validation(1, at, count, at, {"validate": "list", "source": list(GRADES)})


def _lay_out(book: Any, sheet: Any, columns: Sequence[str]) -> list[Any]:
    """Write the header, and give each column's format for text."""
    heading = book.add_format({"bold": True, "bg_color": "#E8EEF4", "bottom": 1})
    to_fill_in = book.add_format({"bold": True, "bg_color": "#FFE2AE", "bottom": 1})
    formats = []
    for at, name in enumerate(columns):
        wide = name in _WIDE_COLUMNS
        # "@" is Excel's text format, under which an edited 00004 stays as it is.
        formats.append(book.add_format({"num_format": "@", "valign": "top", "text_wrap": wide}))
        sheet.set_column(at, at, 48 if wide else max(14, len(name) + 4))
        sheet.write_string(0, at, name, to_fill_in if name == "decision" else heading)
    sheet.freeze_panes(1, columns.index("id") + 1 if "id" in columns[:2] else 0)
    return formats
