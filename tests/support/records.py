"""Storing, citing and reading records through the services, for tests of their rules."""

import tempfile
from pathlib import Path

from sqlalchemy import text

import evgrade
from evgrade.services.records.importing import import_records
from tests.support.invented.records import to_xml


def import_file(workspace, *records, deletions=()):
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(to_xml(records, deletions))
        return import_records(workspace, [Path(file.name)])


def grade_citing(*records):
    """The result of one item that cites these records."""
    [result] = evgrade.grade([{"id": "x", "pmids": [each.pmid for each in records]}], offline=True)
    return result


def store_and_grade(workspace, *records):
    import_file(workspace, *records)
    return grade_citing(*records)


def rows(workspace, query):
    with workspace.transaction() as connection:
        return [tuple(row) for row in connection.execute(text(query))]


def stored_title(workspace, pmid):
    joined = "publications p JOIN publication_revisions r ON r.id = p.revision_id"
    return rows(workspace, f"SELECT title FROM {joined} WHERE p.pmid = {pmid}")[0][0]
