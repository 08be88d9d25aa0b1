"""Making jobs, from users' input or from stored items."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

from sqlalchemy import Connection
from sqlalchemy.orm import Session

from evgrade.domain.errors import InputError
from evgrade.domain.items import EvidenceItem
from evgrade.inputs.arguments import is_citation, items_from_arguments
from evgrade.inputs.evidence import read_evidence, stem_of
from evgrade.progress import SILENT, Progress
from evgrade.services.models import library as models
from evgrade.services.queue.leases import grading_queue
from evgrade.services.workspace import Workspace
from evgrade.store import items as stored_items
from evgrade.store import jobs
from evgrade.store.tables import Model
from evgrade.wording import counted

ADHOC = "adhoc"
Source = Path | BinaryIO | Sequence[str]  # a file, a stream, or bare citations


class Request(NamedTuple):
    source: Source
    records: Sequence[Path] = ()
    offline: bool = False
    each: bool = False
    collection: str | None = None
    model: str | None = None


def source_of(arguments: Sequence[str]) -> Source:
    """One file, or else citations."""
    files = [text for text in arguments if not is_citation(text)]
    for text in files:
        if not os.access(text, os.F_OK):
            raise InputError(f"{text[:200]!r} is neither a file nor a PMID, PubMed link or DOI.")
    if files and len(arguments) > 1:
        raise InputError("Give one evidence file, or only PMIDs and DOIs.")
    return Path(files[0]) if files else arguments


def default_collection(source: Source) -> str:
    return stem_of(source) if isinstance(source, Path) else ADHOC


def store_records(workspace: Workspace, paths: Sequence[Path], progress: Progress) -> None:
    if paths:
        from evgrade.services.records.importing import describe_import, import_records

        progress.note("Imported " + describe_import(import_records(workspace, paths, progress)))


def create_job(
    workspace: Workspace, request: Request, *, foreground: bool, progress: Progress = SILENT
) -> int:
    """Store the items and their job in one transaction: bad input leaves neither behind."""
    with workspace.transaction() as session:
        model, trial = _choose_model(session, request.model)
    store_records(workspace, request.records, progress)
    name = request.collection or default_collection(request.source)
    with workspace.engine.begin() as connection:
        collection_id = stored_items.lock_collection(connection, name)
        given = _counted(_read(request, progress), progress)
        saved = stored_items.save(connection, collection_id, given, claims=True)
        flags = {"trial": trial, "offline": request.offline, "foreground": foreground}
        job_id = _job_of_incoming(workspace, connection, collection_id, model, flags)
    report_changes(saved, name, progress)
    return job_id


def report_changes(saved: stored_items.Saved, collection: str, progress: Progress) -> None:
    if saved.changed:
        progress.note(
            f"{counted(saved.changed, 'item')} changed in {collection}: "
            "the citations differ from those stored. The earlier revisions are kept."
        )


def create_regrading_jobs(
    workspace: Workspace,
    collection: str | None,
    *,
    only_changed: bool,
    offline: bool,
    foreground: bool,
) -> list[int]:
    """A job with the active model for each collection that has something to regrade."""
    with workspace.transaction() as session:
        model = models.active(session)
        listed = stored_items.list_collections(session.connection())
    created = []
    flags = {"trial": False, "offline": offline, "foreground": foreground}
    for name in [collection] if collection else [each["name"] for each in listed]:
        with workspace.engine.begin() as connection:
            collection_id = stored_items.find_collection(connection, name)
            if jobs.gather_stored_items(connection, collection_id, only_changed=only_changed):
                created.append(_job_of_incoming(workspace, connection, collection_id, model, flags))
    return created


def _job_of_incoming(
    workspace: Workspace,
    connection: Connection,
    collection_id: int,
    model: Model,
    flags: dict[str, bool],
) -> int:
    job_id = jobs.create_from_incoming(connection, collection_id, model_id=model.id, **flags)
    jobs.cut_into_chunks(connection, job_id, grading_queue(model), workspace.settings.chunk_size)
    return job_id


def _choose_model(session: Session, label: str | None) -> tuple[Model, bool]:
    active = models.active(session)
    model = models.find(session, label) if label else active
    return model, model.id != active.id


def _read(request: Request, progress: Progress) -> Iterable[EvidenceItem]:
    if isinstance(request.source, Sequence):
        return items_from_arguments(request.source, each=request.each)
    return read_evidence(request.source, each=request.each, progress=progress)


def _counted(items: Iterable[EvidenceItem], progress: Progress) -> Iterator[EvidenceItem]:
    for number, item in enumerate(items, 1):
        if number % 10_000 == 0:
            progress.step("Reading items", number)
        yield item
