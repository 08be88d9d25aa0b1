"""Writing any list of rows as a table, CSV, JSON lines or a workbook."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from more_itertools import chunked

from evgrade.domain.errors import InputError
from evgrade.reports.output import text_output
from evgrade.reports.tables.spreadsheets import write_csv
from evgrade.reports.tables.terminal import Screen, print_table
from evgrade.reports.tables.values import json_lines

_LINES_AT_ONCE = 50
FORMATS = ("table", "csv", "jsonl", "xlsx")
_BY_SUFFIX = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl"}
_BY_SUFFIX |= {".xlsx": "xlsx", ".txt": "table", "": "table"}


def format_for(out: Path | None, chosen: str | None, also: str | None = None) -> str:
    """Settle the output format: the chosen one, or else the one that the file's name implies."""
    further = {f".{also}": also} if also else {}
    if chosen is None:
        if not (implied := (_BY_SUFFIX | further).get(out.suffix.lower() if out else "")):
            endings = ", ".join([".csv", ".jsonl", ".xlsx", *further])
            raise InputError(
                f"The name {out} implies no format. End it in {endings} or .txt, or add --format."
            )
        return implied
    if chosen.lower() not in (formats := (*FORMATS, *further.values())):
        raise InputError(f"There is no format {chosen!r}. Choose from: {', '.join(formats)}.")
    if chosen.lower() == "xlsx" and out is None:
        raise InputError("A workbook cannot be printed: name a file, as in -o results.xlsx.")
    return chosen.lower()


def write_rows(
    rows: Iterable[Mapping[str, Any]], columns: Sequence[str], format: str, out: Path | None
) -> None:
    """Write dictionaries as a table to `out`, or to standard output. A missing key is empty."""
    write_cells(([row.get(name) for name in columns] for row in rows), columns, format, out)


def write_cells(
    rows: Iterable[Sequence[Any]], columns: Sequence[str], format: str, out: Path | None
) -> None:
    """Write rows whose values are in the order of `columns`, as `write_rows` does."""
    format = format_for(out, format)
    if format == "jsonl":
        write_json_lines((dict(zip(columns, row, strict=True)) for row in rows), out)
    elif format == "xlsx" and out:
        from evgrade.reports.tables.workbooks import write_xlsx  # slow to import

        write_xlsx(rows, columns, out)
    elif format == "csv":
        write_csv(rows, columns, out)
    else:
        with text_output(out) as stream:
            print_table(rows, columns, Screen(stream))


def write_json_lines(
    rows: Iterable[Any], out: Path | None, encode: Callable[[list[Any]], bytes] = json_lines
) -> None:
    with text_output(out) as stream:
        stream.flush()
        stream.buffer.writelines(map(encode, chunked(rows, _LINES_AT_ONCE)))
