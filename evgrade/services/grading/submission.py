"""Making jobs, from users' input or from stored items."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection

from evgrade.domain.errors import InputError
from evgrade.domain.items import EvidenceItem
from evgrade.domain.models import Model
from evgrade.inputs.arguments import is_citation, items_from_arguments
from evgrade.inputs.evidence import items_from_mappings, read_evidence, stem_of
from evgrade.inputs.files import InputFile
from evgrade.progress import SILENT, Progress
from evgrade.services.models import library
from evgrade.services.workspace import Workspace
from evgrade.store.grading import items as stored_items
from evgrade.store.grading import regrading
from evgrade.store.queue import jobs
from evgrade.wording import counted

ADHOC = "adhoc"


@dataclass(frozen=True)
class TypedCitations:
    texts: Sequence[str]


@dataclass(frozen=True)
class ItemObjects:
    """Items as JSON lines would give them."""

    objects: Iterable[Mapping[str, object]]


Given = InputFile | TypedCitations | ItemObjects


@dataclass(frozen=True)
class Submission:
    given: Given
    records: Sequence[Path] = ()
    offline: bool = False
    each: bool = False
    collection: str | None = None
    model: str | None = None


def file_or_citations(arguments: Sequence[str]) -> Path | TypedCitations:
    files = [text for text in arguments if not is_citation(text)]
    for text in files:
        if not os.access(text, os.F_OK):
            raise InputError(f"{text[:200]!r} is neither a file nor a PMID, PubMed link or DOI.")
    if files and len(arguments) > 1:
        raise InputError("Give one evidence file, or only PMIDs and DOIs.")
    return Path(files[0]) if files else TypedCitations(arguments)


def default_collection(given: Given) -> str:
    return stem_of(given) if isinstance(given, Path) else ADHOC


def submit(
    workspace: Workspace, submission: Submission, *, foreground: bool, progress: Progress = SILENT
) -> int:
    """Gives the job's id. Items and job are stored together: bad input leaves neither behind."""
    with workspace.transaction() as connection:
        library.active(connection)
        asked_for = library.find(connection, submission.model) if submission.model else None
    if submission.records:
        from evgrade.services.records.importing import import_first  # its parsers are slow to load

        import_first(workspace, submission.records, progress)
    name = submission.collection or default_collection(submission.given)
    with workspace.transaction() as connection:
        collection_id = stored_items.lock_collection(connection, name)
        items = _counted(_read(submission, progress), progress)
        # Chosen under the lock, so that a collection's later job never has an earlier model.
        active = library.active(connection)
        model = asked_for or active
        mode = jobs.Mode(submission.offline, foreground, trial=model.id != active.id)
        saving = stored_items.Saving.TRIED if mode.trial else stored_items.Saving.SUBMITTED
        saved = stored_items.save(connection, collection_id, items, saving)
        job_id = _job_of_incoming(workspace, connection, collection_id, model, mode)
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
    with workspace.transaction() as connection:
        library.active(connection)
        listed = stored_items.list_collections(connection)
    created = []
    mode = jobs.Mode(offline, foreground)
    for name in [collection] if collection else [each.name for each in listed]:
        with workspace.transaction() as connection:
            collection_id = stored_items.find_collection(connection, name, lock=True)
            if regrading.gather(connection, collection_id, only_changed=only_changed):
                model = library.active(connection)
                created.append(_job_of_incoming(workspace, connection, collection_id, model, mode))
    return created


def _job_of_incoming(
    workspace: Workspace, connection: Connection, collection_id: int, model: Model, mode: jobs.Mode
) -> int:
    job_id = jobs.create_from_incoming(connection, collection_id, model.id, mode)
    jobs.cut_into_chunks(connection, job_id, model.queue, workspace.settings.chunk_size)
    return job_id


def _read(submission: Submission, progress: Progress) -> Iterable[EvidenceItem]:
    match submission.given:
        case TypedCitations(texts):
            return items_from_arguments(texts, each=submission.each)
        case ItemObjects(objects):
            return items_from_mappings(objects, progress=progress)
        case file:
            return read_evidence(file, each=submission.each, progress=progress)


def _counted(items: Iterable[EvidenceItem], progress: Progress) -> Iterator[EvidenceItem]:
    for number, item in enumerate(items, 1):
        if number % 10_000 == 0:
            progress.step("Reading items", number)
        yield item
