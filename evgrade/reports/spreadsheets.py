"""CSV and xlsx files in which a user's text stays text."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from evgrade.domain.errors import EvgradeError
from evgrade.domain.grades import GRADES
from evgrade.inputs.tables import FORMULA_START
from evgrade.reports.output import replacing, text_output
from evgrade.reports.values import as_text, is_number

_PLAIN_TYPES = (int, float, type(None))
_SHEET_ROWS = 1_048_576
_CELL_CHARACTERS = 32_767
_WIDE_COLUMNS = {"question", "recommendation", "reason", "title", "why", "flags", "review_causes"}


def write_csv(rows: Iterable[Sequence[Any]], columns: Sequence[str], out: Path | None) -> None:
    with text_output(out) as stream:
        writer = csv.writer(stream)
        writer.writerow(map(_guarded, columns))
        writer.writerows(
            [
                value
                if (kind := type(value)) in _PLAIN_TYPES
                or (kind is str and (not value or value[0].isalnum()))
                else _guarded(value)
                for value in row
            ]
            for row in rows
        )


def _guarded(value: Any) -> str:
    """An apostrophe keeps a spreadsheet from running the text. Reading takes it off again."""
    text = as_text(value)
    return f"'{text}" if FORMULA_START.match(text) and not is_number(value) else text


def write_xlsx(rows: Iterable[Sequence[Any]], columns: Sequence[str], out: Path) -> None:
    import xlsxwriter  # slow to import, and seldom needed

    with (
        replacing(out) as path,
        path.open("wb") as stream,
        xlsxwriter.Workbook(stream, {"constant_memory": True}) as book,
    ):
        sheet = book.add_worksheet("evgrade")
        formats = _lay_out(book, sheet, columns)
        numbers = book.add_format({"valign": "top"})
        count = 0
        for count, row in enumerate(rows, 1):
            if count >= _SHEET_ROWS:
                raise EvgradeError(f"A sheet holds {_SHEET_ROWS:,} rows. Use --format csv.")
            for at, value in enumerate(row):
                if is_number(value) and abs(value) < 10**15:
                    sheet.write_number(count, at, value, numbers)
                elif text := as_text(value):
                    if len(text) > _CELL_CHARACTERS:
                        raise EvgradeError(
                            f"Row {count + 1}, column {columns[at]!r} is longer than the "
                            f"{_CELL_CHARACTERS:,} characters of an xlsx cell. Use --format csv."
                        )
                    if text.startswith("<r>") and text.endswith("</r>"):
                        text += " "  # XlsxWriter would take it for ready-made markup
                    sheet.write_string(count, at, text, formats[at])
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
