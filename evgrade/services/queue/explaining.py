"""What a job is waiting for, and what went wrong."""

from collections.abc import Iterator

from sqlalchemy import Connection

from evgrade.domain.advice import Notice, Remedy
from evgrade.domain.jobs import Job, JobStatus, Queue
from evgrade.services.queue.leases import MAX_ATTEMPTS, MAX_FETCH_FAILURES
from evgrade.store.queue import chunks, jobs
from evgrade.wording import counted


def explain(connection: Connection, job: Job, *, routine: bool = True) -> list[Notice]:
    """`routine` adds what is going well."""
    open_work = chunks.outline(connection, job.id) if job.status.is_open else []
    notices = [notice for work in open_work for notice in _about(work, job, routine)]
    if open_work and job.fetch_error:
        left = MAX_FETCH_FAILURES - job.fetch_failures
        failing = f"Entrez is failing, with {left} retries left: {job.fetch_error}"
        notices.append(Notice(failing, Remedy.WORK_OFFLINE))
    for error, count in jobs.commonest_errors(connection, job.id):
        remedy = Remedy.WORK_OFFLINE if error == job.fetch_error else None
        notices.append(Notice(f"{count:,} failed: {error}", remedy))
    if not job.status.is_open and job.status is not JobStatus.DONE:
        notices.append(Notice("", Remedy.RETRY_JOB, job.id))
    return notices


def _about(work: chunks.OpenWork, job: Job, routine: bool) -> Iterator[Notice]:
    if routine:
        waiting = counted(work.waiting, "chunk")
        yield Notice(f"Queue {work.queue}: {waiting} waiting, {work.running} running.")
    if not work.served and not job.foreground:
        needs = ", which needs the extra `transformer`" if work.queue == Queue.TORCH else ""
        yield Notice(f"No worker is serving the queue {work.queue}{needs}.", Remedy.START_WORKER)
    if work.expired:
        lost = counted(work.expired, "chunk")
        yield Notice(f"The next sweep sends {lost} of lost workers again.")
    if work.error:
        left = max(MAX_ATTEMPTS - work.attempts, 0)
        yield Notice(f"A step failed, with {left} retries left for an item: {work.error}")
