"""Tables of cells: finding the header, and reading delimited text."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile
from typing import NamedTuple

from evgrade.inputs import limits
from evgrade.inputs.problems import Problems

Row = tuple[int, list[str]]  # a line number and its stripped cells
HeaderScore = Callable[[Sequence[str]], int]  # 0 for a row that cannot be the header

HEADER_SEARCH_ROWS = 50
# A spreadsheet runs a cell that starts like this, so exports put an apostrophe before it.
FORMULA_START = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_DATA = re.compile(r"(?:\S++\s++[ABC]\s++)?(?:(?:[0-9]{5,9}|10\.[0-9]{4,9}/\S++)(?:[\s,;]++|$))++")
_DECORATION = re.compile(r"```\w*|# .*")


class Table(NamedTuple):
    line: int
    header: list[str]
    rows: Iterator[Row]

    def filled_rows(self, problems: Problems, *, runs_on: bool = False) -> Iterator[Row]:
        """The rows with data, as wide as the header. If `runs_on`, the last cell takes the rest."""
        header, width = self.header, len(self.header)
        for line, cells in self.rows:
            if len(cells) != width:
                if len(cells) == 1 and _DECORATION.fullmatch(cells[0]):
                    continue
                if any(cells[width:]):
                    if not runs_on:
                        problems.error(
                            line,
                            "the row has more cells than the header. "
                            "Put quotes around a cell that holds the separator.",
                        )
                        continue
                    cells[width - 1] = ",".join(cells[width - 1 :])
                cells = cells[:width] + [""] * (width - len(cells))
            if any(cells) and cells != header:
                yield line, cells


def best_header(rows: Iterable[Row], score: HeaderScore) -> tuple[int, Row]:
    """The score and row of the likeliest header, which titles and notes may stand above."""
    above_data = takewhile(lambda row: not _DATA.fullmatch(" ".join(row[1]).strip()), rows)
    scored = [(score(cells[: limits.COLUMNS]), (line, cells)) for line, cells in above_data]
    return max(scored, key=lambda pair: (pair[0], -pair[1][0]), default=(0, (0, [])))


def table_from(header: Row, rows: Iterator[Row], problems: Problems) -> Table:
    line, names = header
    if line > 1:
        problems.note(f"the header is on line {line}; what stands above it is not read.")
    while len(names) > limits.COLUMNS and not names[-1]:
        names.pop()
    return Table(line, names, rows)


def delimited_table(
    head: list[str], rest: Iterator[str], score: HeaderScore, problems: Problems
) -> Table | None:
    """The table in CSV or TSV text, or None if `head`, its first lines, has no header."""
    csv.field_size_limit(limits.LINE_CHARACTERS)
    declared = re.match(r'"?sep=([^\n"])', head[0], re.IGNORECASE) if head else None
    candidates = [
        (*best_header(_loose_rows(head, separator), score), separator)
        for separator in (declared[1] if declared else ",\t;|")
    ]
    points, (line, _), separator = max(candidates, key=lambda found: (found[0], len(found[1][1])))
    if not points:
        return None
    rows = _strict_rows(chain(head[line - 1 :], rest), separator, line, problems)
    return table_from(next(rows), rows, problems)


def _loose_rows(head: list[str], separator: str) -> Iterator[Row]:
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
    # Without `strict`, one stray quote would silently swallow the rows after it.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = first
    try:
        for cells in reader:
            yield line, [_unguarded(cell) if cell[:1] == "'" else cell.strip() for cell in cells]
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


def _unguarded(cell: str) -> str:
    return (cell[1:] if FORMULA_START.match(cell) else cell).strip()
