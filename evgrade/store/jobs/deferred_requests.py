"""Storing, leasing and finishing deferred requests. An answer is kept in parts."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection

from evgrade.domain.deferred_requests import KEPT_MINUTES, Asked, DeferredRequest, Failure, Step
from evgrade.domain.errors import NotFound
from evgrade.domain.jobs import Queue
from evgrade.store.database import run

_IS_READY = "finished_at IS NULL AND coalesce(leased_until < now(), true)"
_IS_RUNNING = "finished_at IS NULL AND coalesce(leased_until >= now(), false)"
_IS_LEASED = "id = :id AND attempts = :attempt AND finished_at IS NULL"
_LEASE = "leased_until = clock_timestamp() + :seconds * interval '1 second'"


class RequestLease(NamedTuple):
    """A process's hold on a request. A later attempt ends it."""

    id: int
    attempt: int
    asked: Asked


def add(
    connection: Connection, collection_id: int | None, person_id: int, queue: Queue, asked: Asked
) -> int:
    """Store a request, and give its id, or that of the person's same one if it has not begun."""
    return run(
        connection,
        """WITH same AS (
            SELECT id FROM deferred_requests
            WHERE person_id = :person AND asked = CAST(:asked AS jsonb) AND attempts = 0 LIMIT 1
        ), added AS (
            INSERT INTO deferred_requests (collection_id, person_id, queue, asked)
            SELECT :collection, :person, :queue, CAST(:asked AS jsonb)
            WHERE NOT EXISTS (TABLE same) RETURNING id)
        TABLE same UNION ALL TABLE added""",
        collection=collection_id,
        person=person_id,
        queue=queue.value,
        asked=_json(asked),
    ).scalar_one()


def count_open(connection: Connection, person_id: int) -> int:
    sql = "SELECT count(*) FROM deferred_requests WHERE person_id = :id AND finished_at IS NULL"
    return run(connection, sql, id=person_id).scalar_one()


def get(connection: Connection, request_id: int, person_id: int) -> DeferredRequest:
    """Load one of a person's own requests."""
    row = run(
        connection,
        f"""SELECT id, asked, queue, {_IS_RUNNING} AS running, step, failure, finished_at,
            (SELECT count(*) FROM deferred_requests
             WHERE queue = r.queue AND id < r.id AND finished_at IS NULL) AS ahead,
            EXISTS (SELECT FROM workers WHERE r.queue = ANY(queues)
                    AND seen_at > now() - interval '20 seconds') AS served
        FROM deferred_requests r WHERE id = :id AND person_id = :person""",
        id=request_id,
        person=person_id,
    ).first()
    if row is None:
        raise NotFound(
            "This is gone: either its collection was deleted, or it has been ready for over "
            f"{KEPT_MINUTES} minutes and must be asked for again."
        )
    return msgspec.convert(row._asdict(), DeferredRequest)


def ready_by_queue(connection: Connection) -> dict[str, int]:
    sql = f"SELECT queue, count(*) FROM deferred_requests WHERE {_IS_READY} GROUP BY 1"
    return {row[0]: row[1] for row in run(connection, sql)}


def count_running(connection: Connection, worker: str, queue: Queue) -> int:
    sql = f"""SELECT count(*) FROM deferred_requests
        WHERE worker = :worker AND queue = :queue AND {_IS_RUNNING}"""
    return run(connection, sql, worker=worker, queue=queue.value).scalar_one()


def claim(connection: Connection, queue: Queue, worker: str, seconds: float) -> RequestLease | None:
    """Lease a queue's oldest request that nobody holds."""
    row = run(
        connection,
        f"""UPDATE deferred_requests
        SET attempts = attempts + 1, worker = :worker, step = NULL, {_LEASE}
        WHERE id = (SELECT id FROM deferred_requests WHERE queue = :queue AND {_IS_READY}
                    ORDER BY id LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
        RETURNING id, attempts, asked""",
        queue=queue.value,
        worker=worker,
        seconds=seconds,
    ).first()
    return msgspec.convert(tuple(row), RequestLease) if row else None


def extend(connection: Connection, lease: RequestLease, seconds: float) -> None:
    sql = f"UPDATE deferred_requests SET {_LEASE} WHERE {_IS_LEASED}"
    run(connection, sql, id=lease.id, attempt=lease.attempt, seconds=seconds)


def set_step(connection: Connection, lease: RequestLease, step: Step) -> None:
    sql = f"UPDATE deferred_requests SET step = CAST(:step AS jsonb) WHERE {_IS_LEASED}"
    run(connection, sql, id=lease.id, attempt=lease.attempt, step=_json(step))


def finish(
    connection: Connection,
    lease: RequestLease,
    parts: Iterable[bytes] = (),
    failure: Failure | None = None,
) -> None:
    """Store the answer or the failure, if the lease still holds."""
    sql = f"""UPDATE deferred_requests SET finished_at = now(), failure = CAST(:failure AS jsonb)
        WHERE {_IS_LEASED}"""
    stored = failure and _json(failure)
    if run(connection, sql, id=lease.id, attempt=lease.attempt, failure=stored).rowcount:
        sql = "INSERT INTO deferred_answers VALUES (:id, :part, :content)"
        for part, content in enumerate(parts):
            run(connection, sql, id=lease.id, part=part, content=content)


def part_sizes(connection: Connection, request_id: int) -> list[int]:
    sql = "SELECT length(content) FROM deferred_answers WHERE request_id = :id ORDER BY part"
    return list(run(connection, sql, id=request_id).scalars())


def load_part(connection: Connection, request_id: int, part: int) -> bytes:
    sql = "SELECT content FROM deferred_answers WHERE request_id = :id AND part = :part"
    if (content := run(connection, sql, id=request_id, part=part).scalar()) is None:
        raise NotFound("The answer was deleted meanwhile. Ask again.")
    return content


def delete_old(connection: Connection) -> None:
    sql = """DELETE FROM deferred_requests WHERE id IN (
        SELECT id FROM deferred_requests WHERE finished_at < now() - :minutes * interval '1 minute'
        FOR UPDATE SKIP LOCKED)"""
    run(connection, sql, minutes=KEPT_MINUTES)


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
