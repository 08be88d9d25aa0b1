"""Leaving slow requests to the workers: asking PubMed, suggestions and large downloads."""

import logging
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from sqlalchemy import Connection

from evgrade.domain.advice import Notice
from evgrade.domain.deferred_requests import (
    Asked,
    AskedDownload,
    AskedRecord,
    AskedSuggestions,
    DeferredRequest,
    Failure,
    FoundSuggestions,
    Step,
)
from evgrade.domain.errors import Conflict, EvgradeError
from evgrade.domain.jobs import Queue
from evgrade.progress import Progress
from evgrade.reports.changes import write_changes
from evgrade.services.errors import SystemFault
from evgrade.services.grading import changes, item_details
from evgrade.services.grading.reporting import DOWNLOADS, CurrentItems, ReportScope, write_download
from evgrade.services.jobs import jobs, leases
from evgrade.services.models import registry
from evgrade.services.references.manual_matches import fetch_record
from evgrade.services.watches.suggestions import by_relatedness, suggest
from evgrade.services.workspace import Workspace
from evgrade.store.grading.items import find_collection
from evgrade.store.jobs import deferred_requests as stored
from evgrade.store.jobs.deferred_requests import RequestLease

log = logging.getLogger(__name__)

MOST_OPEN = 50  # for one person
_MOST_ATTEMPTS = 2
_PART_BYTES = 2**20
_STEP_SECONDS = 0.3
_LOGGED = "That failed. The fault is evgrade's, and the worker's log describes it."


def add(workspace: Workspace, person_id: int, asked: Asked) -> DeferredRequest:
    """Queue a request, and wake a worker for it."""
    with workspace.transaction() as connection:
        stored.delete_old(connection)
        if stored.count_open(connection, person_id) >= MOST_OPEN:
            raise Conflict(f"You have {MOST_OPEN} requests waiting. Ask again once some are done.")
        collection_id = (
            None
            if isinstance(asked, AskedRecord)
            else find_collection(connection, asked.collection)
        )
        queue = _queue_for(connection, asked)
        request_id = stored.add(connection, collection_id, person_id, queue, asked)
        request = stored.get(connection, request_id, person_id)
    if request.served:
        jobs.notify_workers(workspace)
    return request


def get(connection: Connection, person_id: int, request_id: int) -> DeferredRequest:
    return stored.get(connection, request_id, person_id)


def part_sizes(workspace: Workspace, request: DeferredRequest) -> list[int]:
    """Give the sizes of the parts of a request's answer, or raise what it failed with."""
    if request.failure:
        raise request.failure.error
    if not request.finished_at:
        raise Conflict("That is not ready yet.")
    with workspace.transaction() as connection:
        return stored.part_sizes(connection, request.id)


def load_part(workspace: Workspace, request: DeferredRequest, part: int) -> bytes:
    with workspace.transaction() as connection:
        return stored.load_part(connection, request.id, part)


def found_suggestions(workspace: Workspace, request: DeferredRequest) -> FoundSuggestions:
    parts = range(len(part_sizes(workspace, request)))
    content = b"".join(load_part(workspace, request, part) for part in parts)
    return msgspec.json.decode(content, type=FoundSuggestions)


def answer_next(workspace: Workspace, queue: Queue, worker: str, slots: int) -> bool:
    """Answer a queue's oldest request, and say whether there was one and a slot for it."""
    seconds = workspace.settings.lease_seconds
    with workspace.transaction() as connection:
        if not (lease := leases.claim_request(connection, queue, worker, slots, seconds)):
            return False
    with TemporaryDirectory(prefix="evgrade-") as folder:
        out = Path(folder, lease.asked.name if isinstance(lease.asked, AskedDownload) else "answer")
        with workspace.renewing(partial(stored.extend, lease=lease, seconds=seconds)):
            failure = _attempt(workspace, lease, out)
        with workspace.transaction() as connection:
            stored.finish(connection, lease, () if failure else _parts(out), failure)
    return True


def write_asked_download(
    workspace: Workspace, asked: AskedDownload, out: Path, progress: Progress
) -> None:
    subject: ReportScope = CurrentItems(asked.collection)
    if asked.job_id:
        with workspace.transaction() as connection:
            job = jobs.get(connection, asked.job_id)
        if asked.name.startswith("changes."):
            changed = progress.counting("Writing changes", changes.stream_changes(workspace, job))
            write_changes(changed, Path(asked.name).suffix[1:], out)
            return
        subject = job if asked.original else CurrentItems(job.collection, job)
    write_download(workspace, subject, DOWNLOADS[asked.name], out, progress)


def media_type_of(asked: AskedDownload) -> str:
    suffix = Path(asked.name).suffix
    return next(each.media_type for each in DOWNLOADS.values() if each.name.endswith(suffix))


def _queue_for(connection: Connection, asked: Asked) -> Queue:
    """Give each kind its own queue, so that none waits behind a slower kind."""
    if isinstance(asked, AskedDownload):
        return Queue.FEATURES
    if isinstance(asked, AskedRecord):
        return Queue.FETCH
    grading = Queue(registry.active(connection).queue)
    return grading if asked.offline or grading is Queue.TORCH else Queue.FETCH


def _attempt(workspace: Workspace, lease: RequestLease, out: Path) -> Failure | None:
    """Write a request's answer to `out`, or give why that failed."""
    if lease.attempt > _MOST_ATTEMPTS:
        return Failure.of(EvgradeError("The worker died each time that it tried this."))
    progress = _StoredProgress(workspace, lease)
    try:
        if isinstance(lease.asked, AskedDownload):
            write_asked_download(workspace, lease.asked, out, progress)
        elif isinstance(lease.asked, AskedRecord):
            fetch_record(workspace, lease.asked.pmid)
            out.touch()
        else:
            out.write_bytes(msgspec.json.encode(_suggest(workspace, lease.asked, progress)))
    except Exception as error:
        if isinstance(error, EvgradeError) and not isinstance(error, SystemFault):
            return Failure.of(error)
        log.exception("A deferred request failed")  # its words may name hosts and folders
        return Failure.of(EvgradeError(_LOGGED))
    return None


def _suggest(
    workspace: Workspace, asked: AskedSuggestions, progress: "_StoredProgress"
) -> FoundSuggestions:
    with workspace.transaction() as connection:
        name = item_details.get_item(connection, asked.item_id).decisions.name
    found = suggest(
        workspace,
        name,
        collection=asked.collection,
        since=asked.since,
        limit=asked.limit,
        offline=asked.offline,
        progress=progress,
    )
    with workspace.transaction() as connection:
        related, _ = by_relatedness(connection, asked.item_id, found)
    return FoundSuggestions(found, [each.pmid for each in related], progress.notices)


def _parts(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, _PART_BYTES), b"")


class _StoredProgress(Progress):
    """Stores the steps for the waiting page, and keeps the notices for the answer."""

    def __init__(self, workspace: Workspace, lease: RequestLease) -> None:
        self._workspace, self._lease, self._due = workspace, lease, 0.0
        self.notices: list[Notice] = []

    def step(self, task: str, done: int, total: int | None = None) -> None:
        if done == total or time.monotonic() >= self._due:
            self._due = time.monotonic() + _STEP_SECONDS
            with self._workspace.transaction() as connection:
                stored.set_step(connection, self._lease, Step(task, done, total))

    def note(self, message: str) -> None:
        self.advise(Notice(message))

    def advise(self, notice: Notice) -> None:
        self.notices.append(notice)
