"""A worker's chores: leasing chunks, taking up lost work, and showing that it is alive."""

import logging

from sqlalchemy import Connection

from evgrade.domain.jobs import Queue
from evgrade.services.grading.regrading import queue_lost_regrades
from evgrade.services.grading.runner import record_failure
from evgrade.services.workspace import Workspace
from evgrade.store.database import driver
from evgrade.store.heartbeat import end_suspended
from evgrade.store.jobs import chunks, deferred_requests
from evgrade.store.jobs.chunks import Lease

log = logging.getLogger(__name__)


def claim(
    connection: Connection, queue: Queue, worker: str, fetch_slots: int, seconds: float
) -> Lease | None:
    """Lease a chunk for a worker. None if none is ready, or it has no slot left for waiting."""
    waits = queue in (Queue.FETCH, Queue.READER)
    if waits and _count_waiting_on_others(connection, worker) >= fetch_slots:
        return None
    return chunks.claim_from_queue(connection, queue, worker, seconds)


def claim_request(
    connection: Connection, queue: Queue, worker: str, slots: int, seconds: float
) -> deferred_requests.RequestLease | None:
    """Lease a deferred request. None if none is ready, or its kind has all the worker's slots."""
    if queue not in deferred_requests.ready_by_queue(connection):
        return None
    busy = _count_waiting_on_others(connection, worker)  # its lock keeps both counts true
    if queue is not Queue.FETCH:
        busy = deferred_requests.count_running(connection, worker, queue)
    return deferred_requests.claim(connection, queue, worker, seconds) if busy < slots else None


def _count_waiting_on_others(connection: Connection, worker: str) -> int:
    of_jobs = chunks.count_waiting_on_others(connection, worker)
    return of_jobs + deferred_requests.count_running(connection, worker, Queue.FETCH)


def sweep(workspace: Workspace) -> None:
    """Take up lost work: regrades that no job is doing, and the chunks of dead workers."""
    with workspace.transaction() as connection:
        end_suspended(driver(connection))  # one of them may have a chunk's row locked
        deferred_requests.delete_old(connection)
    queue_lost_regrades(workspace)
    while True:
        with workspace.transaction() as connection:
            lease = chunks.claim_expired(connection, workspace.settings.lease_seconds)
            if lease is None:
                return
            log.warning("A lease expired", extra={"job_id": lease.job_id, "chunk": lease.first})
            error = "The worker died, or lost the database, while it worked on this item."
            record_failure(connection, lease, error, isolate=True)


def record_worker(connection: Connection, name: str, queues: list[str]) -> None:
    chunks.record_worker(connection, name, queues)
