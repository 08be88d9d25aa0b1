"""Reading an upload as grading would, without storing an item or asking NCBI."""

from collections.abc import Sequence
from dataclasses import replace

from evgrade.domain.advice import Notice
from evgrade.domain.errors import InputError
from evgrade.domain.faults import Fault, FaultyFile
from evgrade.domain.items import EvidenceItem
from evgrade.domain.uploads import Preview
from evgrade.inputs.evidence import open_evidence, stem_of
from evgrade.progress import Progress
from evgrade.services.grading.submission import matcher_for
from evgrade.services.uploads import uploads
from evgrade.services.workspace import Workspace
from evgrade.store.matching.outcomes import Outcome

_ITEMS_SHOWN = 200


class _Notices(Progress):
    def __init__(self) -> None:
        self.given: list[Notice] = []

    def note(self, message: str) -> None:
        self.advise(Notice(message))

    def advise(self, notice: Notice) -> None:
        self.given.append(notice)


def preview(workspace: Workspace, upload_id: int) -> Preview:
    """A bad file raises nothing: the preview has its faults."""
    return read(workspace, upload_id)[0]


def read(workspace: Workspace, upload_id: int) -> tuple[Preview, Sequence[Outcome]]:
    with workspace.transaction() as connection:
        upload = uploads.get(connection, upload_id)
        file, submission = uploads.as_submission(connection, upload)
    notices = _Notices()
    matcher = matcher_for(workspace, submission, notices)
    found = Preview(upload, stem_of(file), notices=notices.given)
    shown: list[EvidenceItem] = []
    total = citations = 0
    try:
        with open_evidence(file, notices) as evidence:
            found = replace(found, format=evidence.format.name)
            for item in evidence.items(each=upload.each, match=matcher):
                total += 1
                citations += len(item.citations)
                if total <= _ITEMS_SHOWN:
                    shown.append(item)
    except InputError as error:
        faults = error.faults if isinstance(error, FaultyFile) else [Fault(None, str(error))]
        return replace(found, faults=faults, remedy=error.remedy), ()
    matches = sorted((each.match for each in matcher.outcomes), key=lambda each: each.number)
    found = replace(found, total=total, citations=citations, items=shown, references=matches)
    return found, matcher.outcomes
