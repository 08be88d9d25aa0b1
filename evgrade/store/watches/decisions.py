"""People's acceptances and dismissals of studies."""

from sqlalchemy import Connection

from evgrade.domain.watches import SeenStudy, StudyDecision
from evgrade.store.database import run


def latest(connection: Connection, item_id: int) -> dict[int, StudyDecision]:
    """By PMID."""
    rows = run(
        connection,
        """SELECT pmid, id, accepted, decided_by, why, decided_at FROM study_decisions
        WHERE item_id = :item ORDER BY id""",
        item=item_id,
    )
    return {pmid: StudyDecision(*decision) for pmid, *decision in rows}


def append(
    connection: Connection,
    item_id: int,
    pmid: int,
    seen: SeenStudy,
    *,
    revision: int,
    by: str,
    why: str | None,
    job_id: int | None,
) -> None:
    """An acceptance has the job that regrades the item. The caller has locked the item."""
    run(
        connection,
        """INSERT INTO study_decisions
            (item_id, pmid, accepted, decided_by, why, revision, seen, job_id)
        VALUES (:item, :pmid, :accepted, :by, :why, :revision, :seen, :job)""",
        item=item_id,
        pmid=pmid,
        accepted=job_id is not None,
        by=by,
        why=why,
        revision=revision,
        seen=seen.token,
        job=job_id,
    )


def missing_from_job(connection: Connection, job_id: int) -> list[tuple[str, int, str]]:
    """The accepted studies that a job's items lack: the item's name, the PMID and who accepted."""
    rows = run(
        connection,
        """SELECT name, pmid, decided_by FROM current_news
        WHERE status = 'missing' AND item_id IN (SELECT item_id FROM study_decisions)
            AND item_id IN (SELECT item_id FROM job_items WHERE job_id = :job) ORDER BY 1, 2""",
        job=job_id,
    )
    return [(row[0], row[1], row[2]) for row in rows]
