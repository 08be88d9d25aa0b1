"""CSV and its relatives."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from evgrade.inputs import limits
from evgrade.inputs.columns import citation_columns, is_grade_column, rating_of
from evgrade.inputs.problems import Problems
from evgrade.inputs.tables import FORMULA_START
from evgrade.inputs.tables.table import (
    HEADER_SEARCH_ROWS,
    HeaderScore,
    Row,
    Table,
    best_header,
    table_from,
)

_IDENTIFIER = re.compile(r'"*(?:[0-9]{5,9}\b|10\.[0-9]{4}|https?:|doi|pmid|pmc)', re.IGNORECASE)


class Header(NamedTuple):
    """The line of a text's header, and the separator between its cells."""

    line: int
    separator: str


def find_header(head: list[str], score: HeaderScore) -> Header | None:
    """Find the header that `score` likes best among the first lines of a text."""
    csv.field_size_limit(limits.LINE_CHARACTERS)
    declared = re.match(r'"?sep=([^\n"])', head[0], re.IGNORECASE) if head else None
    candidates = [
        (*best_header(_lenient_rows(head, separator), score), separator)
        for separator in (declared[1] if declared else ",\t;|")
    ]
    points, (line, _), separator = max(candidates, key=lambda found: (found[0], len(found[1][1])))
    return Header(line, separator) if points else None


def delimited_table(lines: Iterator[str], header: Header, problems: Problems) -> Table:
    """Read the lines from the header on as a table."""
    from_header = islice(lines, header.line - 1, None)
    rows = _strict_rows(from_header, header.separator, header.line, problems)
    return table_from(next(rows), rows, problems)


def _lenient_rows(head: list[str], separator: str) -> Iterator[Row]:
    """Split the first lines into cells, ignoring faults of quoting."""
    lines = (text[:20_000] for text in islice(head, HEADER_SEARCH_ROWS))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    for cells in reader:
        if cells and not cells[0].startswith("# "):
            yield line, cells
        line = reader.line_num + 1


def _strict_rows(
    lines: Iterator[str], separator: str, first: int, problems: Problems
) -> Iterator[Row]:
    """Split lines into cells, refusing faults of quoting."""
    # Without `strict`, one stray quote would silently swallow the rows after it.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line, header = first, None
    try:
        for cells in reader:
            header = header or cells
            if first + reader.line_num > line + 1 and _swallows_rows(cells, header, separator):
                raise problems.fatal(
                    line,
                    f"a stray quote opens a cell that runs to line {first + reader.line_num - 1} "
                    "and swallows the rows between. Remove the quote, or close it on its own line.",
                )
            cells = [
                _without_formula_guard(cell) if cell[:1] == "'" else cell.strip() for cell in cells
            ]
            yield line, cells
            line = first + reader.line_num
    except csv.Error as error:
        if "field limit" in str(error):
            raise problems.fatal(
                line,
                f"a cell is over the limit of {limits.LINE_CHARACTERS:,} characters, "
                "or its quote is never closed.",
            ) from error
        raise problems.fatal(
            line,
            f"a quoted cell does not end properly ({error}). "
            "Close the quote, and double any quote inside a cell.",
        ) from error


def _swallows_rows(cells: list[str], header: list[str], separator: str) -> bool:
    """Whether a line inside a quoted cell would be a row, with its citation or its grade."""
    cited = citation_columns(header)
    graded = [at for at, name in enumerate(header) if is_grade_column(name)]
    for column, cell in enumerate(cells):
        pieces = cell.split("\n")
        for at, piece in enumerate(pieces if len(pieces) > 1 else ()):
            parts = [part.strip() for part in piece.split(separator)]
            before = column if at == 0 else 0
            after = len(cells) - column - 1 if at == len(pieces) - 1 else 0
            width = before + len(parts) + after
            if len(parts) < 2 or not (
                width == len(header) or (width > len(header) and len(header) - 1 in cited)
            ):
                continue
            if column in cited and all(not part or _IDENTIFIER.match(part) for part in parts):
                continue  # a long list of citations
            inside = dict(enumerate(parts, before))
            if any(_IDENTIFIER.match(inside.get(at, "")) for at in cited) or any(
                rating_of(inside.get(at, "")) for at in graded
            ):
                return True
    return False


def _without_formula_guard(cell: str) -> str:
    """Remove the apostrophe that keeps a spreadsheet from running a cell."""
    return (cell[1:] if FORMULA_START.match(cell) else cell).strip()
