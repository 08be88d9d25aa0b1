"""A file as a table, and a table's rows as entries."""

from collections.abc import Iterator
from itertools import chain, islice, starmap

from evgrade.domain.errors import InputError
from evgrade.inputs.columns import NO_VALUE, ColumnLayout, evidence_header_score, rating_of
from evgrade.inputs.entry import Entry, Purpose
from evgrade.inputs.formats import json_lines
from evgrade.inputs.formats.base import Content, Format, refuse_other_binaries
from evgrade.inputs.formats.lines import headerless_entries
from evgrade.inputs.problems import Problems
from evgrade.inputs.tables.delimited import delimited_table, find_header
from evgrade.inputs.tables.exports import exported_entry
from evgrade.inputs.tables.table import HeaderScore, Table

_RATINGS_SAMPLED = 1_000  # rows that decide whether the ratings are on the SORT scale


def table_or_lines(content: Content, score: HeaderScore) -> Table | Iterator[str]:
    """Read a file as a table if `score` accepts a header in it, and otherwise as lines."""
    refuse_other_binaries(content)
    if _is_zip(content):
        from evgrade.inputs.tables.workbook import workbook_table  # its library is slow to import

        return workbook_table(content.data, score, content.problems)
    if not json_lines.FORMAT.recognises(content) and (header := find_header(content.head, score)):
        return delimited_table(content.lines(), header, content.problems)
    return content.lines()


def _is_zip(content: Content) -> bool:
    return content.starts_with(b"PK\x03\x04")


def _has_header(content: Content) -> bool:
    return find_header(content.head, evidence_header_score) is not None


def _entries(content: Content, purpose: Purpose) -> Iterator[Entry]:
    found = table_or_lines(content, evidence_header_score)
    if isinstance(found, Table):
        return _rows_as_entries(found, purpose, content.problems)
    return headerless_entries(found, purpose, content.problems)


def _rows_as_entries(table: Table, purpose: Purpose, problems: Problems) -> Iterator[Entry]:
    """Yield an entry for each filled row of a table."""
    try:
        layout = ColumnLayout(table.header, purpose, problems)
    except InputError as error:
        raise problems.fatal(table.line, str(error), error.remedy) from error
    rows = table.filled_rows(problems, runs_on=layout.runs_on)
    if layout.rating >= 0:
        sample = list(islice(rows, _RATINGS_SAMPLED))
        ratings = (cells[layout.rating] for _, cells in sample)
        if not all(rating_of(cell) or cell.lower() in NO_VALUE for cell in ratings):
            layout.rating = -1
        rows = chain(sample, rows)
    if not layout.is_export:
        yield from starmap(layout.entry, rows)
        return
    for number, (line, cells) in enumerate(rows, 1):
        yield exported_entry(
            layout.entry(line, cells), layout.names, cells, number, purpose, problems
        )


WORKBOOK = Format("Excel workbook", _is_zip, _entries)
DELIMITED = Format("table", _has_header, _entries)
