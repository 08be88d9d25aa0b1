"""Which of a job's items have a result."""

from sqlalchemy import Connection

from evgrade.store.database import run


def with_results(connection: Connection, job_id: int, first: int, limit: int) -> list[int]:
    ahead = "WHERE job_id = :job AND position >= :first ORDER BY position LIMIT :limit"
    rows = run(
        connection,
        f"""(SELECT position FROM predictions {ahead})
        UNION ALL (SELECT position FROM failures {ahead}) ORDER BY 1 LIMIT :limit""",
        job=job_id,
        first=first,
        limit=limit,
    )
    return list(rows.scalars())
