"""Thin tasks. Each is safe to lose and safe to repeat."""

import logging
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

from celery import Task
from structlog.contextvars import bound_contextvars

from evgrade.domain.errors import EvgradeError
from evgrade.domain.jobs import Queue
from evgrade.runtime.child_processes import EVGRADE
from evgrade.services.errors import translating_errors
from evgrade.services.findings.reader_check import run_queued_check
from evgrade.services.grading.runner import Runner
from evgrade.services.jobs import deferred_requests, leases, upload_search
from evgrade.services.jobs.broker import wake_workers
from evgrade.services.jobs.schedule import due_night
from evgrade.services.workspace import Workspace, connect

from .application import app, settings

log = logging.getLogger(__name__)
# In the environment, since a child that is spawned and not forked inherits nothing else.
FETCH_SLOTS = "_EVGRADE_FETCH_SLOTS"
_nightly_processes: list[subprocess.Popen[bytes]] = []


@cache
def _workspace() -> Workspace:
    """This process's workspace, made on first use, which is after the fork."""
    return connect(settings)


@lru_cache(maxsize=1)
def _runner(pinned: Workspace) -> Runner:
    """This process's runner. A restore brings a new one, with nothing cached."""
    return Runner(pinned)


@contextmanager
def until_next_sweep() -> Iterator[None]:
    """Log and swallow the error of a server that is away: the work waits in the database."""
    try:
        with translating_errors(settings.home):
            yield
    except EvgradeError as error:
        log.warning("%s", error)


def _step(task: Task, queue: Queue) -> dict[str, Any] | None:
    """Answer one of a queue's requests, do one chunk's step, and wake workers for what follows."""
    with bound_contextvars(task_id=task.request.id, queue=queue), until_next_sweep():
        runner = _runner(_workspace().pinned())
        worker, slots = task.request.hostname, int(os.environ[FETCH_SLOTS])
        if deferred_requests.answer_next(runner.workspace, queue, worker, slots):  # a person waits
            wake_workers(runner.workspace, app)
        with runner.workspace.transaction() as connection:
            lease = leases.claim(connection, queue, worker, slots, settings.lease_seconds)
        if lease is None:
            return None
        with bound_contextvars(job_id=lease.job_id, chunk=lease.first):
            finished = runner.step(lease)
            log.info("Step done", extra={"items": finished})
        wake_workers(runner.workspace, app)
        return {"job_id": lease.job_id, "chunk": lease.first, "items": finished}
    return None


@app.task(name="evgrade.fetch", bind=True)
def fetch(task: Task) -> dict[str, Any] | None:
    with bound_contextvars(task_id=task.request.id, queue=Queue.FETCH), until_next_sweep():
        if upload_search.step(workspace := _workspace().pinned()):  # first, as a person is waiting
            wake_workers(workspace, app)
    return _step(task, Queue.FETCH)


@app.task(name="evgrade.features", bind=True)
def features(task: Task) -> dict[str, Any] | None:
    return _step(task, Queue.FEATURES)


@app.task(name="evgrade.grade", bind=True)
def grade(task: Task) -> dict[str, Any] | None:
    return _step(task, Queue.GRADE)


@app.task(name="evgrade.claims", bind=True)
def check_claims(task: Task) -> dict[str, Any] | None:
    return _step(task, Queue.CLAIMS)


@app.task(name="evgrade.reader", bind=True)
def ask_language_model(task: Task) -> dict[str, Any] | None:
    with bound_contextvars(task_id=task.request.id, queue=Queue.READER), until_next_sweep():
        run_queued_check(_workspace().pinned())
    return _step(task, Queue.READER)


@app.task(name="evgrade.torch", bind=True)
def grade_with_torch(task: Task) -> dict[str, Any] | None:
    return _step(task, Queue.TORCH)


@app.task(name="evgrade.sweep")
def sweep() -> None:
    with until_next_sweep():
        leases.sweep(_workspace())
        wake_workers(_workspace(), app)


@app.task(name="evgrade.nightly")
def nightly() -> None:
    """Start the run in a process of its own, so that it takes no slot from grading."""
    _nightly_processes[:] = [each for each in _nightly_processes if each.poll() is None]
    with until_next_sweep(), _workspace().transaction() as connection:
        if not _nightly_processes and due_night(connection, settings):
            command = [*EVGRADE, "nightly", "--log-json"]
            _nightly_processes.append(subprocess.Popen(command, stdin=subprocess.DEVNULL))
