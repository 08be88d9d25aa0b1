"""Records that Entrez was asked for and did not give."""

from collections.abc import Collection, Iterable
from datetime import datetime

from sqlalchemy import Connection

from evgrade.store.database import numbers, run

_THESE = "pmid = ANY(CAST(:pmids AS int[]))"
_STANDS = "state IN ('present', 'retracted')"
# Long enough for the job that asked to grade its other items.
_UNREADABLE_LASTS = "interval '10 minutes'"


def now(connection: Connection) -> datetime:
    """By the server's clock, which stamps the misses."""
    return run(connection, "SELECT now()").scalar_one()


def mark_absent(connection: Connection, pmids: Iterable[int]) -> None:
    """Those of these whose record is not stored as standing. They have nothing to lose."""
    run(
        connection,
        f"""UPDATE publications SET checked_at = now(), unanswered_at = NULL,
            state = CASE state WHEN 'wanted' THEN 'absent' ELSE state END
        WHERE {_THESE} AND NOT {_STANDS}""",
        pmids=numbers(pmids),
    )


def mark_unanswered(connection: Connection, pmids: Iterable[int]) -> None:
    """Nothing was learnt of these. Stored ones stay due, behind the others."""
    sql = f"UPDATE publications SET unanswered_at = now() WHERE {_THESE}"
    run(connection, sql, pmids=numbers(pmids))


def count_miss(connection: Connection, pmids: Iterable[int], since: datetime, limit: int) -> int:
    """Gives how many have reached the `limit` and are deleted. One miss counts `since` then."""
    missed = run(
        connection,
        f"""UPDATE publications SET misses = misses + 1
        WHERE {_THESE} AND {_STANDS} AND (unanswered_at >= :since) IS NOT TRUE
        RETURNING pmid, misses""",
        pmids=numbers(pmids),
        since=since,
    )
    return run(
        connection,
        f"""UPDATE publications SET state = 'deleted', unlisted = true, checked_at = now(),
            withdrawn_at = coalesce(withdrawn_at, now())
        WHERE {_THESE}""",
        pmids=numbers(pmid for pmid, misses in missed.all() if misses >= limit),
    ).rowcount


def standing(connection: Connection, pmids: Iterable[int]) -> dict[int, bool]:
    """Those that are stored and not deleted, and whether each went unanswered last time."""
    sql = f"SELECT pmid, unanswered_at IS NOT NULL FROM publications WHERE {_THESE} AND {_STANDS}"
    return {row[0]: row[1] for row in run(connection, sql, pmids=numbers(pmids))}


def witnesses(connection: Connection, besides: Iterable[int], limit: int) -> list[int]:
    """Stored records that a sound reply would hold."""
    sql = f"""SELECT pmid FROM publications WHERE {_STANDS} AND unanswered_at IS NULL
        AND NOT {_THESE} ORDER BY pmid LIMIT :limit"""
    return list(run(connection, sql, pmids=numbers(besides), limit=limit).scalars())


def unreadable(connection: Connection, pmids: Collection[int]) -> set[int]:
    """Those that are not stored because Entrez has just sent them malformed."""
    if not pmids:
        return set()
    sql = f"""SELECT pmid FROM publications WHERE {_THESE} AND state IN ('wanted', 'absent')
        AND unanswered_at > now() - {_UNREADABLE_LASTS}"""
    return set(run(connection, sql, pmids=numbers(pmids)).scalars())


def forget_unreadable(connection: Connection, job_id: int) -> None:
    """So that they are asked for again when the job's failures are retried."""
    run(
        connection,
        """UPDATE publications SET unanswered_at = NULL
        WHERE state IN ('wanted', 'absent') AND pmid IN (
            SELECT cited.pmid FROM failures, json_to_recordset(publications) AS cited(pmid int)
            WHERE job_id = :job)""",
        job=job_id,
    )
