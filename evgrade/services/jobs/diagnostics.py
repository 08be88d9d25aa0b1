"""Explaining what a job is waiting for, and what went wrong."""

from collections.abc import Iterator, Mapping
from datetime import UTC

from sqlalchemy import Connection

from evgrade.domain.advice import Notice, Remedy
from evgrade.domain.jobs import MAX_ATTEMPTS, MAX_FETCH_FAILURES, Job, JobStatus, Queue
from evgrade.store import sessions
from evgrade.store.database import driver
from evgrade.store.grading import changes
from evgrade.store.jobs import chunks, jobs
from evgrade.store.sessions import Session
from evgrade.wording import counted

_MOST_CHECKED = 200  # results that may be out of date
_SILENT = "has gone silent and may be suspended"


def explain(connection: Connection, job: Job, *, routine: bool = True) -> list[Notice]:
    """Say why a job is stuck or has failed. `routine` adds what is going well."""
    open_work = chunks.status_by_queue(connection, job.id) if job.status.is_open else []
    notices = [notice for work in open_work for notice in _queue_notices(work, job, routine)]
    if open_work:
        notices += _lock_notices(connection, job, routine)
    if open_work and job.fetch_error:
        left = MAX_FETCH_FAILURES - job.fetch_failures
        failing = f"Entrez is failing, with {left} retries left: {job.fetch_error}"
        notices.append(Notice(failing, Remedy.WORK_OFFLINE))
    if open_work and job.paused_until:
        until = f"{job.paused_until.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
        notices.append(
            Notice(f"The language model's tokens for today are spent. It waits until {until}.")
        )
    for error, count in jobs.commonest_errors(connection, job.id):
        remedy = Remedy.WORK_OFFLINE if error == job.fetch_error else None
        notices.append(Notice(f"{count:,} failed: {error}", remedy))
    if not job.status.is_open and job.status is not JobStatus.DONE:
        notices.append(Notice("", Remedy.RETRY_JOB, job.id))
    return notices if job.status.is_open else [*notices, *_out_of_date_notices(connection, job)]


def _out_of_date_notices(connection: Connection, job: Job) -> Iterator[Notice]:
    count, capped = changes.count_out_of_date(connection, job, _MOST_CHECKED)
    if count:
        yield Notice(
            f"{'At least ' if capped else ''}{count:,} of this job's results "
            f"{'is' if count == 1 else 'are'} out of date: a cited study, a decision about "
            "the evidence or the collection's scale has changed since.",
            Remedy.SEE_CURRENT,
            job.id,
        )


def waits_for_pubmed(connection: Connection, job: Job) -> bool:
    """Whether all that is left of a job is for records to come from Entrez."""
    open_work = chunks.status_by_queue(connection, job.id)
    return [work.queue for work in open_work] == [Queue.FETCH] and bool(
        open_work[0].served or open_work[0].running or job.fetch_error
    )


def _queue_notices(work: chunks.QueueStatus, job: Job, routine: bool) -> Iterator[Notice]:
    if routine:
        waiting = counted(work.waiting, "chunk")
        yield Notice(f"Queue {work.queue}: {waiting} waiting, {work.running} running.")
    if not work.served and not job.foreground:
        needs = ", which needs the extra `transformer`" if work.queue == Queue.TORCH else ""
        yield Notice(f"No worker is serving the queue “{work.queue}”{needs}.", Remedy.START_WORKER)
    if work.expired and not job.foreground:
        lost = counted(work.expired, "chunk")
        yield Notice(f"The next sweep sends {lost} of lost workers again.")
    if work.error:
        left = max(MAX_ATTEMPTS - work.attempts, 0)
        yield Notice(f"A step failed, with {left} retries left for an item: {work.error}")


def _lock_notices(connection: Connection, job: Job, routine: bool) -> list[Notice]:
    """Say which of the job's processes stand still, and whose locks they wait for."""
    everyone = {session.backend: session for session in sessions.read(driver(connection))}
    own = chunks.lease_holders(connection, job.id)
    own.update(session.name for session in everyone.values() if job.id in session.foreground_jobs)
    lines = []
    for session in everyone.values():
        if session.name not in own or not session.process:
            continue
        if session.silent_for(0.5):
            lines.append(f"It is being run by {_process_name(session)}, which {_SILENT}.")
            continue
        for holder in _lock_holders(session, everyone):
            wait = f"It waits for rows that {_process_name(holder)} has locked"
            if holder.process is None:
                lines.append(f"{wait}, until that program ends its transaction.")
            elif holder.silent_for(0.5):
                limit = f"{holder.process.limit:g} seconds"
                lines.append(f"{wait}. That process {_SILENT}; it loses them after {limit}.")
            elif routine and holder.name != session.name:
                lines.append(f"{wait} and is working on.")
    return [Notice(line) for line in dict.fromkeys(lines)]


def _lock_holders(waiter: Session, everyone: Mapping[int, Session]) -> Iterator[Session]:
    """Find the sessions that hold a waiter up, past those that only wait too."""
    chain = list(waiter.blockers)
    for backend in chain:
        if session := everyone.get(backend):
            chain += [each for each in session.blockers if each not in chain]
            if not session.blockers or session.silent_for(0.5):
                yield session


def _process_name(session: Session) -> str:
    if process := session.process:
        return f"process {process.pid} on {process.host}"
    return f"PostgreSQL session {session.backend} ({session.name or 'unnamed'})"
