"""Leasing a job's chunks. Every change names the lease, so one who lost it changes nothing."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sqlalchemy import Connection

from evgrade.domain.jobs import Queue
from evgrade.store.database import run

_HELD = "job_id = :job AND first = :first AND lease = :lease"
_NO_LEASE = "lease = NULL, leased_until = NULL, worker = NULL"
# A step that waits for a language model is served by a queue of its own.
_ASKS_MODEL = "(j.reader_model IS NOT NULL AND c.queue IN ('features', 'claims'))"
SERVED_BY = f"CASE WHEN {_ASKS_MODEL} THEN 'reader' ELSE c.queue END"
_IS_READY = f"""c.lease IS NULL AND j.cancelled_at IS NULL
    AND (c.queue <> 'fetch' OR coalesce(j.fetch_after <= now(), true))
    AND (NOT {_ASKS_MODEL} OR coalesce(j.reader_after <= now(), true))"""
# A lease ends in the name of its process's sessions, which tells what its holder is doing.
_NEW_LEASE = """lease = gen_random_uuid() || current_setting('application_name'), worker = :worker,
    leased_until = clock_timestamp() + :seconds * interval '1 second'"""
_LEASE_COLUMNS = """c.job_id, c.first, c.last, c.queue, c.attempts, c.lease,
    j.model_id, j.offline, j.foreground, j.fetch_failures, j.fetch_error, j.reader,
    j.claims > j.claims_checked + j.claims_failed, j.scale, j.reader_model"""


@dataclass(frozen=True)
class Lease:
    """A process's exclusive, expiring claim on one chunk, with its job's settings."""

    job_id: int
    first: int
    last: int
    queue: Queue
    attempts: int
    token: str
    model_id: int
    offline: bool
    foreground: bool
    fetch_failures: int
    fetch_error: str | None
    reader: str
    claims_pending: bool  # in its job
    scale: str
    reader_model: str | None

    @property
    def key(self) -> dict[str, Any]:
        return {"job": self.job_id, "first": self.first, "lease": self.token}


class QueueStatus(NamedTuple):
    """The counts of a job's chunks on one queue."""

    queue: str
    waiting: int
    running: int
    expired: int
    attempts: int
    error: str | None
    served: bool  # a worker that takes this queue was seen of late


def claim_from_queue(
    connection: Connection, queue: Queue, worker: str, seconds: float
) -> Lease | None:
    """Lease a ready chunk of any queued job.

    The job that has got least far goes first, so a small one overtakes a huge one.
    """
    where = f"{SERVED_BY} = :queue AND NOT j.foreground"
    return _claim(connection, where, queue=queue, worker=worker, seconds=seconds)


def claim_from_job(
    connection: Connection, job_id: int, seconds: float, queue: Queue | None = None
) -> Lease | None:
    """Lease a ready chunk of one job, for the process that runs it in the foreground."""
    where = f"""c.job_id = :job AND coalesce(c.queue = :queue, c.queue <> 'claims')
        AND (j.foreground OR NOT {_ASKS_MODEL})"""
    return _claim(connection, where, job=job_id, queue=queue, worker="foreground", seconds=seconds)


def _claim(connection: Connection, where: str, **parameters: Any) -> Lease | None:
    # The attempt is counted now, because a process that dies cannot count it later.
    return _lease(connection, f"{where} AND {_IS_READY}", "c.attempts + 1", **parameters)


def claim_expired(connection: Connection, seconds: float) -> Lease | None:
    """Take over a chunk whose worker has let its lease run out."""
    where = "c.leased_until < now() AND NOT j.foreground"
    return _lease(connection, where, "c.attempts", worker="sweep", seconds=seconds)


def _lease(connection: Connection, where: str, attempts: str, **parameters: Any) -> Lease | None:
    row = run(
        connection,
        f"""WITH chosen AS MATERIALIZED (
            SELECT c.job_id, c.first FROM chunks c JOIN jobs j ON j.id = c.job_id WHERE {where}
            ORDER BY c.first, c.job_id LIMIT 1 FOR UPDATE OF c SKIP LOCKED)
        UPDATE chunks c SET {_NEW_LEASE}, attempts = {attempts} FROM chosen, jobs j
        WHERE (c.job_id, c.first) = (chosen.job_id, chosen.first) AND j.id = c.job_id
        RETURNING {_LEASE_COLUMNS}""",
        **parameters,
    ).first()
    return replace(Lease(*row), queue=Queue(row.queue)) if row else None


def extend(connection: Connection, lease: Lease, seconds: float) -> None:
    """Renew a lease for this many seconds."""
    run(
        connection,
        f"UPDATE chunks SET leased_until = now() + :seconds * interval '1 second' WHERE {_HELD}",
        seconds=seconds,
        **lease.key,
    )


def release(connection: Connection, lease: Lease, queue: Queue, error: str | None = None) -> bool:
    """Hand the chunk to a queue, and say whether the lease still held.

    Without an error, the attempt is given back.
    """
    released = run(
        connection,
        f"""UPDATE chunks SET {_NO_LEASE}, queue = :queue, attempts = :attempts,
            error = coalesce(:error, error) WHERE {_HELD}""",
        queue=queue,
        error=error,
        attempts=lease.attempts if error else lease.attempts - 1,
        **lease.key,
    )
    return bool(released.rowcount)


def close(connection: Connection, lease: Lease) -> bool:
    """Delete a finished chunk, and say whether the lease still held.

    Only then may this transaction write results.
    """
    return bool(run(connection, f"DELETE FROM chunks WHERE {_HELD}", **lease.key).rowcount)


def split(connection: Connection, lease: Lease, parts: int, error: str) -> None:
    """Replace a failing chunk with smaller ones, to find the item at fault."""
    if close(connection, lease):
        run(
            connection,
            """INSERT INTO chunks (job_id, first, last, queue, error)
            SELECT :job, first, least(first + :size - 1, :last), :queue, :error
            FROM generate_series(CAST(:first AS int), :last, :size) AS first""",
            job=lease.job_id,
            first=lease.first,
            last=lease.last,
            size=(lease.last - lease.first) // parts + 1,
            queue=lease.queue,
            error=error,
        )


def ready_by_queue(connection: Connection) -> dict[str, int]:
    """Count the chunks that wait for a worker on each queue."""
    rows = run(
        connection,
        f"""SELECT {SERVED_BY}, count(*) FROM chunks c JOIN jobs j ON j.id = c.job_id
        WHERE {_IS_READY} AND NOT j.foreground GROUP BY 1""",
    )
    return {row[0]: row[1] for row in rows}


def count_waiting_on_others(connection: Connection, worker: str) -> int:
    """Count the chunks for which a worker is asking NCBI or a language model.

    A lock keeps the count true until the transaction ends.
    """
    run(connection, "SELECT pg_advisory_xact_lock(hashtext(:worker))", worker=worker)
    sql = f"""SELECT count(*) FROM chunks c JOIN jobs j ON j.id = c.job_id
        WHERE worker = :worker AND {SERVED_BY} IN ('fetch', 'reader')"""
    return run(connection, sql, worker=worker).scalar_one()


def status_by_queue(connection: Connection, job_id: int) -> list[QueueStatus]:
    """Count a job's waiting, running and expired chunks on each queue."""
    rows = run(
        connection,
        f"""SELECT queue, count(*) FILTER (WHERE lease IS NULL) AS waiting,
                count(*) FILTER (WHERE leased_until >= now()) AS running,
                count(*) FILTER (WHERE leased_until < now()) AS expired,
                max(attempts) AS attempts, max(error) AS error,
                EXISTS (SELECT FROM workers WHERE queue = ANY(queues)
                        AND seen_at > now() - interval '20 seconds') AS served
            FROM (SELECT {SERVED_BY} AS queue, lease, leased_until, attempts, error
                  FROM chunks c JOIN jobs j ON j.id = c.job_id WHERE job_id = :job) own
            GROUP BY queue ORDER BY queue""",
        job=job_id,
    )
    return [QueueStatus(*row) for row in rows]


def lease_holders(connection: Connection, job_id: int) -> set[str]:
    """The names of the sessions of the processes that have this job's chunks."""
    sql = "SELECT substr(lease, 37) FROM chunks WHERE job_id = :job AND lease IS NOT NULL"
    return set(run(connection, sql, job=job_id).scalars())


def record_worker(connection: Connection, name: str, queues: list[str]) -> None:
    """Note that a worker is alive and serves these queues."""
    run(
        connection,
        """INSERT INTO workers (name, queues) VALUES (:name, :queues)
        ON CONFLICT (name) DO UPDATE SET queues = excluded.queues, seen_at = now()""",
        name=name,
        queues=queues,
    )
    run(connection, "DELETE FROM workers WHERE seen_at < now() - interval '1 day'")
