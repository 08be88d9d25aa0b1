"""Finding a PDF's tables of recommendations, and putting their fragments in rows and columns.

Nearly every program draws a table cell by cell, so the order of the fragments says what belongs to
it, even beside another column of text. Their places say in which cell.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache, reduce
from itertools import islice, pairwise
from operator import itemgetter

from msgspec import structs

from evgrade.inputs.manuscripts.bibliography import is_heading
from evgrade.inputs.manuscripts.document import Cell, strip_markup
from evgrade.inputs.manuscripts.headers import CAPTION, Columns, columns_of, is_rating
from evgrade.inputs.manuscripts.pagination import CONTINUED
from evgrade.inputs.manuscripts.pdf.fragments import Box, Fragment, Page
from evgrade.inputs.manuscripts.recommendations import LEGEND
from evgrade.inputs.manuscripts.wrapping import Vocabulary, ends_sentence, heads, is_word, runs_on

_HEADER_WORD = re.compile(
    r"(?i:recommendation|statement|guidance|advice|points?\b|\bclass|\blevel)|\bCOR\b|\bLOE\b"
)
_MAX_HEADER_FRAGMENTS = 30
_LOOKAHEAD = 60  # fragments, in which a table that goes on must have a rating
_MAX_PAGES_APART = 2  # between a table and the rest of it
_MAX_UNRATED_ROWS, _MAX_WIDE_LINES = 8, 2  # in a row; more are the text after the table
_THIN = 2.5  # points


@dataclass
class Row:
    """A row's fragments, by column."""

    cells: list[list[Fragment]]
    start: int  # the index of its first fragment among the document's
    is_ruled: bool = False  # off from the row above

    @property
    def fragments(self) -> list[Fragment]:
        """All of its fragments."""
        return [one for cell in self.cells for one in cell]

    def text(self, column: int) -> str:
        """Return a cell's text, without mending its broken words."""
        return " ".join(one.text for one in self.cells[column])


@dataclass
class Table:
    """A table's header and rows, and the runs of the document's fragments that it covers."""

    columns: Columns
    extents: list[tuple[float, float]]  # of each column's name, where the table was last seen
    rows: list[Row] = field(default_factory=list)
    spans: list[range] = field(default_factory=list)
    # How far a row's ratings, and then its wording, start and are centred from the first name.
    offsets: list[tuple[float, float]] = field(default_factory=list)

    def is_rated(self, row: Row) -> bool:
        """Whether a row has a grade, a class or a level; or, in a table without any, references."""
        if not self.columns.rated:
            return bool(row.cells[self.columns.references or 0])
        texts = (
            text
            for at in self.columns.rated
            for one in row.cells[at][:1]
            for text in (one.text, row.text(at))
        )
        return any(map(_is_value, texts))

    def cells(self, vocabulary: Vocabulary) -> list[list[Cell]]:
        """Return the header and the rows as a grid's cells."""
        grid = [[Cell(name) for name in self.columns.names]]
        for row in self.rows:
            page = min(one.page for one in row.fragments)
            # Where a cell has a grade for each paragraph, each starts beside its grade.
            stacks = (row.cells[at] for at in self.columns.rated)
            grades = next(
                (one for one in stacks if len(one) > 1 and all(_is_value(x.text) for x in one)), []
            )
            grid.append(
                [Cell(_cell_text(cell, grades[1:], vocabulary), page=page) for cell in row.cells]
            )
        return grid


def _cell_text(cell: list[Fragment], breaks: list[Fragment], vocabulary: Vocabulary) -> str:
    """Join a cell's lines, starting a paragraph on the line of each of the `breaks`."""
    paragraphs: list[list[str]] = [[]]
    for before, one in pairwise([None, *cell]):
        assert one is not None
        if before and one.is_beside(before):
            paragraphs[-1][-1] += f" {one.text}"
        elif any(abs(one.y - other.y) < one.size / 2 for other in breaks):
            paragraphs.append([one.text])
        else:
            paragraphs[-1].append(one.text)
    return "\n".join(map(vocabulary.join, paragraphs))


def _join_name(name: str, line: str) -> str:
    """Add a line to a column's name, which a narrow column may have broken anywhere."""
    start, rest = name.rpartition(" ")[2].rstrip("-"), re.match("[a-z]*", line)
    is_broken = rest and rest[0] and is_word(start.lower() + rest[0])
    return name.rstrip("-") + line if is_broken else f"{name} {line}"


@lru_cache(maxsize=4096)
def _is_value(text: str) -> bool:
    """Whether a text is a grade, a class or a level."""
    return len(text) < 80 and is_rating(text)


class TableFinder:
    """Finds the tables among a document's fragments."""

    def __init__(self, fragments: Sequence[Fragment], pages: Sequence[Page]) -> None:
        self.empty: list[int] = []  # the pages with a header, but no row that could be read
        self._fragments = fragments
        self._edges = cache(lambda page: _edges(pages[page - 1].boxes))
        self._seeds = [
            at
            for at, one in enumerate(fragments)
            if len(one.text) < 90 and _HEADER_WORD.search(one.text)
        ]

    def tables(self) -> Iterator[Table]:
        """Yield each table, with all its parts on later pages and in later columns."""
        table, at = None, 0
        while at < len(self._fragments):
            end = at
            if header := self._header(at):
                new, start = header
                is_same = table and table.columns.names == new.columns.names
                if table and is_same and self._goes_on(table, at):
                    table.extents = new.extents
                else:
                    yield from self._finished(table)
                    table = new
                end = self._add_part(table, at, start, self._fragments[start - 1].y)
            elif table and self._may_resume(table, at):
                end = self._resume(table, at)
            at = max(end, at + 1)
        yield from self._finished(table)

    def _finished(self, table: Table | None) -> Iterator[Table]:
        """Yield a table that has rows, and note the page of one that should have had some."""
        if table and any(map(table.is_rated, table.rows)):
            yield table
        elif table and len(table.columns.rated) > 1 and not table.columns.is_comparison:
            self.empty.append(self._fragments[table.spans[0].start].page)

    def _header(self, start: int) -> tuple[Table, int] | None:
        """Read the header that starts at this fragment: an empty table, and its first row."""
        seed = bisect_left(self._seeds, start)
        if seed == len(self._seeds) or self._seeds[seed] > start + 6:
            return None
        cells = [[self._fragments[start]]]
        for one in self._fragments[start + 1 : start + _MAX_HEADER_FRAGMENTS]:
            last, floor = cells[-1][-1], max(x.right for x in cells[-2]) if cells[1:] else -1e9
            if one.page != last.page:
                break
            if one.left > max(x.right for x in cells[-1]) - 1:
                if not cells[-1][0].y - 2 * one.size < one.y < last.y + 2 * one.size:
                    break
                cells.append([one])
            elif (
                0 < one.y - last.y < 1.7 * one.size
                and one.left > floor
                and one.right > last.left
                and one.fonts & last.fonts
                and len(cells[-1]) < 4
                and not self._is_ruled(last.y, one)
            ):
                cells[-1].append(one)
            else:
                break
        names = [reduce(_join_name, (x.text for x in cell)) for cell in cells]
        columns = columns_of(names) if len(names) > 1 else None
        if columns is None or not (columns.rated or columns.references is not None):
            return None
        if any(len(name.split()) > 5 for name in names[: columns.wording]):
            return None
        extents = [(min(x.left for x in cell), max(x.right for x in cell)) for cell in cells]
        return Table(columns, extents), start + sum(map(len, cells))

    def _goes_on(self, table: Table, at: int) -> bool:
        """Whether nothing but "Continued" stands between a table and this fragment."""
        between = self._fragments[table.spans[-1].stop : min(at, table.spans[-1].stop + 3)]
        return len(between) < 3 and all("ontinued" in one.text for one in between)

    def _may_resume(self, table: Table, at: int) -> bool:
        """Whether this fragment tops a page or a column, soon after a table without a legend."""
        end, one, before = table.spans[-1].stop, self._fragments[at], self._fragments[at - 1]
        if one.page - self._fragments[end - 1].page > _MAX_PAGES_APART:
            return False
        if LEGEND.match(strip_markup(self._fragments[end].text)):
            return False
        is_top = one.page != before.page or before.y - one.y > 3 * one.size
        is_below_caption = "ontinued" in before.text or one.y - before.y > 4 * one.size
        return is_top or is_below_caption

    def _resume(self, table: Table, start: int) -> int:
        """Add the part of a table that starts here without a header, if there is one."""
        first, extents, columns = self._fragments[start], table.extents, table.columns
        ahead = [x for x in self._fragments[start : start + _LOOKAHEAD] if x.page == first.page]
        values = list(islice((one for one in ahead if _is_value(one.text)), 3))
        # The table has moved sideways by as much as its first line, or one of its ratings, has.
        origins = {round(first.left - left) for left, _ in table.offsets}
        origins |= {round(one.left - left) for one in values for left, _ in table.offsets[:2]}
        origins |= {round(one.centre - middle) for one in values for _, middle in table.offsets[:2]}
        best: tuple[int, list[tuple[float, float]], list[Row], int] = (0, extents, [], start)
        for origin in sorted(origins) if values or not columns.rated else ():
            shift = origin - extents[0][0]
            table.extents = [(left + shift, right + shift) for left, right in extents]
            rows, end = self._rows(table, start, first.y - 30 * first.size)
            best = max(best, (_fit(table, rows), table.extents, rows, end), key=itemgetter(0))
        fit, table.extents, rows, end = best
        if fit and (self._goes_on(table, start) or len(columns.rated) > 1):
            return self._extend(table, rows, range(start, end))
        table.extents = extents
        return self._finish_row(table, start) if self._goes_on(table, start) else start

    def _finish_row(self, table: Table, start: int) -> int:
        """Add the lines that finish the last row's wording, where only they ran over the page."""
        column = table.columns.wording
        rated = [row for row in table.rows if table.is_rated(row)]
        if not rated or rated[-1] is not table.rows[-1] or ends_sentence(rated[-1].text(column)):
            return start
        if not runs_on(rated[-1].text(column), self._fragments[start].text) and not all(
            ends_sentence(row.text(column)) for row in rated[-4:-1]
        ):
            return start
        width = max((x.right - x.left for row in rated[-4:] for x in row.cells[column]), default=0)
        for end, one in enumerate(self._fragments[start : start + 12], start + 1):
            if one.right - one.left > width + 5 * one.size or _ends_table(one.text):
                break
            if ends_sentence(one.text):
                rated[-1].cells[column] += self._fragments[start:end]
                table.spans.append(range(start, end))
                return end
        return start

    def _add_part(self, table: Table, header: int, start: int, top: float) -> int:
        """Add the rows below a header, and return the index of the fragment after them."""
        rows, end = self._rows(table, start, top)
        return self._extend(table, rows, range(header, end))

    def _extend(self, table: Table, rows: list[Row], span: range) -> int:
        """Add rows to a table, joining the halves of one that a page's end has split."""
        origin, order = table.extents[0][0], (*table.columns.rated, table.columns.wording)
        if row := next(filter(table.is_rated, reversed(rows)), None):
            firsts = (row.cells[at][0] for at in order if row.cells[at])
            table.offsets = [(one.left - origin, one.centre - origin) for one in firsts]
        elif not table.offsets:
            named = (table.extents[at] for at in order)
            table.offsets = [(left - origin, (left + right) / 2 - origin) for left, right in named]
        if table.rows and rows and _is_split(table, table.rows[-1], rows[0]):
            _merge(table.rows[-1], rows.pop(0))
        elif table.rows and rows:
            _take_remainder(table.columns.wording, table.rows[-1], rows[0])
        table.rows += rows
        table.spans.append(span)
        return span.stop

    def _rows(self, table: Table, start: int, top: float) -> tuple[list[Row], int]:
        """Read rows until the table, its column or its page ends: them, and where they end."""
        rows: list[Row] = []
        column, bottom, end, wide, unrated = 0, top, start, 0, 0
        page = self._fragments[min(start, len(self._fragments) - 1)].page
        if start and top == self._fragments[start - 1].y:
            page = self._fragments[start - 1].page
        for one in (self._fragments[at] for at in range(start, len(self._fragments))):
            last = self._fragments[end - 1]
            is_far = rows and one.y - bottom > 5 * one.size and not _is_value(one.text)
            if one.page != page or one.y < top + one.size / 2 or is_far:
                break
            before, column = column, _column(table, one, last, column if rows else None)
            is_ruled = self._is_ruled(bottom, one)
            is_legend = ends_sentence(last.text) and _ends_table(one.text)
            if (
                not rows
                or is_ruled
                or is_legend
                or _starts_row(table, rows[-1], one, before, column)
            ):
                is_above = rows and one.y < bottom - 3 * one.size and not _is_value(one.text)
                if is_above or _ends_table(one.text) or self._header(end):
                    break
                if rows and table.is_rated(rows[-1]):
                    top, wide, unrated = min(x.y for x in rows[-1].fragments) - one.size, 0, 0
                rows.append(Row([[] for _ in table.extents], end, is_ruled))
                unrated += 1
            wide += _is_wide(table, one)
            if wide > _MAX_WIDE_LINES or unrated > _MAX_UNRATED_ROWS:
                break
            rows[-1].cells[column].append(one)
            bottom, end = max(bottom, one.y), end + 1
        for above, row in pairwise(rows):
            self._share_ratings(table, above, row)
        while (
            rows
            and not table.is_rated(rows[-1])
            and not self._is_inside(table, rows[-1], is_first=len(rows) == 1)
        ):
            end = rows.pop().start
        return _tidy(table, rows), end

    def _share_ratings(self, table: Table, above: Row, row: Row) -> None:
        """Give a row the ratings of the one above, where a rule parts only their wordings."""
        wordings = above.cells[table.columns.wording], row.cells[table.columns.wording]
        if not all(wordings) or not self._is_ruled(y := wordings[0][-1].y, wordings[1][0]):
            return
        for at in table.columns.rated:
            cell = above.cells[at]
            if cell and not row.cells[at]:
                beside = structs.replace(cell[0], y=wordings[1][0].y)
                row.cells[at] = [] if self._is_ruled(y, beside) else list(cell)

    def _is_inside(self, table: Table, row: Row, *, is_first: bool) -> bool:
        """Whether a last row without a rating is the table's, and not the text that follows."""
        fragments = row.fragments
        if not fragments or any(_is_wide(table, one) for one in fragments):
            return False
        last = max(fragments, key=lambda one: one.y)
        below = Fragment(
            "", last.page, last.left, last.right, last.y + 1.8 * last.size, last.size, 0
        )
        is_last = self._fragments[min(row.start + len(fragments), len(self._fragments) - 1)]
        is_cut = is_last.page != last.page or is_last.y < last.y
        if (
            table.rows
            and is_first
            and not ends_sentence(table.rows[-1].text(table.columns.wording))
        ):
            return True  # the rest of a row from the page before
        is_open = is_cut and not ends_sentence(row.text(table.columns.wording))
        return is_open or (row.is_ruled and self._is_ruled(last.y, below))

    def _is_ruled(self, above: float, fragment: Fragment) -> bool:
        """Whether a rule, or the edge of some shading, lies between a baseline and a fragment."""
        edges = self._edges(fragment.page)
        start = bisect_right(edges, (above + 0.1 * fragment.size,))
        stop = bisect_left(edges, (fragment.y - 0.5 * fragment.size,))
        return any(
            left < fragment.left + 1
            and right > min(fragment.right, fragment.left + 2 * fragment.size) - 1
            and right - left > 1.2 * fragment.size
            and (is_cell or left < fragment.left - 0.5 or y > above + 0.22 * fragment.size)
            for y, left, right, is_cell in edges[start:stop]
        )


def _edges(boxes: list[Box]) -> list[tuple[float, float, float, bool]]:
    """Return the height and the ends of a page's rules, and of the edges of its boxes, in order."""
    edges = []
    shaded: dict[int, list[Box]] = {}
    for box in sorted(boxes, key=lambda box: (box.top - box.bottom) * (box.right - box.left)):
        if box.right - box.left < _THIN:
            continue
        if box.bottom - box.top < _THIN and not shaded.get(box.fill):
            edges.append(((box.top + box.bottom) / 2, box.left, box.right, False))
            continue
        # Word shades each line again inside a cell's shading, which shows no edge.
        larger = shaded.setdefault(box.fill, [])
        if box.fill < 0 or not any(_covers(one, box) for one in larger[-500:]):
            is_box = box.bottom - box.top >= _THIN
            larger += [box] if is_box else []
            edges += [(y, box.left, box.right, is_box) for y in (box.top, box.bottom)]
    return sorted(edges)


def _covers(outer: Box, inner: Box) -> bool:
    """Whether one box lies within another."""
    across = outer.left - 1 < inner.left and inner.right < outer.right + 1
    return across and outer.top - 1 < inner.top and inner.bottom < outer.bottom + 1


def _ends_table(text: str) -> bool:
    """Whether a line is a legend, a caption, "Continued" or the heading of the references."""
    text = strip_markup(text)
    return is_heading(text) or bool(
        LEGEND.match(text) or CAPTION.match(text) or CONTINUED.fullmatch(text)
    )


def _column(table: Table, one: Fragment, last: Fragment, before: int | None) -> int:
    """Return a fragment's column: the first whose name ends to the right of where it starts."""
    extents, rated = table.extents, table.columns.rated
    column = next(
        (at for at, (_, right) in enumerate(extents) if one.left < right), len(extents) - 1
    )
    if not column or one.left > extents[column][0] - one.size:
        return column
    if before is not None and abs(one.left - last.left) < 1 and 0 < one.y - last.y < 2 * one.size:
        return before
    if _is_value(one.text):  # centred under a name that is not
        distances = [abs(one.centre - sum(extents[at]) / 2) for at in (column - 1, column)]
        if column - 1 in rated and (column not in rated or distances[0] < distances[1]):
            return column - 1
        if column in rated:
            return column
    is_same_line = one.is_beside(last) and one.left - last.right < 2.5 * one.size
    return before if before is not None and is_same_line and not _is_value(last.text) else column


def _is_wide(table: Table, one: Fragment) -> bool:
    """Whether a line runs across a column of ratings, as only a heading or running text does."""
    return any(
        extent[0] - 2 * one.size < one.left < extent[1]
        and one.right - one.left > 3 * (extent[1] - extent[0]) + 8 * one.size
        for extent in (table.extents[at] for at in table.columns.rated if at)
    ) or any(
        one.left < sum(table.extents[at]) / 2 < one.right
        and (one.left < table.extents[at - 1][1] if at else one.right > table.extents[1][0])
        for at in table.columns.rated[:1]
    )


def _starts_row(table: Table, row: Row, one: Fragment, before: int, column: int) -> bool:
    """Whether a fragment starts a row, though no rule says so."""
    if column < before:
        return True
    last = row.cells[before][-1]
    if one.is_beside(last) or table.is_rated(row):
        return False
    if column in table.columns.rated and _is_value(one.text):  # below a heading that starts there
        return column == before and not _is_value(f"{last.text} {one.text}")
    above, text = row.text(before), strip_markup(one.text)
    if runs_on(above, text) or one.y <= last.y:
        return False
    is_first = len(row.fragments) == 1 and not row.is_ruled and column == before
    return not one.fonts & last.fonts or (
        is_first and last.right < one.right - 3 * one.size and heads(above, text)
    )


def _fit(table: Table, rows: list[Row]) -> int:
    """Score how well rows fit a table: by those that are whole, less those with text astray."""
    rated, score = table.columns.rated, 0
    for row in rows:
        is_astray = any(len(row.text(at)) > 40 and not _is_value(row.text(at)) for at in rated)
        is_whole = all(row.cells[at] for at in (*rated[:2], table.columns.wording))
        score += -2 if is_astray else is_whole and table.is_rated(row)
    return score


def _tidy(table: Table, rows: list[Row]) -> list[Row]:
    """Put each heading in the column of wordings, and join rows that were drawn line by line."""
    column, tidied = table.columns.wording, list[Row]()
    for row in rows:
        filled = [at for at, cell in enumerate(row.cells) if cell]
        above = tidied[-1] if tidied else None
        if not filled:
            continue
        if (
            above
            and not row.is_ruled
            and not table.is_rated(row)
            and _is_next_line(table, above, row)
        ):
            _merge(above, row)
            continue
        if len(filled) == 1 and not table.is_rated(row) and not row.text(filled[0])[0].islower():
            row.cells = [row.fragments if at == column else [] for at in range(len(row.cells))]
        tidied.append(row)
    return tidied


def _is_next_line(table: Table, above: Row, row: Row) -> bool:
    """Whether a row without a rating is only the next line of the one above."""
    first = row.fragments[0]
    is_close = first.y - max(one.y for one in above.fragments) < 1.7 * first.size
    is_alike = any(first.fonts & one.fonts for one in above.cells[table.columns.wording])
    is_open = not ends_sentence(above.text(table.columns.wording))
    is_beside = not row.cells[table.columns.wording] and not _is_wide(table, first)
    return is_close and is_alike and table.is_rated(above) and (is_open or is_beside)


def _is_split(table: Table, last: Row, first: Row) -> bool:
    """Whether the last row of one page and the first of the next are one row."""
    above, below = (row.text(table.columns.wording) for row in (last, first))
    if not table.is_rated(first):
        is_heading = not ends_sentence(below) and not below[:1].islower() and ends_sentence(above)
        return not below or not is_heading
    return not table.is_rated(last) and (
        not below or ends_sentence(above) or runs_on(above, below) or len(last.fragments) > 1
    )


def _take_remainder(column: int, last: Row, first: Row) -> None:
    """Move up the end of a split row's wording, where no rule parts it from the next row's."""
    lines = first.cells[column]
    end = next((at for at, one in enumerate(lines[:-1], 1) if ends_sentence(one.text)), 0)
    if (
        end
        and not ends_sentence(last.text(column))
        and _goes_on_in(last.text(column), lines[0].text)
    ):
        last.cells[column] += lines[:end]
        del lines[:end]


def _goes_on_in(wording: str, line: str) -> bool:
    """Whether a line, at the top of a page or a column, goes on with an unfinished wording."""
    return runs_on(wording, line) or not line[:1].istitle() or line.split()[0].isupper()


def _merge(row: Row, rest: Row) -> None:
    """Add one row's fragments to another's cells."""
    for cell, more in zip(row.cells, rest.cells, strict=True):
        cell += more
