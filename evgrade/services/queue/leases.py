"""Handing out chunks, and what becomes of one whose step failed or whose worker died."""

import logging

from sqlalchemy import Connection

from evgrade.domain.jobs import Queue
from evgrade.domain.results import CitationOutcome, CitationStatus
from evgrade.services.workspace import Workspace
from evgrade.store.database import driver
from evgrade.store.grading import predictions
from evgrade.store.grading.predictions import Failed
from evgrade.store.heartbeat import end_suspended
from evgrade.store.queue import chunks, jobs
from evgrade.store.queue.chunks import Lease

log = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
MAX_FETCH_FAILURES = 20
_SPLIT_INTO = 10


def claim(
    connection: Connection, queue: Queue, worker: str, fetch_slots: int, seconds: float
) -> Lease | None:
    """None if the queue has no ready chunk, or this worker has no slot left for fetching."""
    if queue is Queue.FETCH and chunks.count_fetching(connection, worker) >= fetch_slots:
        return None
    return chunks.claim_from_queue(connection, queue, worker, seconds)


def record_failure(connection: Connection, lease: Lease, error: str, *, isolate: bool) -> int:
    """Try again, or set the items aside and give their number.

    With `isolate`, a chunk of several items is split instead, until the culprit stands alone.
    """
    if isolate and lease.first < lease.last:
        chunks.split(connection, lease, _SPLIT_INTO, error)
    elif lease.attempts < MAX_ATTEMPTS:
        chunks.release(connection, lease, lease.queue, error)
    elif chunks.close(connection, lease):
        failed = [
            Failed(
                item,
                error,
                [CitationOutcome(c.text, c.pmid, CitationStatus.FAILED) for c in item.citations],
            )
            for item in jobs.open_items(connection, lease.job_id, lease.first, lease.last)
        ]
        predictions.save(connection, lease.job_id, [], failed)
        return len(failed)
    return 0


def sweep_expired(workspace: Workspace) -> None:
    with workspace.transaction() as connection:
        end_suspended(driver(connection))  # one of them may have a chunk's row locked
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
