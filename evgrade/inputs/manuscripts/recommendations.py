"""Finding the tables of recommendations among a manuscript's others, and reading their rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import dropwhile, islice, takewhile, zip_longest
from operator import not_
from typing import NamedTuple

from evgrade.domain.errors import InputError
from evgrade.inputs import limits
from evgrade.inputs.columns import NO_VALUE
from evgrade.inputs.entry import TableText
from evgrade.inputs.manuscripts.citation_marks import (
    CitationMarks,
    explicit_marks,
    inferred_marks,
    numbers_in,
)
from evgrade.inputs.manuscripts.document import FIELD_MARKER, Cell, Document, Grid, strip_markup
from evgrade.inputs.manuscripts.headers import (
    Columns,
    column_name,
    columns_of,
    grade_in,
    is_rating,
    with_scale,
)
from evgrade.inputs.manuscripts.table_layout import align_rows
from evgrade.inputs.problems import quoted
from evgrade.inputs.ratings import class_and_level, class_in
from evgrade.inputs.references.typed import Line

_HEADER_SEARCH_ROWS = 8
_MIN_LEADING_WORDS = 4  # "Treatment:" is only a heading
_LONGEST_LEAD = 500
_SHORT = r"\b(?=[\w/+-]*[A-Z][\w/+-]*[A-Z0-9])[\w/+-]{2,14}"  # an abbreviation
ABBREVIATIONS = re.compile(rf"{_SHORT}(?:,| =| indicates) [^;.]{{2,70}}; {_SHORT}(?:,| =) [A-Za-z]")
LEGEND = re.compile(
    r"\W{0,3}(?:(?i:(?:(?:SORT|Note|Key)\W{1,3})?A\s?[=:—–-]\s?"
    r"(?:consistent|good|recommendation based)"
    r"|(?:Notes?|Abbreviations?):|[A-Z]{2,6}s? = )"
    rf"|[a-f] ?(?:Class of recommendation|Level of evidence)|{_SHORT} (?:= [A-Za-z]|indicates )"
    rf"|{ABBREVIATIONS.pattern})"
)
_BULLET = re.compile(r"^(?:[•▪●◦·*–-]|\((?:[a-h]|[iv]{1,3})\)) ?(?=[^\W\d]|[0-9<>≤≥])")
_LEGEND_LINES, _LONGEST_LEGEND = 15, 2_000


@dataclass
class Recommendation:
    """One row of a table of recommendations."""

    wording: str
    grade: str  # A, B or C; or else nothing, and the cell is in `extra`
    question: str
    extra: dict[str, str]
    marks: list[CitationMarks] = field(default_factory=list)
    identifiers: list[str] = field(default_factory=list)  # references that are not numbers
    level: str = ""
    strength: str = ""  # its class or strength, which `extra` has too
    page: int | None = None
    is_unsure: bool = False  # of where it starts
    odd_rating: str = ""  # why its grade or level is not understood

    @property
    def ratings(self) -> tuple[str, ...]:
        """Its grade, class and level; or nothing, if it has none of them."""
        ratings = self.grade, self.strength, self.level
        return ratings if any(ratings) else ()

    @property
    def cites(self) -> bool:
        return bool(self.identifiers) or any(one.cites for one in self.marks)


class RecommendationTable(NamedTuple):
    """A table's rows, or a paragraph's graded sentences."""

    rows: list[Recommendation]
    place: int  # among the document's lines
    text: TableText
    is_prose: bool = False


def recommendation_tables(document: Document) -> list[RecommendationTable]:
    """Read the tables with grades or references, or else any whose recommendations cite."""
    chosen: list[RecommendationTable] = []
    citing: list[RecommendationTable] = []
    before, count, size = None, 0, 0
    for grid in document.grids:
        columns, start = _header(grid)
        if columns is None and before and _continues(grid, before):
            columns = before
        before = columns
        if columns is None or columns.is_comparison:
            continue
        size += sum(map(len, {cell.text for cells in grid.rows[start:] for cell in cells}))
        if size > limits.MANUSCRIPT_TABLE_CHARACTERS:
            raise InputError(
                f"its tables are over the limit of {limits.MANUSCRIPT_TABLE_CHARACTERS:,} "
                "characters."
            )
        laid_out = align_rows(grid.rows[start:], grid.rows[start - 1] if start else None, columns)
        rows = list(islice(laid_out, limits.MANUSCRIPT_ROWS + 1))
        count += len(rows)
        if count > limits.MANUSCRIPT_ROWS:
            raise InputError(
                f"its tables are over the limit of {limits.MANUSCRIPT_ROWS:,} recommendations."
            )
        columns = before = _with_references(columns, rows)
        rows = [cells for cells in rows if not columns_of([cell.text for cell in cells])]
        caption, legend = _surroundings(document.lines, grid, start)
        values = {
            at: [
                name
                for cells in rows
                if _is_shared(cells) and (name := column_name(cells[at].text))
            ]
            for at in columns.rated
        }
        columns = with_scale(columns, values, f"{caption} {legend}")
        text = TableText(tuple(columns.names), caption, legend)
        table = RecommendationTable(_rows(rows, columns), grid.place, text)
        cites = any(row.cites for row in table.rows)
        if _is_graded(table.rows, columns) or (cites and columns.references is not None):
            chosen.append(table)
        elif cites:
            citing.append(table)
    return chosen or citing


def _is_shared(cells: list[Cell]) -> bool:
    """Whether a row fills several cells, unlike a heading or a legend."""
    return len({cell.text for cell in cells} - {""}) > 1


def _surroundings(lines: Sequence[Line], grid: Grid, start: int) -> tuple[str, str]:
    """Return a table's caption and its legend, from its own rows and the lines around it."""
    above = [line.text for line in lines[max(grid.place - 2, 0) : grid.place]]
    titles = [cell.text for cells in grid.rows[: max(start - 1, 0)] for cell in cells]
    inside = [cells[0].text for cells in grid.rows[-3:] if cells and LEGEND.match(cells[0].text)]
    end = grid.end or grid.place
    after = dropwhile(not_, (line.text.strip() for line in lines[end : end + 1_000]))
    below = list(takewhile(bool, islice(after, _LEGEND_LINES)))
    first = next((at for at, text in enumerate(below[:3]) if LEGEND.match(text)), None)
    legend = inside + ([] if first is None else below)
    return (
        strip_markup(" ".join(above + titles)).strip()[-_LONGEST_LEAD:],
        strip_markup("\n".join(legend))[:_LONGEST_LEGEND],
    )


def _is_graded(rows: list[Recommendation], columns: Columns) -> bool:
    """Whether a table has levels or SORT grades, and does not just list what others recommend."""
    if any(row.level for row in rows):
        return True
    on_another_scale = any(row.odd_rating for row in rows)
    return any(row.grade for row in rows) and (
        not on_another_scale or any(row.cites for row in rows)
    )


def _header(grid: Grid) -> tuple[Columns | None, int]:
    """Find a table's header: its columns, and the index of the row below it."""
    for at, cells in enumerate(grid.rows[:_HEADER_SEARCH_ROWS]):
        if (columns := columns_of([cell.text for cell in cells])) is None:
            continue
        below = grid.rows[at + 1] if at + 1 < len(grid.rows) else []
        under = below[columns.wording] if columns.wording < len(below) else None
        if (
            under
            and (under.continued or not under.text)
            and not any(is_rating(cell.text) or cell.width > 1 for cell in below)
        ):
            # A header of two rows, such as "Evidence" above "Rating" and "References".
            pairs = list(zip_longest(cells, below, fillvalue=Cell()))
            lower = columns_of([low.text or high.text for high, low in pairs])
            both = columns_of(
                [high.text if low.continued else f"{high.text} {low.text}" for high, low in pairs]
            )
            named = (one for one in (lower, both) if one and one.rated)
            return next(named, lower or columns), at + 2
        return columns, at + 1
    return None, 0


def _continues(grid: Grid, columns: Columns) -> bool:
    """Whether it is the rest of a table that was split, without a header of its own."""
    full = [cells for cells in grid.rows if sum(bool(cell.text) for cell in cells) > 1]
    return bool(full) and all(
        len(cells) == len(columns.names)
        and any(is_rating(cells[at].text) for at in columns.rated)
        and not is_rating(cells[columns.wording].text)
        for cells in full
    )


def _with_references(columns: Columns, rows: list[list[Cell]]) -> Columns:
    """Take a "Studies" column for references if it holds lists like `1, 3-5`, and not counts."""
    if columns.references is not None or columns.studies is None:
        return columns
    texts = {strip_markup(cells[columns.studies].text) for cells in rows} - {""}
    listed = [text for text in texts if numbers_in(text)]
    is_list = any(not re.fullmatch(r"[0-9]+(?:,[0-9]{3})*", text) for text in listed)
    cites = is_list and len(listed) > len(texts) / 2
    return columns._replace(references=columns.studies) if cites else columns


def _rows(rows: list[list[Cell]], columns: Columns) -> list[Recommendation]:
    """Read a table's rows as recommendations, joining continued rows and dropping headings."""
    texts = {cell.text for cells in rows for cell in cells}
    if max(map(len, texts), default=0) > limits.MANUSCRIPT_CELL_CHARACTERS:
        raise InputError(
            f"a cell of its table is over the limit of "
            f"{limits.MANUSCRIPT_CELL_CHARACTERS:,} characters."
        )
    marks = {text: explicit_marks(text) for text in texts}
    _infer_marks(rows, columns, marks)
    found: list[Recommendation] = []
    lead = None  # "These drugs help:", above a row for each drug
    for cells in rows:
        row = _row(cells, columns, marks)
        is_rest = cells[columns.wording].continued or not row.wording
        is_bullet = bool(_BULLET.match(row.wording))
        if is_rest and found and row.ratings in ((), found[-1].ratings):
            _extend(found[-1], row)
        elif is_rest and found and row.ratings:
            row.wording = found[-1].wording
            row.marks += [] if row.cites else found[-1].marks[columns.wording : columns.wording + 1]
            found.append(row)
        elif (
            is_bullet and not lead and found and found[-1].ratings and _adds_to(row, cells, columns)
        ):
            found[-1].wording = f"{found[-1].wording} {row.wording}"[
                : limits.MANUSCRIPT_CELL_CHARACTERS
            ]
            _extend(found[-1], row)
        elif row.wording and _is_heading(row, cells, columns):
            leads_in = row.wording.endswith(":") and len(row.wording.split()) >= _MIN_LEADING_WORDS
            lead = row if leads_in else None
        elif row.wording:
            if is_bullet and not re.search(" [•▪●◦] ", row.wording):
                row.wording = _BULLET.sub("", row.wording)
            if row.wording.endswith(".") and row.wording[0].isupper() and not is_bullet:
                lead = None
            elif lead:
                row.wording = f"{lead.wording[-_LONGEST_LEAD:]} {row.wording}"
                row.marks += [one for one in lead.marks if one.cites]
            elif parts := re.fullmatch("([^•▪●◦]{20,500}:) [•▪●◦] ([^•▪●◦]+)", row.wording):
                lead = replace(row, wording=parts[1], marks=[])  # it shares the first bullet's cell
                row.wording = f"{parts[1]} {parts[2]}"
            found.append(row)
    return found


def _adds_to(row: Recommendation, cells: list[Cell], columns: Columns) -> bool:
    """Whether a row has no rating of its own, and so may be a bullet of the row above."""
    return not row.ratings or all(cells[at].continued for at in columns.rated)


def _infer_marks(rows: list[list[Cell]], columns: Columns, marks: dict[str, CitationMarks]) -> None:
    """Read plain digits as reference numbers, in the rows that cite in no surer way."""
    prose = [
        at for at in range(len(columns.names)) if at not in (*columns.rated, columns.references)
    ]
    if columns.references is not None and any(cells[columns.references].text for cells in rows):
        return
    unmarked_rows = [
        cells
        for cells in rows
        if not any(marks[cell.text].numbers or marks[cell.text].field_keys for cell in cells)
    ]
    wordings = {cells[columns.wording].text for cells in unmarked_rows}
    is_fused = any(inferred_marks(marks[text].wording, decimals=False).numbers for text in wordings)
    decimals = is_fused and len(unmarked_rows) > len(rows) / 2
    for text in {cells[at].text for cells in unmarked_rows for at in prose}:
        marks[text] = inferred_marks(marks[text].wording, decimals=decimals and text in wordings)


def _row(cells: list[Cell], columns: Columns, marks: dict[str, CitationMarks]) -> Recommendation:
    """Read one row's cells as a recommendation."""

    def words(at: int | None) -> str:
        return "" if at is None else marks[cells[at].text].wording

    grade = grade_in(words(columns.grade))
    row = Recommendation(words(columns.wording), grade, words(columns.question), {})
    row.wording = re.sub(r"^(?:[0-9]{1,3}[.)]) (?=[A-Z])", "", row.wording)
    row.marks = [marks[cell.text] for cell in cells]
    row.page = next(filter(None, (cell.page for cell in cells)), None)
    row.is_unsure = cells[columns.wording].is_unsure
    row.strength, row.level = class_and_level(words(columns.level))
    if row.strength:
        row.extra["Class"] = row.strength
    row.strength = class_in(words(columns.strength)) or row.strength
    if not grade and words(columns.grade).lower() not in NO_VALUE:
        row.odd_rating = (
            f"{quoted(words(columns.grade))} is not A, B or C, so the row claims no grade."
        )
    elif columns.level is not None and not row.level and not grade:
        cell = words(columns.level)
        row.odd_rating = f"{quoted(cell)} is not a level." if cell else "the row has no level."
    for at, name in enumerate(columns.names):
        if at == columns.references:
            _cite_column(row, cells[at].text, words(at))
        elif (
            at not in (columns.wording, columns.question)
            and words(at)
            and not (at == columns.grade and grade)
        ):
            row.extra[name or f"column {at + 1}"] = words(at)
    return row


def _cite_column(row: Recommendation, text: str, words: str) -> None:
    """Add what a row's cell of references cites."""
    if words.lower() in NO_VALUE:
        return
    without_remarks = re.sub(r"\([^()0-9]*\)", " ", words)
    if numbers := numbers_in(without_remarks) or numbers_in(strip_markup(text)):
        row.marks.append(CitationMarks("", numbers))
    elif not FIELD_MARKER.search(text) and not explicit_marks(text).numbers:
        named = inferred_marks(f"({words.strip('()')})", decimals=False)
        if named.cites:
            row.marks.append(named)
        else:
            row.identifiers.append(words)


def _extend(row: Recommendation, rest: Recommendation) -> None:
    """Add a continuation row's citations and other cells to the row above."""
    row.marks += [one for one in rest.marks if one.cites]
    row.identifiers += rest.identifiers
    for name, text in rest.extra.items():
        if (
            text not in row.extra.get(name, "")
            and len(row.extra.get(name, "")) < limits.MANUSCRIPT_CELL_CHARACTERS
        ):
            row.extra[name] = f"{row.extra.get(name, '')}; {text}".removeprefix("; ")


def _is_heading(row: Recommendation, cells: list[Cell], columns: Columns) -> bool:
    """Whether a row is a heading or the legend: it fills one cell and cites nothing."""
    filled = {cell.text for cell in cells if cell.text and not cell.continued}
    if len(filled) > 1:
        return False
    if LEGEND.match(row.wording):
        return True
    if row.cites and not columns.rated:
        return False
    is_advice = row.wording.endswith(".") or (
        row.cites and not row.wording.endswith(":") and columns.level is None
    )
    return cells[columns.wording].width > 1 or not is_advice
