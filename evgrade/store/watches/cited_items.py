"""Items' current wording and citations, for watches and suggestions."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from evgrade.domain.grading.items import Citation
from evgrade.store.database import numbers, run
from evgrade.store.grading.items import load_citations


class CitingItem(NamedTuple):
    """An item with its current wording, citations and job."""

    item_id: int
    name: str
    revision: int
    job_id: int | None  # that gave its current grade
    input_version: int | None
    question: str | None
    recommendation: str | None
    pmids: Sequence[int]  # of those cited by DOI too
    excluded: Sequence[int]  # from this item, by a person
    citations: Sequence[Citation]


def load(connection: Connection, item_ids: Iterable[int]) -> list[CitingItem]:
    rows = run(
        connection,
        """SELECT i.id, i.name, i.revision, s.job_id, s.input_version, i.question, i.recommendation,
            cited_pmids(r.pmids, r.dois), excluded_pmids(i.id, 'infinity'), r.citations
        FROM items i LEFT JOIN item_states s ON s.item_id = i.id
        JOIN item_revisions r ON (r.item_id, r.revision) = (i.id, i.revision)
        WHERE i.id = ANY(CAST(:ids AS bigint[])) ORDER BY i.id""",
        ids=numbers(item_ids),
    )
    return [CitingItem(*row)._replace(citations=load_citations(row[-1])) for row in rows]
