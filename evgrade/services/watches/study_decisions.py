"""A person accepts a study for an item, or dismisses it. Nothing else adds a citation."""

from sqlalchemy import Connection

from evgrade.domain.errors import Conflict, NotFound
from evgrade.domain.grading.items import Citation, EvidenceItem
from evgrade.domain.people.decisions import Decider, ItemLabels
from evgrade.domain.watches import Decided, SeenStudy, StudyDecision
from evgrade.progress import SILENT, Progress
from evgrade.services.grading.foreground import run_here
from evgrade.services.grading.regrading import create_job
from evgrade.services.models import registry
from evgrade.services.watches.impact import weigh, weigh_again
from evgrade.services.watches.watches import find_item
from evgrade.services.workspace import Workspace
from evgrade.store.grading import items as stored_items
from evgrade.store.grading import predictions
from evgrade.store.jobs.jobs import Mode
from evgrade.store.review import labels
from evgrade.store.watches import candidates, cited_items, decisions, news

_LAST_PMID = 2**31 - 1


def decide_study(
    workspace: Workspace,
    name: str,
    pmid: int,
    *,
    accept: bool,
    collection: str | None = None,
    by: Decider,
    why: str | None = None,
    seen: SeenStudy | None = None,
    progress: Progress = SILENT,
) -> Decided:
    """Any stored study will do, be it news or not. Accepting regrades, from stored records.

    With `seen`, anything that has changed since is a Conflict. Without, the decision is about the
    two as they are, and the face must show what it replaced.
    """
    with workspace.transaction() as connection:
        named = find_item(connection, name, collection)
    if not 0 < pmid <= _LAST_PMID:
        raise NotFound(f"{pmid} is no PMID.")
    weighed = list(weigh(workspace, [(named.id, pmid)], progress))
    with workspace.transaction() as connection:
        collection_id = stored_items.find_collection(connection, named.collection, lock=True)
        if not (labelled := labels.lock_items(connection, [named.id]).get(named.id)):
            raise NotFound("The collection was deleted meanwhile. Nothing was recorded.")
        [item] = cited_items.load(connection, [named.id])
        earlier = decisions.latest(connection, named.id).get(pmid)
        if pmid in item.pmids:
            raise Conflict(
                f"Item {name!r} cites PMID {pmid}{f', {earlier}' if earlier else ''}. "
                "To take a citation out, submit a draft without it."
            )
        now = _as_seen_now(connection, labelled, pmid, earlier)
        _require_unchanged(seen or now, now, earlier)
        if not weighed or weighed[0].revision != item.revision:
            raise Conflict("The item changed just now. Look again; nothing was recorded.")
        news.save(connection, weighed, news.Source.PERSON)
        job_id = _cite(workspace, connection, collection_id, item, pmid) if accept else None
        decisions.append(
            connection, named.id, pmid, now, revision=item.revision, by=by.name, why=why,
            job_id=job_id,
        )  # fmt: skip
        news.refresh_alerts(connection, [named.id])
    if job_id is None:
        return Decided(named.collection, earlier)

    job = run_here(workspace, job_id, progress)
    weigh_again(workspace, named.id, progress)
    with workspace.transaction() as connection:
        [result] = predictions.page(
            connection, job_id, registry.get(connection, job.model_id), 0, 0
        )
    label = next((each.grade for each in reversed(labelled.open_labels())), None)
    return Decided(named.collection, earlier, job_id, weighed[0].grade, result.model_grade, label)


def _as_seen_now(
    connection: Connection, item: ItemLabels, pmid: int, earlier: StudyDecision | None
) -> SeenStudy:
    if not (content_id := candidates.among(connection, [pmid]).get(pmid)):
        raise NotFound(f"PMID {pmid} is not stored, or was retracted or deleted.")
    return SeenStudy(item.now, content_id, earlier.id if earlier else 0)


def _require_unchanged(seen: SeenStudy, now: SeenStudy, earlier: StudyDecision | None) -> None:
    changes = {
        f"the study was {earlier}": seen.decision_id != now.decision_id,
        "the study's record has changed": seen.content_id != now.content_id,
        "the item's citations have changed": seen.item.citations != now.item.citations,
        "the recommendation has changed": seen.item.wording != now.item.wording,
        "a citation was withdrawn or restored": seen.item.withdrawn != now.item.withdrawn,
        "the item was labelled": seen.item.label_id != now.item.label_id,
    }
    if changed := [text for text, differs in changes.items() if differs]:
        raise Conflict(f"Since you looked, {' and '.join(changed)}. Nothing was recorded.")


def _cite(
    workspace: Workspace,
    connection: Connection,
    collection_id: int,
    item: cited_items.StandingItem,
    pmid: int,
) -> int:
    """Gives the job that regrades the item."""
    longer = EvidenceItem(item.name, (*item.citations, Citation(str(pmid), pmid)))
    stored_items.save(connection, collection_id, [longer], stored_items.Saving.LABELLED)
    return create_job(
        workspace, connection, collection_id, [item.item_id], Mode(offline=True, foreground=True)
    )
