"""Finding the tables of recommendations among a manuscript's others, and reading their rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from typing import NamedTuple

from evgrade.domain.errors import InputError
from evgrade.inputs import limits
from evgrade.inputs.columns import NO_VALUE
from evgrade.inputs.manuscripts.citation_marks import (
    CitationMarks,
    explicit_marks,
    inferred_marks,
    numbers_in,
)
from evgrade.inputs.manuscripts.document import FIELD_MARKER, Cell, Grid, strip_markup
from evgrade.inputs.manuscripts.headers import Columns, columns_of, grade_in
from evgrade.inputs.manuscripts.table_layout import align_rows

_HEADER_SEARCH_ROWS = 8
_MIN_LEADING_WORDS = 4  # "Treatment:" is only a heading
_LONGEST_LEAD = 500
LEGEND = re.compile(
    r"\W{0,3}(?:(?:(?:SORT|Note|Key)\W{1,3})?A\s?[=:—–-]\s?(?:consistent|good|recommendation based)"
    r"|(?:Notes?|Abbreviations?):|[A-Z]{2,6}s? = )",
    re.IGNORECASE,
)


@dataclass
class Recommendation:
    """One row of a table of recommendations."""

    wording: str
    grade: str  # A, B or C; or else nothing, and the cell is in `extra`
    question: str
    extra: dict[str, str]
    marks: list[CitationMarks] = field(default_factory=list)
    identifiers: list[str] = field(default_factory=list)  # references that are not numbers

    @property
    def cites(self) -> bool:
        return bool(self.identifiers) or any(one.cites for one in self.marks)


class RecommendationTable(NamedTuple):
    """A table's columns and rows, and its place among the document's lines."""

    columns: Columns
    rows: list[Recommendation]
    place: int


def recommendation_tables(grids: Sequence[Grid]) -> list[RecommendationTable]:
    """Read the tables with grades or references, or else any whose recommendations cite."""
    tables: list[RecommendationTable] = []
    before, count, size = None, 0, 0
    for grid in grids:
        columns, start = _header(grid)
        if columns is None and before and _continues(grid, before):
            columns = before
        before = columns
        if columns is None:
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
        tables.append(RecommendationTable(columns, _rows(rows, columns), grid.place))
    citing = [table for table in tables if any(row.cites for row in table.rows)]
    chosen = [
        table
        for table in tables
        if _is_graded(table)
        or (table.columns.references is not None and any(row.cites for row in table.rows))
    ]
    return chosen or citing


def _is_graded(table: RecommendationTable) -> bool:
    """Whether a table has SORT grades. One that lists others' scales and cites nothing has not."""
    if table.columns.grade is None or not any(row.grade for row in table.rows):
        return False
    name = table.columns.names[table.columns.grade]
    on_another_scale = any(row.extra.get(name, "").lower() not in NO_VALUE for row in table.rows)
    return not on_another_scale or any(row.cites for row in table.rows)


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
            and not any(grade_in(cell.text) for cell in below)
        ):
            # A header of two rows, such as "Evidence" above "Rating" and "References".
            pairs = list(zip_longest(cells, below, fillvalue=Cell()))
            lower = columns_of([low.text or high.text for high, low in pairs])
            both = columns_of(
                [high.text if low.continued else f"{high.text} {low.text}" for high, low in pairs]
            )
            named = (one for one in (lower, both) if one and one.grade is not None)
            return next(named, lower or columns), at + 2
        return columns, at + 1
    return None, 0


def _continues(grid: Grid, columns: Columns) -> bool:
    """Whether it is the rest of a table that was split, without a header of its own."""
    full = [cells for cells in grid.rows if sum(bool(cell.text) for cell in cells) > 1]
    return bool(full) and all(
        columns.grade is not None
        and len(cells) == len(columns.names)
        and grade_in(cells[columns.grade].text)
        and not grade_in(cells[columns.wording].text)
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
    rows = [cells for cells in rows if not columns_of([cell.text for cell in cells])]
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
        if is_rest and found and row.grade in ("", found[-1].grade):
            _extend(found[-1], row)
        elif is_rest and found and row.grade:
            row.wording = found[-1].wording
            found.append(row)
        elif row.wording and _is_heading(row, cells, columns):
            leads_in = row.wording.endswith(":") and len(row.wording.split()) >= _MIN_LEADING_WORDS
            lead = row if leads_in else None
        elif row.wording:
            if row.wording.endswith(".") and row.wording[0].isupper():
                lead = None
            elif lead:
                row.wording = f"{lead.wording[-_LONGEST_LEAD:]} {row.wording}"
                row.marks += [one for one in lead.marks if one.cites]
            found.append(row)
    return found


def _infer_marks(rows: list[list[Cell]], columns: Columns, marks: dict[str, CitationMarks]) -> None:
    """Read plain digits as reference numbers, in the rows that cite in no surer way."""
    prose = [
        at for at in range(len(columns.names)) if at not in (columns.grade, columns.references)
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
    row.wording = re.sub(r"^(?:[0-9]{1,3}[.)]|[•▪*]) (?=[A-Z])", "", row.wording)
    row.marks = [marks[cell.text] for cell in cells]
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
    if row.cites and columns.grade is None:
        return False
    is_advice = row.wording.endswith(".") or (row.cites and not row.wording.endswith(":"))
    return cells[columns.wording].width > 1 or not is_advice
