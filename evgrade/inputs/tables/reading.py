"""A file as a table, and a table's rows as entries."""

from collections.abc import Iterator

from evgrade.domain.errors import InputError
from evgrade.inputs.columns import Layout, evidence_header_score
from evgrade.inputs.entry import Entry, Purpose
from evgrade.inputs.formats import json_lines
from evgrade.inputs.formats.base import Content, Format
from evgrade.inputs.formats.lines import headerless_entries
from evgrade.inputs.formats.unreadable import refuse_other_binaries
from evgrade.inputs.problems import Problems
from evgrade.inputs.tables.delimited import delimited_table, find_header
from evgrade.inputs.tables.table import HeaderScore, Table


def table_or_lines(content: Content, score: HeaderScore) -> Table | Iterator[str]:
    """A table if the file has a header that `score` accepts, and otherwise its lines."""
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
    return headerless_entries(found, content.problems)


def _rows_as_entries(table: Table, purpose: Purpose, problems: Problems) -> Iterator[Entry]:
    try:
        layout = Layout(table.header, purpose)
    except InputError as error:
        raise problems.fatal(table.line, str(error)) from error
    for line, cells in table.filled_rows(problems, runs_on=layout.runs_on):
        yield layout.entry(line, cells)


WORKBOOK = Format("Excel workbook", _is_zip, _entries)
DELIMITED = Format("table", _has_header, _entries)
