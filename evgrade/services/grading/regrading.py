"""Grading stored items again: on request, and whenever their results are out of date."""

import math
from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import Connection

from evgrade.domain.advice import Notice, Remedy
from evgrade.domain.claims import PAIRS_AT_ONCE, PAIRS_IN_A_REQUEST
from evgrade.domain.findings.corrections import CorrectionResult, Regraded
from evgrade.domain.jobs import Job
from evgrade.progress import SILENT, Progress
from evgrade.reports.wording.grades import out_of_date_notice
from evgrade.services.workspace import Workspace
from evgrade.store.findings import corrections
from evgrade.store.grading import items, regrading
from evgrade.store.jobs import jobs, llm_jobs
from evgrade.wording import counted

if TYPE_CHECKING:
    from evgrade.services.findings.corrections import CorrectionRequest


class Regrade(NamedTuple):
    """The jobs that regrade some out-of-date items."""

    job_ids: list[int]
    items: int
    queued: bool  # they were left to the workers, whom the caller should wake
    regraded: list[Regraded]  # empty if queued

    def __str__(self) -> str:
        if self.queued:
            return f"{counted(self.items, 'item')} out of date will be regraded by the workers."
        changed = sum(each.before != each.after for each in self.regraded)
        return f"Regraded {counted(self.items, 'item')}; {changed:,} changed."


def regrade_out_of_date(
    workspace: Workspace,
    progress: Progress = SILENT,
    *,
    at_once: float = math.inf,
    citing: int | None = None,
) -> Regrade:
    """Regrade the out-of-date items from stored records, unless a job is already doing so.

    Up to `at_once` items are graded in this process, and more are queued. `citing` is a PMID.
    """
    with workspace.transaction() as connection:
        by_collection = regrading.lock_out_of_date(connection, citing=citing)
        item_ids = [item_id for ids in by_collection.values() for item_id in ids]
        queued = len(item_ids) > at_once
        before = {} if queued else corrections.model_grades(connection, item_ids)
        mode = jobs.JobOptions(offline=True, foreground=not queued)
        job_ids = [
            job_id
            for each in by_collection.items()
            for job_id in create_jobs(workspace, connection, *each, mode)
        ]
    if queued or not job_ids:
        return Regrade(job_ids, len(item_ids), queued, [])
    from evgrade.services.grading.foreground import (
        run_in_foreground,  # loads the numerical libraries
    )

    pairs = PAIRS_AT_ONCE if math.isinf(at_once) else PAIRS_IN_A_REQUEST // len(job_ids)
    for job_id in job_ids:
        job = run_in_foreground(workspace, job_id, progress, pairs_at_once=pairs)
        queued |= bool(job.pending) and not job.foreground  # it has to ask a language model
        if job.failed:
            left = f"{counted(job.failed, 'item')} could not be regraded, and remained out of date."
            progress.advise(Notice(left, Remedy.RETRY_JOB, job_id))
    with workspace.transaction() as connection:
        regraded = [] if queued else corrections.regraded(connection, item_ids, before)
    return Regrade(job_ids, len(item_ids), queued, regraded)


def queue_lost_regrades(workspace: Workspace) -> None:
    """Queue the out-of-date items whose regrade was cancelled, died or never began."""
    mode = jobs.JobOptions(offline=True, foreground=False)
    with workspace.transaction() as connection:
        lost = regrading.lock_out_of_date(connection, grace=workspace.settings.sweep_seconds)
        for collection_id, item_ids in lost.items():
            create_jobs(workspace, connection, collection_id, item_ids, mode)


def correct_and_regrade(
    workspace: Workspace, asked: "CorrectionRequest", *, at_once: float = math.inf
) -> tuple[CorrectionResult, Regrade]:
    """Record a correction of a finding, and regrade the items that cite the study."""
    from evgrade.services.findings.corrections import correct

    corrected = correct(workspace, asked)
    return corrected, regrade_out_of_date(workspace, at_once=at_once, citing=asked.pmid)


def out_of_date_warning(connection: Connection, collection: str | None = None) -> str | None:
    """A sentence that counts the out-of-date items, if there are any."""
    collection_id = items.find_collection(connection, collection) if collection else None
    count, rescaled = regrading.count_out_of_date(connection, collection_id)
    return out_of_date_notice(count, rescaled) if count else None


def create_regrading_jobs(
    workspace: Workspace,
    collection: str | None,
    *,
    only_changed: bool,
    offline: bool,
    foreground: bool,
    check_claims: bool | None = None,
) -> list[int]:
    """Create a job for each collection that has something to regrade, and give their ids."""
    with workspace.transaction() as connection:
        names = [collection] if collection else items.collection_names(connection)
    choose = regrading.changed_items if only_changed else regrading.all_items
    job_ids, mode = [], jobs.JobOptions(offline, foreground, check_claims=check_claims)
    for name in names:
        with workspace.transaction() as connection:
            collection_id = items.find_collection(connection, name, lock=True)
            item_ids = set(choose(connection, collection_id))
            if offline:
                item_ids -= regrading.awaiting_fetch(connection, collection_id, item_ids).keys()
            if item_ids:
                job_ids += create_jobs(workspace, connection, collection_id, item_ids, mode)
    return job_ids


def create_item_job(
    workspace: Workspace, connection: Connection, collection_id: int, item_id: int
) -> Job:
    """Create the job that regrades a locked item after a decision. Run it if it is `foreground`.

    It uses stored records, unless another job is still fetching the item's: then it fetches too,
    where that job runs, so that the item is not graded on part of its evidence.
    """
    fetching = regrading.awaiting_fetch(connection, collection_id, [item_id])
    mode = jobs.JobOptions(offline=not fetching, foreground=fetching.get(item_id, True))
    [job_id] = create_jobs(workspace, connection, collection_id, [item_id], mode)
    return jobs.get(connection, job_id)


def create_jobs(
    workspace: Workspace,
    connection: Connection,
    collection_id: int,
    item_ids: Collection[int],
    mode: jobs.JobOptions,
) -> list[int]:
    """Create the jobs that regrade items of a collection: one for each of their readers."""
    job_ids = []
    groups = llm_jobs.readers_of_items(connection, collection_id, item_ids)
    for (reader, last_model), own in groups.items():
        model = last_model and (workspace.settings.reader_model or last_model)
        options = mode._replace(reader=reader, reader_model=model)
        job_ids.append(_create_job(workspace, connection, collection_id, own, options))
        if model:
            from evgrade.services.grading.llm_jobs import record_estimate  # slow to import

            record_estimate(connection, job_ids[-1], model)
    return job_ids


def _create_job(
    workspace: Workspace,
    connection: Connection,
    collection_id: int,
    item_ids: Collection[int],
    mode: jobs.JobOptions,
) -> int:
    """Create a job that grades items of a collection with the active model."""
    from evgrade.services.models import registry

    model = registry.active(connection)
    job_id = jobs.create(connection, collection_id, model.id, mode)
    jobs.add_stored_items(connection, job_id, item_ids)
    jobs.start(connection, job_id, model.queue, workspace.settings.chunk_size)
    regrading.assign_job(connection, collection_id, job_id)
    return job_id
