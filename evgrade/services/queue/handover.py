"""Retrying a job for a caller who cannot wait for it."""

from evgrade.domain.errors import Conflict
from evgrade.domain.jobs import Job
from evgrade.progress import SILENT, Progress
from evgrade.services.queue import jobs
from evgrade.services.workspace import Workspace
from evgrade.store.database import Lock, try_lock
from evgrade.store.queue.handover import leave_to_workers


def retry_on_workers(workspace: Workspace, job_id: int, progress: Progress = SILENT) -> Job:
    """Also one that first ran in the process that made it."""
    with try_lock(workspace.engine, Lock.FOREGROUND_JOB, job_id) as free:
        if not free:
            raise Conflict(f"Job {job_id} is still running in another process.")
        with workspace.transaction() as connection:
            leave_to_workers(connection, job_id)
    return jobs.retry(workspace, job_id, progress)
