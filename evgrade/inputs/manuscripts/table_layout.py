"""Putting a table's cells under their headings, one recommendation to a row."""

from collections.abc import Iterator, Sequence

from evgrade.inputs import limits
from evgrade.inputs.manuscripts.citation_marks import explicit_marks
from evgrade.inputs.manuscripts.document import Cell
from evgrade.inputs.manuscripts.headers import Columns, is_rating

_MAX_LINES = 100  # in a cell of grades


def align_rows(
    rows: Sequence[list[Cell]], header: list[Cell] | None, columns: Columns
) -> Iterator[list[Cell]]:
    """Yield rows with one cell for each column. `header` is the row just above, if any."""
    width = len(columns.names)
    headings = _extents(header or [])
    for cells in rows:
        placed = _under_headings(headings, cells) if headings else cells
        placed = (placed + [Cell()] * width)[:width]
        first, *rest = placed
        if columns.wording and not any(cell.text for cell in rest) and not is_rating(first.text):
            placed[0], placed[columns.wording] = Cell(), first._replace(width=width)  # a heading
        yield from _split(placed, columns)


def _extents(cells: Sequence[Cell]) -> list[range]:
    """Return the range of columns that each cell covers."""
    extents, at = [], 0
    while at < len(cells):
        extents.append(range(at, at + cells[at].width))
        at = extents[-1].stop
    return extents


def _under_headings(headings: list[range], cells: list[Cell]) -> list[Cell]:
    """Move cells under their headings: Word adds a column wherever a border is out of line."""
    extents = _extents(cells)
    placed = [Cell()] * headings[-1].stop
    if len(extents) == len(headings):
        for heading, extent in zip(headings, extents, strict=True):
            placed[heading.start] = cells[extent.start]._replace(width=1)
        return placed
    shared: dict[range, list[Cell]] = {}
    for extent in extents:
        met = [one for one in headings if one.start < extent.stop and extent.start < one.stop]
        if met and cells[extent.start].text:
            heading = next((one for one in met if one[0] in extent and one[-1] in extent), met[0])
            shared.setdefault(heading, []).append(cells[extent.start]._replace(width=len(met)))
    for heading, some in shared.items():  # a number or a category may stand beside the wording
        some.sort(key=lambda cell: (is_rating(cell.text), len(cell.text)), reverse=True)
        for at, cell in zip(heading, some, strict=False):
            placed[at] = cell
    return placed


def _split(cells: list[Cell], columns: Columns) -> list[list[Cell]]:
    """Split a row that has a grade for each paragraph, if its references can be shared out."""
    rated = next(iter(columns.rated), None) if columns.grade is None else columns.grade
    if rated is None or not 0 < cells[rated].text.count("\n") < _MAX_LINES:
        return [cells]
    if any(len(cell.text) > limits.MANUSCRIPT_CELL_CHARACTERS for cell in cells):
        return [cells]  # to be refused
    parts = [[line for line in cell.text.split("\n") if line.strip()] for cell in cells]
    count, wordings = len(parts[rated]), parts[columns.wording]
    lead = [wordings.pop(0)] if len(wordings) == count + 1 and ":" in wordings[0] else []
    if len(wordings) != count or not all(map(is_rating, parts[rated])):
        return [cells]
    for at, lines in enumerate(parts):
        is_shared = lines and len(lines) != count
        if is_shared and (at == columns.references or explicit_marks(cells[at].text).cites):
            return [cells]
    rows = [[Cell()] * len(cells) for _ in lead]
    for row in rows:
        row[columns.wording] = Cell(lead[0])
    return rows + [
        [
            Cell(lines[at], page=cell.page) if len(lines) == count else cell
            for cell, lines in zip(cells, parts, strict=True)
        ]
        for at in range(count)
    ]
