"""Storing the acceptance or dismissal of a study, and undoing it. Nothing else adds a citation."""

from collections.abc import Sequence

from sqlalchemy import Connection

from evgrade.domain.errors import Conflict, NotFound
from evgrade.domain.grading.items import Citation, EvidenceItem
from evgrade.domain.review.decisions import DecideStudy, Undo
from evgrade.domain.review.history import DecisionResult, ItemDecisions, Outcome, StudyDecision
from evgrade.store.grading import items as stored_items
from evgrade.store.review import study_decisions
from evgrade.store.watches import candidates, cited_items


def record_study_decisions(
    connection: Connection, decided: Sequence[tuple[ItemDecisions, DecideStudy]]
) -> list[DecisionResult]:
    """Store each decision. An acceptance adds the citation."""
    return [_record(connection, item, decision) for item, decision in decided]


def undo_study_decision(
    connection: Connection, item: ItemDecisions, decision: StudyDecision, undo: Undo
) -> bool:
    """Mark a decision as undone, and take an accepted study out of the citations again."""
    if (standing := item.studies[decision.pmid]) is not decision:
        raise Conflict(f"PMID {decision.pmid} has since been {standing}. Nothing was undone.")
    if decision.accepted:
        if item.revision != decision.revision + 1:
            raise Conflict(f"The citations of {item.name} have changed since. Nothing was undone.")
        [current] = cited_items.load(connection, [item.item_id])
        _cite(connection, item, [each for each in current.citations if each.pmid != decision.pmid])
    study_decisions.mark_undone(connection, item.item_id, decision)
    return decision.accepted


def _record(connection: Connection, item: ItemDecisions, decision: DecideStudy) -> DecisionResult:
    pmid, earlier = decision.pmid, item.studies.get(decision.pmid)
    [current] = cited_items.load(connection, [item.item_id])
    if pmid in current.pmids:
        raise Conflict(
            f"Item {item.name!r} cites PMID {pmid}{f', {earlier}' if earlier else ''}. "
            "To take a citation out, submit a draft without it."
        )
    if not (content_id := candidates.among(connection, [pmid]).get(pmid)):
        raise NotFound(f"PMID {pmid} is not stored, or was retracted or deleted.")
    if decision.previous_id != (earlier.id if earlier else 0):
        change = f"the study was {earlier}" if earlier else "a decision about it was undone"
        raise Conflict(f"Since you looked, {change}. Nothing was recorded.")
    if decision.content_id != content_id:
        raise Conflict("Since you looked, the study's record has changed. Nothing was recorded.")
    if decision.accept:
        _cite(connection, item, [*current.citations, Citation(str(pmid), pmid)])
    study_decisions.append(connection, decision, item.revision)
    replaced = [earlier] if earlier else []
    return DecisionResult(Outcome.RECORDED, replaced=replaced, needs_regrade=decision.accept)


def _cite(connection: Connection, item: ItemDecisions, citations: Sequence[Citation]) -> None:
    revised = EvidenceItem(item.name, tuple(citations))
    stored_items.save(connection, item.collection_id, [revised], stored_items.UpdateScope.EVIDENCE)
