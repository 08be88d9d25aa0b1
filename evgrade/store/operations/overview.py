"""Reading what the workers and the nightly run have noted."""

from sqlalchemy import Connection

from evgrade.domain.operations import Night, QueueLoad, Worker
from evgrade.store.database import run
from evgrade.store.jobs.chunks import SERVED_BY


def workers(connection: Connection) -> list[Worker]:
    """List the workers that have reported, the live ones first."""
    rows = run(
        connection,
        """SELECT name, queues, seen_at, seen_at > now() - interval '20 seconds' AS alive,
            (SELECT count(*) FROM chunks WHERE worker = name AND leased_until >= now())
        FROM workers ORDER BY alive DESC, name""",
    )
    return [Worker(*row) for row in rows]


def queues(connection: Connection) -> list[QueueLoad]:
    """Count each queue's waiting and running chunks."""
    rows = run(
        connection,
        f"""SELECT {SERVED_BY},
            count(*) FILTER (WHERE leased_until IS NULL OR leased_until < now()),
            count(*) FILTER (WHERE leased_until >= now()), array_agg(DISTINCT job_id)
        FROM chunks c JOIN jobs j ON j.id = job_id WHERE NOT foreground GROUP BY 1 ORDER BY 1""",
    )
    return [QueueLoad(*row) for row in rows]


def nights(connection: Connection, limit: int) -> list[Night]:
    """List the latest nightly runs, newest first."""
    sql = f"SELECT {', '.join(Night._fields)} FROM nightly_runs ORDER BY night DESC LIMIT :limit"
    return [Night(*row) for row in run(connection, sql, limit=limit)]
