"""Running, watching, cancelling and retrying jobs."""

import math
import time

from sqlalchemy import Connection

from evgrade.domain.advice import Notice, Remedy
from evgrade.domain.errors import EvgradeError
from evgrade.domain.jobs import Job
from evgrade.progress import SILENT, Progress
from evgrade.services.faults import SystemFault
from evgrade.services.queue.explaining import explain
from evgrade.services.queue.foreground import Foreground
from evgrade.services.workspace import Workspace
from evgrade.store.database import CONNECTION_ERRORS, Lock, try_lock
from evgrade.store.faults import diagnose
from evgrade.store.models import library
from evgrade.store.queue import jobs
from evgrade.store.records import misses

_POLL_SECONDS = 0.25
_EXPLAIN_AFTER_SECONDS = 15
_DATABASE_PATIENCE_SECONDS = 120


def get(connection: Connection, job_id: int) -> Job:
    return jobs.get(connection, job_id)


def list_jobs(connection: Connection) -> list[Job]:
    return jobs.newest_first(connection)


def cancel(connection: Connection, job_id: int) -> Job:
    jobs.cancel(connection, job_id)
    return jobs.get(connection, job_id)


def run_here(
    workspace: Workspace, job_id: int, progress: Progress = SILENT, *, again: bool = False
) -> Job:
    """Do a foreground job's open work in this process. Gives the job as it then is."""
    with try_lock(workspace.engine, Lock.FOREGROUND_JOB, job_id) as ours:
        if not ours:
            raise EvgradeError(f"Job {job_id} is still running in another process.")
        if again:
            _reopen(workspace, job_id)
        try:
            Foreground(workspace, _now(workspace, job_id), progress).run()
        except (KeyboardInterrupt, SystemFault, *CONNECTION_ERRORS):
            progress.advise(Notice(f"Job {job_id} was interrupted.", Remedy.RETRY_JOB, job_id))
            raise
    return _now(workspace, job_id)


def announce(workspace: Workspace, progress: Progress = SILENT) -> None:
    """Tell the workers about new work. If that fails, their next sweep finds it."""
    from evgrade.services.queue.broker import BrokerUnavailable, make_app, wake_workers

    try:
        with make_app(workspace.settings) as app:
            wake_workers(workspace, app)
    except BrokerUnavailable as error:
        kept = f"{error} The job is kept, and runs when Redis and a worker are there."
        remedy = None if workspace.settings.broker_url else Remedy.START_SERVICE
        progress.advise(Notice(kept, remedy))
    except EvgradeError as error:
        progress.note(f"{error} The job is kept, and runs when a worker finds it.")


def retry(workspace: Workspace, job_id: int, progress: Progress = SILENT) -> Job:
    """Do again what failed or never ran, as the job first ran: here, or on the workers."""
    if _now(workspace, job_id).foreground:
        return run_here(workspace, job_id, progress, again=True)
    _reopen(workspace, job_id)
    announce(workspace, progress)
    return _now(workspace, job_id)


def wait(
    workspace: Workspace, job_id: int, progress: Progress = SILENT, timeout: float = math.inf
) -> Job:
    """The job once it has stopped. A restart of PostgreSQL is sat out."""
    started = moved = answered = time.monotonic()
    pending = None
    told: set[Notice] = set()
    while True:
        now = time.monotonic()
        try:
            job = _now(workspace, job_id)
            answered = now
            progress.step("Grading", job.total - job.pending, job.total)
            if not job.status.is_open:
                return job
            if job.pending != pending:
                pending, moved = job.pending, now
            elif now - moved > _EXPLAIN_AFTER_SECONDS:
                with workspace.transaction() as connection:
                    notices = set(explain(connection, job, routine=False))
                for notice in notices - told:
                    progress.advise(notice)
                told |= notices
                moved = now
        except CONNECTION_ERRORS as error:
            if not diagnose(error).passing or now - answered > _DATABASE_PATIENCE_SECONDS:
                raise
        if now - started >= timeout:
            raise EvgradeError(
                f"Job {job_id} has not ended.", remedy=Remedy.EXPLAIN_JOB, subject=job_id
            )
        time.sleep(_POLL_SECONDS)


def _now(workspace: Workspace, job_id: int) -> Job:
    with workspace.transaction() as connection:
        return jobs.get(connection, job_id)


def _reopen(workspace: Workspace, job_id: int) -> None:
    with workspace.transaction() as connection:
        queue = library.get(connection, jobs.get(connection, job_id).model_id).queue
        misses.forget_unreadable(connection, job_id)
        jobs.reopen(connection, job_id)
        jobs.cut_into_chunks(connection, job_id, queue, workspace.settings.chunk_size)
