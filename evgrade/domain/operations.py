"""How the service is running: its workers, its queues and its nights."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import NamedTuple


class Worker(NamedTuple):
    name: str
    queues: Sequence[str]
    seen_at: datetime
    alive: bool
    chunks: int  # that it is working on


class QueueLoad(NamedTuple):
    """In chunks, of the jobs that are left to the workers."""

    queue: str
    waiting: int
    running: int
    job_ids: Sequence[int]


class Night(NamedTuple):
    night: date
    status: str  # running, done or failed
    attempts: int
    summary: str | None
    started_at: datetime
    finished_at: datetime | None


class Overview(NamedTuple):
    workers: Sequence[Worker]
    queues: Sequence[QueueLoad]
    nights: Sequence[Night]  # the latest first
    missed_night: date | None  # the latest that has come, if no run has begun for it

    def is_served(self, queue: str) -> bool:
        return any(worker.alive and queue in worker.queues for worker in self.workers)
