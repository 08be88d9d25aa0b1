"""Running, watching, cancelling and retrying jobs."""

import math
import time

from sqlalchemy import Connection

from evgrade.domain.advice import Notice, Remedy
from evgrade.domain.errors import Conflict, EvgradeError
from evgrade.domain.jobs import REGRADED_AT_ONCE, Job
from evgrade.progress import SILENT, Progress
from evgrade.services.grading.regrading import Regrade, regrade_out_of_date
from evgrade.services.jobs.diagnostics import explain
from evgrade.services.workspace import Workspace
from evgrade.store.database import CONNECTION_ERRORS, Lock, try_lock
from evgrade.store.errors import diagnose
from evgrade.store.jobs import jobs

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


def notify_workers(workspace: Workspace, progress: Progress = SILENT) -> None:
    """Tell the workers about new work. If that fails, their next sweep finds it."""
    from evgrade.services.jobs.broker import BrokerUnavailable, make_app, wake_workers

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
    # Late, so that a command that only reads a job need not load the graders.
    from evgrade.services.grading.foreground import load_job, reopen_job, run_in_foreground

    if load_job(workspace, job_id).foreground:
        return run_in_foreground(workspace, job_id, progress, again=True)
    reopen_job(workspace, job_id)
    notify_workers(workspace, progress)
    return load_job(workspace, job_id)


def wait(
    workspace: Workspace, job_id: int, progress: Progress = SILENT, timeout: float = math.inf
) -> Job:
    """Wait until a job has stopped, and give it. A restart of PostgreSQL is sat out."""
    started = moved = answered = time.monotonic()
    pending = None
    told: set[Notice] = set()
    while True:
        now = time.monotonic()
        try:
            with workspace.transaction() as connection:
                job = jobs.get(connection, job_id)
            answered = now
            progress.step("Grading", job.total - job.pending, job.total)
            if job.claims and not job.pending:
                progress.step("Checking claims", job.claims - job.claims_pending, job.claims)
            if not job.status.is_open:
                return job
            if (job.pending, job.claims_pending) != pending:
                pending, moved = (job.pending, job.claims_pending), now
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


def retry_on_workers(workspace: Workspace, job_id: int, progress: Progress = SILENT) -> Job:
    """Queue what is left of a job, even of one that first ran in the foreground."""
    with try_lock(workspace.engine, Lock.FOREGROUND_JOB, job_id) as free:
        if not free:
            raise Conflict(f"Job {job_id} is still running in another process.")
        with workspace.transaction() as connection:
            jobs.leave_to_workers(connection, job_id)
    return retry(workspace, job_id, progress)


def regrade_or_queue(workspace: Workspace) -> Regrade:
    """Regrade what is out of date for a caller who is waiting: few items now, many on the queue."""
    regrade = regrade_out_of_date(workspace, at_once=REGRADED_AT_ONCE)
    if regrade.queued:
        notify_workers(workspace)
    return regrade
