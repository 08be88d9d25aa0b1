"""What stored items are about."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection

from evgrade.matching.similarity.subject import Subject
from evgrade.pubmed.publication import Publication
from evgrade.store.records import publications
from evgrade.store.watches import candidates
from evgrade.store.watches.cited_items import CitingItem


def subjects_of(connection: Connection, items: Sequence[CitingItem]) -> list[Subject]:
    """Load each item's subject: its wording and its usable cited records."""
    usable = candidates.among(connection, {pmid for item in items for pmid in item.pmids})
    loaded = publications.load_contents(connection, usable.values())
    records = {record.pmid: record for record in loaded.values()}
    return [
        Subject(
            [records[pmid] for pmid in sorted(records.keys() & item.pmids)],
            item.question,
            item.recommendation,
        )
        for item in items
    ]


def usable_records(connection: Connection, pmids: Iterable[int]) -> dict[int, Publication]:
    """Load, by PMID, those records that are stored and neither retracted nor deleted."""
    loaded = publications.load(connection, candidates.among(connection, pmids).values())
    return {record.pmid: record for record in loaded.values()}
