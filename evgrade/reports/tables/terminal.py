"""Laying out text for a terminal. Rows are printed as they come, so a table may be endless."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain, islice, zip_longest
from typing import Any, TextIO

from rich.cells import cell_len, chop_cells

from evgrade.reports.tables.values import as_text, is_number

SAMPLE_ROWS = 500  # how many rows decide the widths
BOLD, DIM = "1", "2"
_GAP = "  "
_NARROWEST_TEXT = 16
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Screen:
    """An output stream with its width and colours. Off a terminal, only COLUMNS gives a width."""

    def __init__(self, stream: TextIO) -> None:
        on_terminal = stream.isatty()
        sized = on_terminal or os.environ.get("COLUMNS")
        self.width = max(shutil.get_terminal_size().columns, 40) if sized else None
        self._coloured = (
            on_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        )
        self._stream = stream

    def paint(self, text: str, style: str) -> str:
        """Wrap text in an ANSI style, if this screen shows colour."""
        return f"\x1b[{style}m{text}\x1b[0m" if self._coloured and style and text else text

    def line(self, text: str = "") -> None:
        self._stream.write(text.rstrip() + "\n")


def printable(text: str) -> str:
    """Put text on one line, without characters that move the cursor or reorder it."""
    return text if text.isprintable() else _CONTROLS.sub("\ufffd", " ".join(text.split()))


def width_of(text: str) -> int:
    """Count the terminal cells that a text takes."""
    return len(text) if text.isascii() else cell_len(text)


def padded(text: str, width: int) -> str:
    return text + " " * (width - width_of(text))


def wrapped(text: str, width: int | None) -> list[str]:
    """Break text into lines of at most `width` cells, between words where possible."""
    if width is None or width_of(text) <= width:
        return [text]
    lines, start = [], 0
    while piece := text[start : start + width]:
        end = start + len(piece if width_of(piece) <= width else chop_cells(piece, width)[0] or " ")
        space = text.rfind(" ", start + 1, end + 1) if end < len(text) else -1
        lines.append(text[start : end if space < 0 else space])
        start = end if space < 0 else space + 1
    return lines


def print_table(rows: Iterable[Sequence[Any]], columns: Sequence[str], screen: Screen) -> None:
    """Print rows in columns, wrapping long text; if they cannot fit, print a block for each."""
    # Not Rich's Table: it holds every row before it prints one, and even when given a few hundred
    # rows at a time it takes about 30 times as long.
    rows = iter(rows)
    sample = list(islice(rows, SAMPLE_ROWS))
    names = [printable(name) for name in columns]
    shown = [[_cell_text(value) for value in row] for row in sample]
    texts = chain(shown, ([_cell_text(value) for value in row] for row in rows))
    cells_down = [[row[at] for row in shown] for at in range(len(names))]
    widths = _column_widths(names, cells_down, screen.width)
    headings = names
    if widths is None:  # a heading such as `claimed_grade` is often far wider than its values
        headings = [name.replace("_", " ") for name in names]
        longest = [max(heading.split(" "), key=width_of) for heading in headings]
        widths = _column_widths(longest, cells_down, screen.width)
    if widths is None:
        _print_blocks(texts, names, screen)
        return
    numeric = [any(is_number(row[at]) for row in sample) for at in range(len(names))]

    def lines(cells: Sequence[str]) -> Iterator[str]:
        # A word wider than its column, such as a late, long id, sticks out and stays whole.
        parts = [
            wrapped(cell, width if screen.width and " " in cell else None)
            for cell, width in zip(cells, widths, strict=True)
        ]
        for pieces in zip_longest(*parts, fillvalue=""):
            yield _GAP.join(
                piece.rjust(width) if right else padded(piece, width)
                for piece, width, right in zip(pieces, widths, numeric, strict=True)
            ).rstrip()

    for text in lines(headings):
        screen.line(screen.paint(text, BOLD))
    screen.line(screen.paint(_GAP.join("─" * width for width in widths), DIM))
    for cells in texts:
        for text in lines(cells):
            screen.line(text)


def _cell_text(value: Any) -> str:
    """Format a value for a cell of a terminal's table."""
    if isinstance(value, datetime):
        return (value.astimezone() if value.tzinfo else value).strftime("%Y-%m-%d %H:%M:%S")
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) >= 0.001 or not value else f"{value:.2g}"
    return printable(as_text(value))


def _column_widths(
    names: list[str], cells_down: list[list[str]], total: int | None
) -> list[int] | None:
    """Choose each column's width, narrowing the widest first. None if the table cannot fit."""
    columns = [[name, *cells] for name, cells in zip(names, cells_down, strict=True)]
    widths = [max(1, *map(width_of, column)) for column in columns]
    if total is None:
        return [min(width, 60) for width in widths]
    widths = [min(width, total) for width in widths]
    least = [
        min(width, max(_NARROWEST_TEXT, *map(width_of, " ".join(column).split() or [""])))
        for width, column in zip(widths, columns, strict=True)
    ]
    room = total - len(_GAP) * (len(widths) - 1)
    if sum(least) > room:
        return None
    for _ in range(sum(widths) - room):
        spare = (at for at, width in enumerate(widths) if width > least[at])
        widths[max(spare, key=widths.__getitem__)] -= 1
    return widths


def _print_blocks(rows: Iterable[Sequence[str]], names: Sequence[str], screen: Screen) -> None:
    """Print each row as lines of name and value."""
    width = max(map(width_of, names))
    room = screen.width and max(screen.width - width - len(_GAP), _NARROWEST_TEXT)
    for count, cells in enumerate(rows):
        if count:
            screen.line()
        for name, cell in zip(names, cells, strict=True):
            for label, text in zip_longest([name], wrapped(cell, room), fillvalue=""):
                if text:
                    screen.line(screen.paint(padded(label, width), BOLD) + _GAP + text)
