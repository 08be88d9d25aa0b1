"""Telling a file's format from its content."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import IO

from evgrade.domain.errors import InputError
from evgrade.inputs import limits
from evgrade.inputs.columns import Entry, Layout, Purpose, evidence_header_score
from evgrade.inputs.json_lines import json_entries
from evgrade.inputs.lines import headerless_entries
from evgrade.inputs.problems import Problems
from evgrade.inputs.references import RECORD_START, reference_entries
from evgrade.inputs.source import starts_with, text_lines
from evgrade.inputs.tables import HeaderScore, Table, delimited_table

_HEAD_LINES = 200
_JSON = re.compile(r'\{\s*["}]|\[\s*(?:\{|\[\s*\[)')
_PREAMBLE = re.compile(r"\s*(?:```|//|#|$)")
_OTHER_FILES = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as plain xlsx or CSV",
    b"%PDF": "a PDF. List its references' PMIDs or DOIs in a text file or a table",
    b"{\\rtf": "rich text. Save it as plain text",
}
_OTHER_TEXTS = {
    r"<(?:\?xml|!DOCTYPE|html|Pubmed|Medline)": "XML or HTML, not an evidence file. "
    "PubMed records go to `evgrade import` or --records",
    r"@\w+\s*\{": "BibTeX. Export the references as RIS instead",
}


def read_entries(data: IO[bytes], purpose: Purpose, problems: Problems) -> Iterator[Entry]:
    content = table_or_lines(data, evidence_header_score, problems)
    if isinstance(content, Table):
        return _table_entries(content, purpose, problems)
    head = _head(content)
    lines = chain(head, content)
    if _is_json(head):
        return json_entries(lines, purpose, problems)
    if _is_tagged(head):
        return reference_entries(lines, problems)
    for pattern, what in _OTHER_TEXTS.items():
        if re.match(pattern, _opening(head), re.IGNORECASE):
            raise InputError(f"{problems.name} is {what}.")
    return headerless_entries(head, lines, problems)


def table_or_lines(
    data: IO[bytes], score: HeaderScore, problems: Problems
) -> Table | Iterator[str]:
    """A table if the file has a header that `score` accepts, and otherwise its lines."""
    for signature, what in _OTHER_FILES.items():
        if starts_with(data, signature):
            raise InputError(f"{problems.name} is {what}.")
    if starts_with(data, b"PK\x03\x04"):
        from evgrade.inputs.workbook import workbook_table  # its library is slow to import

        return workbook_table(data, score, problems)
    lines = text_lines(data, problems)
    head = _head(lines)
    if _is_json(head) or (_is_tagged(head) and not score(re.split("[,;\t]", head[0]))):
        return chain(head, lines)
    return delimited_table(head, lines, score, problems) or chain(head, lines)


def _head(lines: Iterator[str]) -> list[str]:
    head, size = [], 0
    for text in lines:
        head.append(text)
        size += len(text)
        if len(head) >= _HEAD_LINES or size > limits.MEGABYTE:
            break
    return head


def _opening(head: list[str]) -> str:
    return "".join(text for text in head if not _PREAMBLE.match(text)).lstrip()


def _is_json(head: list[str]) -> bool:
    return bool(_JSON.match(_opening(head)))


def _is_tagged(head: list[str]) -> bool:
    return any(map(RECORD_START.match, head))


def _table_entries(table: Table, purpose: Purpose, problems: Problems) -> Iterator[Entry]:
    try:
        layout = Layout(table.header, purpose)
    except InputError as error:
        raise problems.fatal(table.line, str(error)) from error
    for line, cells in table.filled_rows(problems, runs_on=layout.runs_on):
        yield layout.entry(line, cells)
