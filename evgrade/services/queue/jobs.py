"""Running, watching, cancelling and retrying jobs."""

import math
import time
from typing import Any

from evgrade.domain.errors import EvgradeError
from evgrade.progress import SILENT, Progress
from evgrade.services.queue.foreground import Foreground
from evgrade.services.queue.leases import MAX_ATTEMPTS, MAX_FETCH_FAILURES, grading_queue
from evgrade.services.workspace import Workspace
from evgrade.store import chunks, jobs
from evgrade.store.database import CONNECTION_ERRORS, Lock, try_lock
from evgrade.store.tables import Job, Model
from evgrade.wording import counted

_POLL_SECONDS = 0.25
_EXPLAIN_AFTER_SECONDS = 15
_DATABASE_PATIENCE_SECONDS = 120


def run_here(
    workspace: Workspace, job_id: int, progress: Progress = SILENT, *, again: bool = False
) -> None:
    """Do a foreground job's open work in this process."""
    with try_lock(workspace.engine, Lock.FOREGROUND_JOB, job_id) as ours:
        if not ours:
            raise EvgradeError(f"Job {job_id} is still running in another process.")
        if again:
            _reopen(workspace, job_id)
        try:
            Foreground(workspace, summary(workspace, job_id), progress).run()
        except (KeyboardInterrupt, *CONNECTION_ERRORS):
            progress.note(
                f"Job {job_id} was interrupted. `evgrade jobs retry {job_id}` resumes it."
            )
            raise


def announce(workspace: Workspace, progress: Progress = SILENT) -> None:
    """Tell the workers about new work. If that fails, their next sweep finds it."""
    from evgrade.services.queue.broker import BrokerUnavailable, make_app, wake_workers

    try:
        with make_app(workspace.settings) as app:
            wake_workers(workspace, app)
    except BrokerUnavailable as error:
        hint = "" if workspace.settings.broker_url else " Run `evgrade serve` to start them here."
        progress.note(f"{error} The job is kept, and runs when Redis and a worker are there.{hint}")
    except EvgradeError as error:
        progress.note(f"{error} The job is kept, and runs when a worker finds it.")


def retry(workspace: Workspace, job_id: int, progress: Progress = SILENT) -> bool:
    """Do again what failed or never ran, as the job first ran. Gives whether that was here."""
    summary(workspace, job_id)
    with workspace.transaction() as session:
        foreground = session.get_one(Job, job_id).foreground
    if foreground:
        run_here(workspace, job_id, progress, again=True)
    else:
        _reopen(workspace, job_id)
        announce(workspace, progress)
    return foreground


def cancel(workspace: Workspace, job_id: int) -> None:
    with workspace.engine.begin() as connection:
        jobs.summary(connection, job_id)
        jobs.cancel(connection, job_id)


def summary(workspace: Workspace, job_id: int) -> dict[str, Any]:
    with workspace.engine.begin() as connection:
        return jobs.summary(connection, job_id)


def list_jobs(workspace: Workspace) -> list[dict[str, Any]]:
    with workspace.engine.begin() as connection:
        return jobs.summaries(connection)


def wait(
    workspace: Workspace, job_id: int, progress: Progress = SILENT, timeout: float = math.inf
) -> dict[str, Any]:
    """The job's summary once it has stopped. A restart of PostgreSQL is sat out."""
    started = moved = answered = time.monotonic()
    pending = None
    told: set[str] = set()
    while True:
        now = time.monotonic()
        try:
            job = summary(workspace, job_id)
            answered = now
            progress.step("Grading", job["total"] - job["pending"], job["total"])
            if job["status"] not in ("queued", "running"):
                return job
            if job["pending"] != pending:
                pending, moved = job["pending"], now
            elif now - moved > _EXPLAIN_AFTER_SECONDS:
                for line in set(explain(workspace, job_id, routine=False)) - told:
                    progress.note(line)
                    told.add(line)
                moved = now
        except CONNECTION_ERRORS:
            if now - answered > _DATABASE_PATIENCE_SECONDS:
                raise
        if now - started >= timeout:
            raise EvgradeError(
                f"Job {job_id} has not ended. `evgrade jobs show {job_id}` says why."
            )
        time.sleep(_POLL_SECONDS)


def explain(workspace: Workspace, job_id: int, *, routine: bool = True) -> list[str]:
    """What the job is waiting for, and what went wrong. `routine` adds what is going well."""
    with workspace.transaction() as session:
        connection = session.connection()
        status = jobs.summary(connection, job_id)["status"]
        job = session.get_one(Job, job_id)
        open_work = chunks.outline(connection, job_id) if status in ("queued", "running") else []
        errors = jobs.commonest_errors(connection, job_id)
    lines = []
    for queue, waiting, running, expired, attempts, error, served in open_work:
        if routine:
            lines.append(f"Queue {queue}: {counted(waiting, 'chunk')} waiting, {running} running.")
        if not served and not job.foreground:
            lines.append(
                f"No worker is serving the queue {queue}. Check that Redis is up, and start one "
                "with `evgrade worker` or `evgrade serve`."
                + (" It needs the extra `transformer`." if queue == "torch" else "")
            )
        if expired:
            lines.append(f"The next sweep sends {counted(expired, 'chunk')} of lost workers again.")
        if error:
            left = max(MAX_ATTEMPTS - attempts, 0)
            lines.append(f"A step failed, with {left} retries left for an item: {error}")
    if open_work and job.fetch_error:
        left = MAX_FETCH_FAILURES - job.fetch_failures
        lines.append(f"Entrez is failing, with {left} retries left: {job.fetch_error}")
    lines += [f"{count:,} failed: {error}" for error, count in errors]
    if status in ("failed", "cancelled", "interrupted"):
        lines.append(f"`evgrade jobs retry {job_id}` does what is left.")
    return lines


def _reopen(workspace: Workspace, job_id: int) -> None:
    with workspace.transaction() as session:
        queue = grading_queue(session.get_one(Model, session.get_one(Job, job_id).model_id))
        jobs.reopen(session.connection(), job_id)
        jobs.cut_into_chunks(session.connection(), job_id, queue, workspace.settings.chunk_size)
