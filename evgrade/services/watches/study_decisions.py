"""Accepting a study for an item, or dismissing it."""

from evgrade.domain.errors import Conflict, NotFound
from evgrade.domain.review.decisions import Channel, Decider, DecideStudy
from evgrade.domain.watches import SeenStudy, StudyDecisionResult
from evgrade.progress import SILENT, Progress
from evgrade.services.grading.foreground import run_in_foreground
from evgrade.services.grading.regrading import create_item_job
from evgrade.services.review.decisions import decide_one, lock_item
from evgrade.services.watches.impact import assess_impact, reassess_news
from evgrade.services.watches.watches import find_item
from evgrade.services.workspace import Workspace
from evgrade.store.findings.corrections import model_grades
from evgrade.store.review import study_decisions
from evgrade.store.watches import news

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
) -> StudyDecisionResult:
    """Accept or dismiss any stored study for an item. Accepting cites it and regrades the item.

    With `seen`, anything that has changed since is a Conflict. Without, the decision is about the
    two as they are, and the face must show what it replaced.
    """
    with workspace.transaction() as connection:
        named = find_item(connection, name, collection)
    if not 0 < pmid <= _LAST_PMID:
        raise NotFound(f"{pmid} is no PMID.")
    impacts = list(assess_impact(workspace, [(named.id, pmid)], progress))
    with workspace.transaction() as connection:
        item = lock_item(connection, named.id)
        shown = seen or SeenStudy.of(item, pmid, impacts[0].content_id if impacts else 0)
        decision = DecideStudy(
            item_id=item.item_id,
            pmid=pmid,
            accept=accept,
            by=by,
            why=why,
            seen=shown.item,
            content_id=shown.content_id,
            previous_id=shown.decision_id,
            channel=Channel.PAGE if seen else Channel.DIRECT,
        )
        before = model_grades(connection, [item.item_id]).get(item.item_id)
        decision_id = decide_one(connection, decision).decision_id
        if not impacts or impacts[0].revision != item.revision:
            raise Conflict("The item changed just now. Look again; nothing was recorded.")
        news.save(connection, impacts, news.NewsSource.PERSON)
        decided = StudyDecisionResult(named.collection, item.studies.get(pmid), decision_id)
        if not accept:
            return decided
        job = create_item_job(workspace, connection, item.collection_id, item.item_id)
        study_decisions.set_job(connection, item.item_id, job.id)

    decided = decided._replace(
        job_id=job.id,
        previous_grade=before if impacts[0].job_id else impacts[0].grade,
        label_set_aside=item.human_grade,
    )
    if job.foreground:
        job = run_in_foreground(workspace, job.id, progress)
    if job.pending and not job.foreground:
        return decided._replace(queued=True)
    reassess_news(workspace, named.id, progress)
    with workspace.transaction() as connection:
        return decided._replace(grade=model_grades(connection, [item.item_id]).get(item.item_id))
