"""Keeping an uploaded file, previewing how it is read, and making a job of it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import PureWindowsPath

from sqlalchemy import Connection

from evgrade.domain.advice import Notice
from evgrade.domain.errors import Conflict, Fault, FaultyFile, InputError, NotFound
from evgrade.domain.findings.appraisal import DEFAULT_READER, LLM_READER
from evgrade.domain.grading.items import EvidenceItem
from evgrade.domain.grading.uploads import Preview, Upload
from evgrade.domain.ratings import SORT
from evgrade.inputs import limits
from evgrade.inputs.evidence import open_evidence, stem_of
from evgrade.inputs.files import NamedStream
from evgrade.inputs.manuscripts.citation_marks import numbers_in
from evgrade.inputs.manuscripts.ids import share_a_row
from evgrade.inputs.problems import quoted
from evgrade.inputs.scales import scale_of_items
from evgrade.inputs.text import clean
from evgrade.progress import SILENT, Progress
from evgrade.scales.registry import get_scale
from evgrade.services.grading import collection_counts, submission
from evgrade.services.grading.submission import (
    Submission,
    matcher_for,
    remembered_scale,
    stored_choices,
)
from evgrade.services.workspace import Workspace
from evgrade.store.grading import drafts, ratings, reference_choices, uploads
from evgrade.store.grading.items import find_collection
from evgrade.store.references.job_matches import JobMatch
from evgrade.wording import counted

KEPT_DAYS = 30
_NAME_CHARACTERS = 200


def receive(
    connection: Connection, name: str, content: bytes, *, each: bool, offline: bool, by: str
) -> int:
    """Store an uploaded file without reading it, and give the upload's id."""
    uploads.delete_older(connection, KEPT_DAYS)
    printable = "".join(filter(str.isprintable, clean(name)))
    plain = PureWindowsPath(printable).name.strip()[-_NAME_CHARACTERS:]  # a browser may send a path
    return uploads.add(connection, plain or "upload", content, each, offline, by)


def get(connection: Connection, upload_id: int) -> Upload:
    return uploads.get(connection, upload_id)


def of_job(connection: Connection, job_id: int) -> int | None:
    """The upload that a job was made of, while it is kept."""
    return uploads.of_job(connection, job_id)


def set_each(connection: Connection, upload_id: int, each: bool) -> None:
    uploads.set_each(connection, get(connection, upload_id).id, each)


def set_scale(connection: Connection, upload_id: int, scale: str) -> None:
    uploads.set_scale(connection, get(connection, upload_id).id, get_scale(scale).terms.name)


def as_submission(connection: Connection, upload: Upload) -> tuple[NamedStream, Submission]:
    """Give an upload's file, and the submission that would grade it."""
    file = NamedStream(uploads.content(connection, upload.id), upload.name)
    return file, Submission(
        file,
        offline=upload.offline,
        each=upload.each,
        scale=upload.scale,
        leave_ncbi_to_workers=True,
        answers=uploads.answers(connection, upload.id),
    )


def submit(
    workspace: Workspace,
    upload_id: int,
    collection: str | None = None,
    *,
    scale: str | None = None,
    send_to: str | None = None,
    check_claims: bool = True,
    progress: Progress = SILENT,
) -> int:
    """Create a job of an upload, and give its id. Workers look up any reference that is left.

    `scale` is the one that its preview showed. `send_to` chooses the language model, by the address
    that the person was shown.
    """
    if send_to and send_to != workspace.settings.require_reader()[0]:
        raise Conflict("The language model's address has changed. Look at it again.")
    reader = LLM_READER if send_to else DEFAULT_READER
    with workspace.transaction() as connection:
        _, asked = as_submission(connection, get(connection, upload_id))
    job_id = submission.submit(
        workspace,
        replace(
            asked,
            collection=collection,
            scale=scale or asked.scale,
            reader=reader,
            check_claims=check_claims,
        ),
        foreground=False,
        progress=progress,
    )
    with workspace.transaction() as connection:
        uploads.set_job(connection, upload_id, job_id)
    return job_id


class UnrelatedCollection(Conflict):
    """The collection that was named holds other work, such as another author's."""


class OtherScale(Conflict):
    """The collection that was named is on another scale than the upload."""


def _items_held(connection: Connection, collection: str) -> int:
    try:
        return collection_counts.counts_of(connection, collection).items
    except NotFound:
        return 0


def require_same_scale(workspace: Workspace, collection: str, scale: str) -> None:
    """Raise OtherScale if grading on this scale would rate a collection's items again."""
    with workspace.transaction() as connection:
        if not (held := _items_held(connection, collection)):
            return
        own = get_scale(ratings.scale_of(connection, collection) or SORT).terms
    if (new := get_scale(scale).terms).name != own.name:
        raise OtherScale(
            f"The collection “{collection}” holds {counted(held, 'item')} on {own.title}, and "
            f"this would move the whole of it to {new.title}. Nothing was graded. Give another "
            f"name, choose {own.title} as the scale, or tick the box to change it."
        )


def require_related(workspace: Workspace, upload_id: int, collection: str) -> None:
    """Raise UnrelatedCollection if a collection has items, and shares no row with the upload."""
    with workspace.transaction() as connection:
        held = _items_held(connection, collection)
    if not (held and (found := preview(workspace, upload_id)).items):
        return
    with workspace.transaction() as connection:
        collection_id = find_collection(connection, collection)
        names = [row.id for row in found.items]
        earlier = drafts.earlier_rows(connection, collection_id, names, limits.MANUSCRIPT_ROWS)
    if not share_a_row(found.items, earlier):
        rows = "rows" if found.total == len(names) else f"first {len(names)} rows"
        raise UnrelatedCollection(
            f"The collection “{collection}” holds {counted(held, 'item')}, and none of this "
            f"file's {rows} is among them. Nothing was graded. Give another name, or tick the "
            "box to add to it."
        )


_ITEMS_SHOWN = 200
_ITEMS_ESTIMATED = 5000


class _Notices(Progress):
    def __init__(self) -> None:
        self.given: list[Notice] = []

    def note(self, message: str) -> None:
        self.advise(Notice(message))

    def advise(self, notice: Notice) -> None:
        self.given.append(notice)


def preview(workspace: Workspace, upload_id: int) -> Preview:
    """Read an upload as grading would, without storing items. A bad file's faults are listed."""
    return preview_with_matches(workspace, upload_id)[0]


def preview_with_matches(
    workspace: Workspace, upload_id: int
) -> tuple[Preview, Sequence[JobMatch]]:
    """Preview an upload, and also give the outcome of matching each reference."""
    with workspace.transaction() as connection:
        upload = uploads.get(connection, upload_id)
        file, submission = as_submission(connection, upload)
        own = remembered_scale(connection, stem_of(file))
    notices = _Notices()
    matcher = matcher_for(workspace, submission, notices)
    found = Preview(upload, stem_of(file), notices=notices.given)
    shown: list[EvidenceItem] = []
    total = citations = 0
    try:
        with open_evidence(file, notices) as evidence:
            found = replace(found, format=evidence.format.name)
            choices = partial(stored_choices, workspace)
            for item in evidence.items(
                each=upload.each, match=matcher, choices=choices, scale=upload.scale or own
            ):
                total += 1
                citations += len(item.citations)
                if total <= _ITEMS_ESTIMATED:
                    shown.append(item)
    except InputError as error:
        faults = error.faults if isinstance(error, FaultyFile) else [Fault(None, str(error))]
        return replace(found, faults=faults, remedy=error.remedy), ()
    if workspace.settings.reader_address and total == len(shown):
        from evgrade.services.grading.llm_jobs import count_requests  # slow to import

        with workspace.transaction() as connection:
            asked = ((item.citations, item.recommendation) for item in shown)
            requests = count_requests(connection, workspace.settings.require_reader()[1], asked)
        found = replace(found, requests=requests)
    matches = sorted((each.match for each in matcher.outcomes), key=lambda each: each.number)
    del shown[_ITEMS_SHOWN:]
    found = replace(found, total=total, citations=citations, items=shown, references=matches)
    told = evidence.scale or scale_of_items(shown)
    if not upload.scale and (notice := told.notice(own, found.collection)):
        notices.advise(notice)
    scale = upload.scale or own or (None if told.scale == SORT else told.scale)
    return replace(found, uncited=evidence.uncited, scale=scale), matcher.outcomes


def choose_references(
    workspace: Workspace, upload_id: int, item_id: str, numbers: str, *, by: str, seen: int
) -> None:
    """Record the references, by their numbers, of a row that cites none; or withdraw them.

    `seen` is the id of the choice that the person had before them, or 0. The choice holds for
    that wording in later drafts too.
    """
    row = preview(workspace, upload_id).uncited.get(item_id)
    if row is None or not any(map(str.isalnum, row.recommendation)):
        raise NotFound(f"The upload has no row {quoted(item_id)} that cites nothing.")
    wanted = numbers_in(numbers) if numbers.strip() else ()
    if wanted is None:
        raise InputError(f"{quoted(numbers)} is not a list of reference numbers, such as 1, 3-5.")
    if missing := set(wanted) - {one.number for one in row.references}:
        raise InputError(f"The list has no reference {min(missing)}.")
    with workspace.transaction() as connection:
        reference_choices.lock(connection)
        latest = reference_choices.latest(connection, [row.recommendation]).get(row.recommendation)
        if latest and latest.id != seen:
            raise Conflict(f"{latest.by} has chosen for this row meanwhile. Look at it again.")
        chosen = [one.text for one in row.references if one.number in wanted]
        reference_choices.add(connection, row.recommendation, chosen, by)
