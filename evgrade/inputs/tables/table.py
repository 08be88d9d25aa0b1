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


Row = tuple[int, list[str]]  # its line, and its stripped cells


class Table(NamedTuple):
    """A header with its line number, and the rows below it."""

    line: int
    header: list[str]
    rows: Iterator[Row]

    def filled_rows(self, problems: Problems, *, runs_on: bool = False) -> Iterator[Row]:
        """Yield the rows with data, padded to the header. `runs_on` puts the rest in the last."""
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
                row = line, cells
            if any(cells) and cells != header:
                yield row


def best_header(rows: Iterable[Row], score: HeaderScore) -> tuple[int, Row]:
    """Return the score and row of the likeliest header, which titles may stand above."""
    above_data = takewhile(lambda row: not _DATA.fullmatch(" ".join(row[1]).strip()), rows)
    scored = [(score(row[1][: limits.COLUMNS]), row) for row in above_data]
    return max(scored, key=lambda pair: (pair[0], -pair[1][0]), default=(0, (0, [])))


def table_from(header: Row, rows: Iterator[Row], problems: Problems) -> Table:
    """Make a table, noting any lines above its header."""
    line, names = header
    if line > 1:
        problems.note(f"the header is on line {line}; what stands above it is not read.")
    while len(names) > limits.COLUMNS and not names[-1]:
        names.pop()
    return Table(line, names, rows)
