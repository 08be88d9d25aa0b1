"""A table of any format: its header, and the rows below it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from evgrade.inputs import limits
from evgrade.inputs.problems import Problems

HeaderScore = Callable[[Sequence[str]], int]  # 0 for a row that cannot be the header

HEADER_SEARCH_ROWS = 50
_DATA = re.compile(
    r"(?:\S++\s++[ABC]\s++)?(?>(?:(?:[0-9]{5,9}|10\.[0-9]{4,9}/\S++)(?:[\s,;]++|$))+)"
)
_DECORATION = re.compile(r"```\w*|# .*")


class Row(NamedTuple):
    line: int
    cells: list[str]  # stripped


class Table(NamedTuple):
    line: int
    header: list[str]
    rows: Iterator[Row]

    def filled_rows(self, problems: Problems, *, runs_on: bool = False) -> Iterator[Row]:
        """The rows with data, as wide as the header. If `runs_on`, the last cell takes the rest."""
        header, width = self.header, len(self.header)
        for row in self.rows:
            line, cells = row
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
                row = Row(line, cells)
            if any(cells) and cells != header:
                yield row


def best_header(rows: Iterable[Row], score: HeaderScore) -> tuple[int, Row]:
    """The score and row of the likeliest header, which titles and notes may stand above."""
    above_data = takewhile(lambda row: not _DATA.fullmatch(" ".join(row.cells).strip()), rows)
    scored = [(score(row.cells[: limits.COLUMNS]), row) for row in above_data]
    return max(scored, key=lambda pair: (pair[0], -pair[1].line), default=(0, Row(0, [])))


def table_from(header: Row, rows: Iterator[Row], problems: Problems) -> Table:
    line, names = header
    if line > 1:
        problems.note(f"the header is on line {line}; what stands above it is not read.")
    while len(names) > limits.COLUMNS and not names[-1]:
        names.pop()
    return Table(line, names, rows)
