"""Records that Entrez was asked for and did not give."""

from collections.abc import Collection, Iterable
from datetime import datetime

from sqlalchemy import Connection

from evgrade.store.database import numbers, run

_THESE = "pmid = ANY(CAST(:pmids AS int[]))"
_STANDS = "state IN ('present', 'retracted')"
# Long enough for the job that asked to grade its other items.
_UNREADABLE_LASTS = "interval '10 minutes'"


def server_time(connection: Connection) -> datetime:
    """Read the database server's clock, which stamps the misses."""
    return run(connection, "SELECT now()").scalar_one()


def mark_absent(connection: Connection, pmids: Iterable[int]) -> None:
    """Note that PubMed lacks these PMIDs. Those with a stored, undeleted record are left alone."""
    run(
        connection,
        f"""UPDATE publications SET checked_at = now(), unanswered_at = NULL,
            state = CASE state WHEN 'wanted' THEN 'absent' ELSE state END
        WHERE {_THESE} AND NOT {_STANDS}""",
        pmids=numbers(pmids),
    )


def mark_unanswered(connection: Connection, pmids: Iterable[int]) -> None:
    """Note that Entrez did not give these records. Stored ones stay due, behind the others."""
    sql = f"UPDATE publications SET unanswered_at = now() WHERE {_THESE}"
    run(connection, sql, pmids=numbers(pmids))


def count_miss(connection: Connection, pmids: Iterable[int], since: datetime, limit: int) -> int:
    """Count a miss for each record, delete those that reach `limit`, and return their number.

    A record that was already missed after `since` is not counted again.
    """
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


def unanswered_last_time(connection: Connection, pmids: Iterable[int]) -> dict[int, bool]:
    """Say, for each stored and undeleted record among these, whether Entrez last left it out."""
    sql = f"SELECT pmid, unanswered_at IS NOT NULL FROM publications WHERE {_THESE} AND {_STANDS}"
    return {row[0]: row[1] for row in run(connection, sql, pmids=numbers(pmids))}


def control_pmids(connection: Connection, besides: Iterable[int], limit: int) -> list[int]:
    """Pick other stored PMIDs to ask for, whose absence would show a reply to be faulty."""
    sql = f"""SELECT pmid FROM publications WHERE {_STANDS} AND unanswered_at IS NULL
        AND NOT {_THESE} ORDER BY pmid LIMIT :limit"""
    return list(run(connection, sql, pmids=numbers(besides), limit=limit).scalars())


def unreadable(connection: Connection, pmids: Collection[int]) -> set[int]:
    """Pick the PMIDs that are not stored because Entrez has just sent them malformed."""
    if not pmids:
        return set()
    sql = f"""SELECT pmid FROM publications WHERE {_THESE} AND state IN ('wanted', 'absent')
        AND unanswered_at > now() - {_UNREADABLE_LASTS}"""
    return set(run(connection, sql, pmids=numbers(pmids)).scalars())


def forget_unreadable(connection: Connection, job_id: int) -> None:
    """Let a job's unreadable records be asked for again, for when its failures are retried."""
    run(
        connection,
        """UPDATE publications SET unanswered_at = NULL
        WHERE state IN ('wanted', 'absent') AND pmid IN (
            SELECT cited.pmid FROM failures, json_to_recordset(publications) AS cited(pmid int)
            WHERE job_id = :job)""",
        job=job_id,
    )
