"""Storing people's grades as labels or as held decisions, and undoing either."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from evgrade.domain.errors import Conflict
from evgrade.domain.review.decisions import Channel, Decider, SetGrade, Undo
from evgrade.domain.review.history import (
    DecisionResult,
    HeldEnding,
    ItemDecisions,
    Label,
    Outcome,
)
from evgrade.services.review import two_reviewers
from evgrade.services.review.label_conflicts import resolve
from evgrade.store.review import held_decisions, labels
from evgrade.store.review.labels import NewLabel


def record_grades(
    connection: Connection, decided: Sequence[tuple[ItemDecisions, SetGrade]]
) -> list[DecisionResult]:
    """Store each grade as a label, or hold it for a second reviewer."""
    results, new = [], []
    for item, decision in decided:
        result = resolve(item, decision)
        if result.outcome is Outcome.RECORDED and two_reviewers.needs_a_second(item, decision):
            result = two_reviewers.hold_or_pair(connection, item, decision)
        elif result.outcome is Outcome.RECORDED:
            overruled = [e for e in item.waiting if e.seen.citations == item.now.citations]
            held_decisions.set_ending(connection, overruled, HeldEnding.SUPERSEDED)
        if result.outcome is Outcome.RECORDED:
            if not decision.grade:  # a withdrawal is about the citations that the label was for
                seen = decision.seen._replace(citations=item.shown[-1].seen.citations)
                decision = replace(decision, seen=seen)
            new.append(NewLabel(decision, item.revision, result.replaced, result.disputed))
        results.append(result)
    labels.append(connection, new)
    if paired := [item.item_id for item, _ in decided if item.two_reviewers]:
        held_decisions.refresh_alerts(connection, paired)
    return results


def undo_label(connection: Connection, item: ItemDecisions, label: Label, undo: Undo) -> bool:
    """Withdraw a label, and append again those that it replaced."""
    if item.completes_a_pair(label):
        raise Conflict(f"Both decisions about {item.name} are in. Now an editor can change it.")
    citations, new = label.seen.citations, []
    if label.grade:
        seen = item.now._replace(citations=citations)
        withdrawal = SetGrade(
            item_id=item.item_id,
            grade=None,
            by=undo.by,
            why=undo.why or "undone",
            seen=seen,
            channel=Channel.UNDO,
        )
        new.append(NewLabel(withdrawal, item.revision, item.open_labels(citations)))
    before = replace(item, stored=item.labels[:-1])
    for earlier in before.open_labels(citations) or before.shown:
        again = SetGrade(
            item_id=item.item_id,
            grade=earlier.grade,
            by=Decider(earlier.by),
            why=earlier.why,
            seen=earlier.seen,
            channel=Channel.UNDO,
        )
        new.append(NewLabel(again, earlier.revision, [earlier], earlier.disputed))
    labels.append(connection, new)
    return False
