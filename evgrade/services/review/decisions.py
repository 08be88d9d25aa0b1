"""Deciding about an item. Every way of deciding or undoing goes through `decide`."""

import getpass
from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import Connection

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import Conflict, InputError, NotFound
from evgrade.domain.grades import GRADES
from evgrade.domain.review.decisions import (
    Channel,
    Decider,
    DecideStudy,
    Decision,
    ExcludeCitation,
    ItemVersion,
    JudgeDomain,
    SetGrade,
    Undo,
)
from evgrade.domain.review.history import (
    CertaintyJudgement,
    DecisionResult,
    Exclusion,
    HeldDecision,
    ItemDecisions,
    Label,
    Outcome,
    StoredDecision,
    StudyDecision,
)
from evgrade.progress import SILENT, Progress
from evgrade.services.grading.item_lookup import item_id_of
from evgrade.services.grading.regrading import create_item_job
from evgrade.services.review import (
    domain_judgements,
    exclusions,
    labels,
    study_decisions,
    two_reviewers,
)
from evgrade.services.review.changes import changes_since
from evgrade.services.workspace import Workspace
from evgrade.store.grading.collection_locks import giving_up_if_busy
from evgrade.store.review import history


def decide(connection: Connection, decisions: Sequence[Decision]) -> list[DecisionResult]:
    """Record decisions of one kind, each about another item, given what each person saw.

    One from a page or a program raises Conflict if the item has changed since. The items cannot
    change or go until the transaction ends.
    """
    items = history.lock_items(connection, [decision.item_id for decision in decisions])
    if any(decision.item_id not in items for decision in decisions):
        raise NotFound("The collection was deleted meanwhile. Nothing was recorded.")
    decided = [(items[decision.item_id], decision) for decision in decisions]
    for item, decision in decided:
        # One's own held grade bears only on another grade.
        viewer = decision.by if isinstance(decision, SetGrade) else None
        if decision.channel is Channel.PAGE and (
            changes := changes_since(item, decision.seen, viewer)
        ):
            raise Conflict(f"Item {item.name} has changed since you saw it: {'; '.join(changes)}.")
    return _RECORDERS[type(decisions[0])](connection, decided)


def decide_one(connection: Connection, decision: Decision) -> DecisionResult:
    """Record a decision, and name it in the result so that it can be undone."""
    [result] = decide(connection, [decision])
    last = history.load_items(connection, [decision.item_id])[decision.item_id].last_by(decision.by)
    return result._replace(decision_id=last.decision_id if last else None)


def lock_item(connection: Connection, item_id: int) -> ItemDecisions:
    """Load an item that cannot change until the commit."""
    with giving_up_if_busy(connection):
        item = history.lock_items(connection, [item_id]).get(item_id)
    if not item:
        raise NotFound(f"There is no item {item_id}. Its collection may have been deleted.")
    return item


def set_label(
    connection: Connection,
    item: str | int,
    grade: str | None,
    *,
    collection: str | None = None,
    by: Decider,
    why: str | None = None,
    seen: str | None = None,
) -> tuple[ItemDecisions, DecisionResult]:
    """Grade an item, given by name or number, or with None withdraw its label.

    Gives the item as it was before. Without the token `seen`, the decision is about the item as it
    is, and the face must show what it replaced.
    """
    if grade is not None and (grade := grade.strip().upper()) not in GRADES:
        raise InputError("A grade is A, B or C.")
    before = lock_item(connection, item_id_of(connection, item, collection))
    decision = SetGrade(
        item_id=before.item_id,
        grade=grade,
        by=by,
        why=why,
        seen=before.now if seen is None else ItemVersion.from_token(seen),
        channel=Channel.DIRECT if seen is None else Channel.PAGE,
    )
    return before, decide_one(connection, decision)


def undo(
    workspace: Workspace,
    item: str | int,
    decision_id: str | None,
    *,
    collection: str | None = None,
    by: Decider,
    progress: Progress = SILENT,
) -> StoredDecision:
    """Take back one's own latest decision about an item, regrade if need be, and give it."""
    with workspace.transaction() as connection:
        before = lock_item(connection, item_id_of(connection, item, collection))
        asked = Undo(
            item_id=before.item_id,
            decision_id=decision_id,
            by=by,
            seen=before.now,
            channel=Channel.UNDO,
        )
        [result] = decide(connection, [asked])
        if not result.needs_regrade:
            return result.replaced[0]
        job = create_item_job(workspace, connection, before.collection_id, before.item_id)
    if job.foreground:
        from evgrade.services.grading.foreground import run_in_foreground  # slow to import

        run_in_foreground(workspace, job.id, progress)
    return result.replaced[0]


def named_or_logged_in(name: str | None) -> Decider:
    """Say who decides where nobody has signed in: the name given, or else the login name."""
    name = " ".join((name or "").split())
    try:
        return Decider(name) if name else Decider(getpass.getuser(), named=False)
    except (KeyError, OSError):
        raise InputError("It is not known who decided.", remedy=Remedy.SAY_WHO) from None


def _record_undos(
    connection: Connection, asked: Sequence[tuple[ItemDecisions, Undo]]
) -> list[DecisionResult]:
    results = []
    for item, request in asked:
        if not (last := item.last_by(request.by)):
            raise Conflict(
                f"You have nothing to undo for {item.name}: its latest decision, if any, is "
                "another person's or has been undone already."
            )
        if request.decision_id not in (None, last.decision_id):
            raise Conflict(
                f"That is not the latest decision about {item.name}: since then you {last.action}. "
                "Nothing was undone."
            )
        regrade = _UNDOERS[type(last)](connection, item, last, request)
        results.append(DecisionResult(Outcome.RECORDED, replaced=[last], needs_regrade=regrade))
    return results


# A new kind of decision adds a line to each of these, and to `store.review.history.TABLES`.
_RECORDERS: dict[type[Decision], Callable[[Connection, Any], list[DecisionResult]]] = {
    SetGrade: labels.record_grades,
    DecideStudy: study_decisions.record_study_decisions,
    ExcludeCitation: exclusions.record_exclusions,
    JudgeDomain: domain_judgements.record_judgements,
    Undo: _record_undos,
}
# Each says whether the item then needs a regrade.
_UNDOERS: dict[type[StoredDecision], Callable[[Connection, ItemDecisions, Any, Undo], bool]] = {
    Label: labels.undo_label,
    HeldDecision: two_reviewers.undo_held,
    StudyDecision: study_decisions.undo_study_decision,
    Exclusion: exclusions.undo_exclusion,
    CertaintyJudgement: domain_judgements.undo_judgement,
}
