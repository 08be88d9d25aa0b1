"""CSV files in which a user's text stays text."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from evgrade.inputs.tables import FORMULA_START
from evgrade.reports.output import text_output
from evgrade.reports.tables.values import as_text, is_number

_PLAIN_TYPES = (int, float, type(None))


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
