"""The rows of a manuscript's earlier drafts."""

from collections.abc import Sequence

from sqlalchemy import Connection

from evgrade.domain.grading.items import EvidenceItem
from evgrade.domain.references import GoneRow
from evgrade.store.database import run
from evgrade.store.grading.items import load_citations


def earlier_rows(
    connection: Connection, collection_id: int, names: Sequence[str], most: int
) -> list[EvidenceItem]:
    """Load a collection's latest items that have a wording, and any with one of these names."""
    rows = run(
        connection,
        """SELECT name, citations, coalesce(recommendation, question) FROM items i
        JOIN item_revisions r ON (r.item_id, r.revision) = (i.id, i.revision)
        WHERE i.id IN (
            (SELECT id FROM items WHERE collection_id = :collection
                AND coalesce(recommendation, question) IS NOT NULL
             ORDER BY id DESC LIMIT :most)
            UNION SELECT id FROM items WHERE collection_id = :collection AND name = ANY(:names))
        ORDER BY i.id""",
        collection=collection_id,
        names=list(names),
        most=most,
    )
    return [
        EvidenceItem(name, tuple(load_citations(cited)), recommendation=wording)
        for name, cited, wording in rows
    ]


def note_gone_rows(connection: Connection, job_id: int) -> None:
    """Record the labelled items of the collection that this job's draft no longer has."""
    run(
        connection,
        """INSERT INTO gone_rows (job_id, name, recommendation, grade, labelled_by)
        SELECT jobs.id, i.name, i.recommendation, l.grade, l.labelled_by
        FROM jobs JOIN item_states s USING (collection_id)
        JOIN items i ON i.id = s.item_id JOIN labels l ON l.id = s.label_id
        WHERE jobs.id = :job AND l.grade IS NOT NULL AND i.recommendation IS NOT NULL
            AND i.id NOT IN (SELECT item_id FROM job_items WHERE job_id = :job)""",
        job=job_id,
    )


def gone_rows(connection: Connection, job_id: int) -> list[GoneRow]:
    """Load the labelled items that this job's draft dropped."""
    sql = """SELECT name, recommendation, grade, labelled_by FROM gone_rows
        WHERE job_id = :job ORDER BY name"""
    return [GoneRow(*row) for row in run(connection, sql, job=job_id)]
