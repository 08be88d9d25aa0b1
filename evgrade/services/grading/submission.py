"""Storing users' input as items, with the job that grades them."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from evgrade.domain.errors import InputError
from evgrade.domain.findings.appraisal import DEFAULT_READER, LLM_READER
from evgrade.domain.grading.items import EvidenceItem, ReferenceChoice
from evgrade.domain.jobs import MAX_FETCH_FAILURES
from evgrade.domain.ratings import SORT
from evgrade.domain.references import GoneRow, Match
from evgrade.inputs import limits
from evgrade.inputs.arguments import is_citation, items_from_arguments
from evgrade.inputs.evidence import items_from_mappings, open_evidence, stem_of
from evgrade.inputs.files import InputFile, NamedStream
from evgrade.inputs.manuscripts.ids import with_earlier_ids
from evgrade.inputs.problems import quoted
from evgrade.inputs.scales import ToldScale, scale_of_items
from evgrade.progress import SILENT, Progress
from evgrade.pubmed.publication import Publication
from evgrade.readers.registry import get_reader
from evgrade.scales.registry import get_scale
from evgrade.services.models import registry
from evgrade.services.references.matcher import Matcher
from evgrade.services.workspace import Workspace
from evgrade.store.grading import drafts, ratings, reference_choices, regrading
from evgrade.store.grading import items as stored_items
from evgrade.store.jobs import jobs
from evgrade.store.records import publications
from evgrade.store.review import study_decisions
from evgrade.wording import counted

if TYPE_CHECKING:
    from evgrade.services.grading.runner import Runner

ADHOC = "adhoc"
ITEMS_THAT_TELL_THE_SCALE = 200


@dataclass(frozen=True)
class TypedCitations:
    """PMIDs, links or DOIs that were typed in place of a file."""

    texts: Sequence[str]


@dataclass(frozen=True)
class ItemObjects:
    """Items as JSON lines would give them."""

    objects: Iterable[Mapping[str, object]]


SubmissionInput = InputFile | TypedCitations | ItemObjects


@dataclass(frozen=True)
class Submission:
    """What a user asks to have graded, and how."""

    given: SubmissionInput
    records: Sequence[Path] = ()
    offline: bool = False
    each: bool = False
    collection: str | None = None
    model: str | None = None
    reader: str = DEFAULT_READER
    check_claims: bool = True
    scale: str | None = None  # None: the collection's, or else the one that the input shows
    leave_ncbi_to_workers: bool = False  # for a caller who cannot wait while references are matched
    answers: Mapping[str, Match] = field(default_factory=dict)  # NCBI's, by the reference's text
    with_job: Callable[[Connection, int], None] | None = None  # stores more in its transaction


def file_or_citations(arguments: Sequence[str]) -> Path | TypedCitations:
    """Tell whether the arguments name one evidence file or are citations."""
    files = [text for text in arguments if not is_citation(text)]
    for text in files:
        if not os.access(text, os.F_OK):
            raise InputError(f"{text[:200]!r} is neither a file nor a PMID, PubMed link or DOI.")
    if files and len(arguments) > 1:
        raise InputError("Give one evidence file, or only PMIDs and DOIs.")
    return Path(files[0]) if files else TypedCitations(arguments)


def default_collection(given: SubmissionInput) -> str:
    return stem_of(given) if isinstance(given, Path | NamedStream) else ADHOC


def submit(
    workspace: Workspace,
    submission: Submission,
    *,
    foreground: bool,
    progress: Progress = SILENT,
    runner: "Runner | None" = None,
) -> int:
    """Store the items and create their job, and give its id. Bad input leaves neither behind.

    A `runner` that is to grade them gets ready meanwhile.
    """
    name = submission.collection or default_collection(submission.given)
    chosen = None if submission.scale is None else get_scale(submission.scale).terms.name
    url, language_model = (
        workspace.settings.require_reader() if submission.reader == LLM_READER else (None, None)
    )
    reader = get_reader(submission.reader, language_model)
    with workspace.transaction() as connection:
        registry.active(connection)
        known = chosen or remembered_scale(connection, name)
        asked_for = registry.find(connection, submission.model) if submission.model else None
    if submission.records:
        from evgrade.services.records.importing import (
            import_with_request,  # its parsers are slow to load
        )

        import_with_request(workspace, submission.records, progress)
    matcher = matcher_for(workspace, submission, progress)
    with (
        _reading(workspace, submission, known, matcher, progress) as (items, is_draft, told),
        workspace.transaction() as connection,
    ):
        collection_id = stored_items.lock_collection(connection, name)
        if is_draft:
            items = _with_earlier_ids(connection, collection_id, list(items))
        # Chosen under the lock, so that a collection's later job never has an earlier model.
        active = registry.active(connection)
        model = asked_for or active
        scale = chosen or _taken_scale(connection, name, told, progress)
        if scale and model.id == active.id:
            ratings.set_scale(connection, collection_id, scale)
        mode = jobs.JobOptions(
            submission.offline,
            foreground,
            model.id != active.id,
            reader.name,
            submission.check_claims,
            scale,
            reader_model=language_model,
            reader_chosen=True,
        )
        scope = stored_items.UpdateScope.NOTHING if mode.dry_run else stored_items.UpdateScope.ALL
        job_id = jobs.create(connection, collection_id, model.id, mode)
        items = runner.preloading(items, job_id, model, reader) if runner else items
        items = _counted(items, progress)
        saved = stored_items.save(connection, collection_id, items, scope, job_id)
        jobs.start(connection, job_id, model.queue, workspace.settings.chunk_size)
        repeat_id = None
        if not mode.dry_run:
            regrading.assign_job(connection, collection_id, job_id)
            repeat_id = _repeat_overtaken(workspace, connection, collection_id, job_id, mode)
        if submission.with_job:
            submission.with_job(connection, job_id)
        matcher.keep(connection, job_id)
        if language_model:
            from evgrade.services.grading.llm_jobs import record_estimate  # slow to import

            requests = counted(record_estimate(connection, job_id, language_model), "request")
            progress.note(f"Job {job_id} needs at most {requests} to {language_model} at {url}.")
        if matcher.outage and foreground:  # or the job would wait as long again
            jobs.record_fetch(connection, job_id, MAX_FETCH_FAILURES, str(matcher.outage), 0)
        gone = _record_gone_rows(connection, job_id) if is_draft and name != ADHOC else []
        for item, pmid, by in study_decisions.missing_from_job(connection, job_id):
            progress.note(f"Item {item!r} no longer cites PMID {pmid}, which {by} accepted.")
    if repeat_id and foreground:
        from evgrade.services.grading.foreground import run_in_foreground  # slow to import

        run_in_foreground(workspace, repeat_id)
    matcher.report()
    report_changes(saved, name, progress)
    _report_gone_rows(gone, name, progress)
    return job_id


def _repeat_overtaken(
    workspace: Workspace,
    connection: Connection,
    collection_id: int,
    job_id: int,
    mode: jobs.JobOptions,
) -> int | None:
    """Create a like job for the items that a decision had regraded while this one was being stored.

    An item shows its latest job's result, and the decision's job knew nothing of this one's
    wording, reader or options.
    """
    if not (item_ids := regrading.overtaken(connection, collection_id, job_id)):
        return None
    model = registry.active(connection)
    repeat_id = jobs.create(connection, collection_id, model.id, mode)
    jobs.add_stored_items(connection, repeat_id, item_ids)
    jobs.start(connection, repeat_id, model.queue, workspace.settings.chunk_size)
    return repeat_id


def remembered_scale(connection: Connection, collection: str) -> str | None:
    """The scale that a collection holds its drafts to. What goes into `adhoc` is no draft."""
    if collection == ADHOC or not collection.isprintable():
        return None
    return ratings.scale_of(connection, collection)


def _taken_scale(
    connection: Connection, collection: str, told: ToldScale, progress: Progress
) -> str | None:
    """Take the collection's scale or else the input's, and say so. None leaves it unsettled."""
    own = ratings.scale_of(connection, collection)
    taken = None if collection == ADHOC and told.scale else own
    if notice := told.notice(taken, collection):
        progress.advise(notice)
    return taken or (told.scale if own or told.scale != SORT else None)


def matcher_for(workspace: Workspace, submission: Submission, progress: Progress) -> Matcher:
    """Make the matcher for a submission's written references."""
    return Matcher(
        workspace,
        progress,
        offline=submission.offline,
        put_off_ncbi=submission.leave_ncbi_to_workers,
        answers=submission.answers,
    )


def stored_choices(workspace: Workspace, wordings: Collection[str]) -> dict[str, ReferenceChoice]:
    """Load the references that people have chosen for these recommendations."""
    with workspace.transaction() as connection:
        return reference_choices.latest(connection, wordings)


def report_changes(saved: stored_items.SaveCounts, collection: str, progress: Progress) -> None:
    """Tell the user how many stored items the submission gave other citations."""
    if saved.changed:
        progress.note(
            f"{counted(saved.changed, 'item')} changed in {collection}: "
            "the citations differ from those stored. The earlier revisions are kept."
        )


@contextmanager
def _reading(
    workspace: Workspace,
    submission: Submission,
    scale: str | None,
    matcher: Matcher,
    progress: Progress,
) -> Iterator[tuple[Iterable[EvidenceItem], bool, ToldScale]]:
    """Open the input, and give its items, whether their ids come from their wording, and its scale.

    Matching is over once the first item has come, so no lock is held while NCBI is asked.
    """
    with ExitStack() as stack:
        evidence = None
        match submission.given:
            case TypedCitations(texts):
                items = iter(items_from_arguments(texts, each=submission.each, match=matcher))
            case ItemObjects(objects):
                items = items_from_mappings(objects, progress=progress, match=matcher)
            case file:
                evidence = stack.enter_context(open_evidence(file, progress))
                if evidence.format.holds_records:
                    store_own_records(workspace, evidence.records())
                items = evidence.items(
                    each=submission.each,
                    match=matcher,
                    choices=partial(stored_choices, workspace),
                    scale=scale,
                )
        first, *next_few = islice(items, ITEMS_THAT_TELL_THE_SCALE)
        told = (evidence and evidence.scale) or scale_of_items([first, *next_few])
        is_draft = evidence and evidence.is_draft and (first.recommendation or first.question)
        yield chain([first], next_few, items), bool(is_draft), told


def _counted(items: Iterable[EvidenceItem], progress: Progress) -> Iterator[EvidenceItem]:
    for number, item in enumerate(items, 1):
        if number % 10_000 == 0:
            progress.step("Reading items", number)
        yield item


_RECORD_BATCH = 1000


def store_own_records(workspace: Workspace, records: Iterator[object]) -> None:
    """Store the whole PubMed records that a reference list holds.

    One cut down to PMIDs and titles must not displace PubMed's record.
    """
    whole = (
        record
        for record in records
        if isinstance(record, Publication) and record.title and record.publication_types
    )
    while batch := {record.pmid: record for record in islice(whole, _RECORD_BATCH)}:
        with workspace.transaction() as connection:
            publications.save(connection, batch.values())


_MOST_COMPARED = 5 * limits.MANUSCRIPT_ROWS


def _with_earlier_ids(
    connection: Connection, collection_id: int, rows: Sequence[EvidenceItem]
) -> list[EvidenceItem]:
    """Give a draft's rows the ids that they had in earlier drafts, and so their labels."""
    earlier = drafts.earlier_rows(
        connection, collection_id, [row.id for row in rows], _MOST_COMPARED
    )
    return with_earlier_ids(rows, earlier)


def _record_gone_rows(connection: Connection, job_id: int) -> list[GoneRow]:
    drafts.note_gone_rows(connection, job_id)
    return drafts.gone_rows(connection, job_id)


def _report_gone_rows(gone: Sequence[GoneRow], collection: str, progress: Progress) -> None:
    """Warn of each labelled row that the new draft has dropped."""
    for row in gone:
        progress.note(
            f"A labelled row has gone from this draft: {row.id} ({quoted(row.recommendation)}), "
            f"labelled {row.grade} by {row.labelled_by}. It stays in {collection}, with its label."
        )
