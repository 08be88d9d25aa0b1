"""A reference list in MEDLINE text is also a file of records."""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from evgrade.pubmed.publication import Publication
from evgrade.services.workspace import Workspace
from evgrade.store.records import publications

if TYPE_CHECKING:
    from evgrade.pubmed.readers.files import Record

_BATCH = 1000


def store_own_records(workspace: Workspace, records: Iterator["Record"]) -> None:
    """Only whole ones: a list cut down to PMIDs and titles must not displace PubMed's record."""
    whole = (
        record
        for record in records
        if isinstance(record, Publication) and record.title and record.publication_types
    )
    while batch := {record.pmid: record for record in islice(whole, _BATCH)}:
        with workspace.transaction() as connection:
            publications.save(connection, batch.values())
