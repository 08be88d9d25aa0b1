"""People's acceptances and dismissals of studies."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import Connection

from evgrade.domain.review.decisions import DecideStudy
from evgrade.domain.review.history import StudyDecision
from evgrade.store.database import numbers, run


def from_row(row: Any) -> StudyDecision:
    return StudyDecision(
        id=row.id,
        by=row.decided_by,
        why=row.why,
        created_at=row.decided_at,
        undone_at=row.undone_at,
        pmid=row.pmid,
        accepted=row.accepted,
        revision=row.revision,
    )


def append(connection: Connection, decision: DecideStudy, revision: int) -> None:
    """Store a decision about a study. The caller has locked the item."""
    run(
        connection,
        """INSERT INTO study_decisions (item_id, pmid, accepted, decided_by, why, revision, seen)
        VALUES (:item, :pmid, :accepted, :by, :why, :revision, :seen)""",
        item=decision.item_id,
        pmid=decision.pmid,
        accepted=decision.accept,
        by=decision.by.name,
        why=decision.why,
        revision=revision,
        seen=f"{decision.seen.token}.{decision.content_id}.{decision.previous_id}",
    )
    refresh_alerts(connection, [decision.item_id])


def set_job(connection: Connection, item_id: int, job_id: int) -> None:
    """Name the job that regrades the item after its latest acceptance."""
    sql = """UPDATE study_decisions SET job_id = :job
        WHERE id = (SELECT max(id) FROM study_decisions WHERE item_id = :item)"""
    run(connection, sql, item=item_id, job=job_id)


def mark_undone(connection: Connection, item_id: int, decision: StudyDecision) -> None:
    sql = "UPDATE study_decisions SET undone_at = clock_timestamp() WHERE id = :id"
    run(connection, sql, id=decision.id)
    refresh_alerts(connection, [item_id])


def refresh_alerts(connection: Connection, item_ids: Iterable[int]) -> None:
    run(connection, "SELECT refresh_news_alerts(CAST(:ids AS bigint[]))", ids=numbers(item_ids))


def missing_from_job(connection: Connection, job_id: int) -> list[tuple[str, int, str]]:
    """List the accepted studies that a job's items lack: item's name, PMID and who accepted."""
    rows = run(
        connection,
        """SELECT name, pmid, decided_by FROM current_news
        WHERE status = 'missing' AND item_id IN (SELECT item_id FROM study_decisions)
            AND item_id IN (SELECT item_id FROM job_items WHERE job_id = :job) ORDER BY 1, 2""",
        job=job_id,
    )
    return [(row[0], row[1], row[2]) for row in rows]
