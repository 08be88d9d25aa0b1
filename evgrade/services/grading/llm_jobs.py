"""A job that reads with the language model: what it will ask, and the step that reads records."""

from collections.abc import Iterable, Sequence

from more_itertools import chunked
from sqlalchemy import Connection

from evgrade.domain.findings.appraisal import LLM_READER
from evgrade.domain.grading.items import Citation
from evgrade.domain.grading.results import CitationOutcome, CitationStatus
from evgrade.domain.jobs import Queue
from evgrade.progress import Progress
from evgrade.readers.registry import get_reader
from evgrade.services.findings import analysis
from evgrade.services.findings.llm_requests import ModelSession
from evgrade.services.models import registry
from evgrade.services.references.cited_records import CitedRecords
from evgrade.services.workspace import Workspace
from evgrade.store.claims import judgements
from evgrade.store.grading import new_predictions
from evgrade.store.grading.new_predictions import NewFailure
from evgrade.store.jobs import chunks, jobs, llm_jobs
from evgrade.store.jobs.chunks import Lease
from evgrade.store.jobs.jobs import PendingItem

_BATCH = 1000


def count_requests(
    connection: Connection, model: str, items: Iterable[tuple[Sequence[Citation], str | None]]
) -> int:
    """Count the most requests that items need. Each is its citations, and any claim to check."""
    reader = get_reader(LLM_READER, model)
    needed: set[tuple[str | None, object]] = set()
    for batch in chunked(items, _BATCH):
        records = CitedRecords(connection, (citations for citations, _ in batch))
        cited = [(claim, each) for citations, claim in batch for each in citations]
        pairs = {(claim, at) for claim, each in cited if (at := records.content_of(each))}
        unread = analysis.incomplete(connection, {at for _, at in pairs}, (), reader)
        claims = {(claim, at) for claim, at in pairs if claim}
        needed.update((None, at) for at in unread)
        needed.update(claims - judgements.load(connection, reader.checker, claims).keys())
        for claim, each in cited:
            if records.may_arrive(each):
                needed.update((asked, str(each.pmid or each.text)) for asked in (None, claim))
    return len(needed)


def record_estimate(connection: Connection, job_id: int, model: str) -> int:
    """Count the most requests that a new job needs, and store that with it."""
    items = (
        (item.citations, item.recommendation if item.has_claim else None)
        for first in range(0, jobs.get(connection, job_id).total, _BATCH)
        for item in jobs.pending_items(connection, job_id, first, first + _BATCH - 1)
    )
    requests = count_requests(connection, model, items)
    llm_jobs.set_estimate(connection, job_id, requests)
    return requests


def read_chunk(
    workspace: Workspace,
    lease: Lease,
    items: Sequence[PendingItem],
    deadline: float,
    progress: Progress,
) -> int:
    """Have the model read a chunk's records. Fail and count the items whose records it did not."""
    session = ModelSession(workspace, lease, deadline)
    with workspace.transaction() as connection:
        records = CitedRecords(connection, (item.citations for item in items))
        model = registry.get(connection, lease.model_id)
        sets, reader = model.feature_sets, session.reader
        unread = analysis.incomplete(connection, records.content_ids(), sets, reader)
    _, errors, postponed = session.run(
        lambda content_id: analysis.complete(workspace, [content_id], sets, reader=reader),
        unread,
        lambda done: progress.step("Asking the language model", done, len(unread)),
    )
    failed = [each for item in items if (each := _failure(item, records, errors))]
    with workspace.transaction() as connection:
        held = chunks.release(connection, lease, Queue.FEATURES if postponed else model.queue)
        if not (held and failed):
            return 0
        new_predictions.save(connection, lease.job_id, [], failed)
    return len(failed)


def _failure(item: PendingItem, records: CitedRecords, errors: dict[int, str]) -> NewFailure | None:
    for citation in item.citations:
        if error := errors.get(records.content_of(citation) or 0):
            outcomes = [
                CitationOutcome(each.text, each.pmid, CitationStatus.FAILED)
                for each in item.citations
            ]
            return NewFailure(item, error, outcomes)
    return None
