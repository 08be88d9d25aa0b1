"""Review by two people: holding a first decision, pairing it with a second, and their agreement."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from evgrade.domain.review.decisions import Channel, Decider, SetGrade, Undo, name_key
from evgrade.domain.review.history import (
    DecisionResult,
    HeldDecision,
    HeldEnding,
    ItemDecisions,
    Label,
    Outcome,
)
from evgrade.domain.review.two_reviewers import Agreement, OwnDecision
from evgrade.services.review.changes import changes_since, evidence_changes
from evgrade.services.review.label_conflicts import join_labels
from evgrade.store.grading.collection_locks import hold_off_decisions
from evgrade.store.grading.items import find_collection
from evgrade.store.review import held_decisions, history, labels
from evgrade.store.review.labels import NewLabel


def has_two_reviewers(connection: Connection, collection: str) -> bool:
    return held_decisions.has_two_reviewers(connection, find_collection(connection, collection))


def count_awaiting_a_second(connection: Connection, collection: str) -> int:
    """Count the items with a held decision, and hold off more until the commit."""
    collection_id = find_collection(connection, collection, lock=True)
    hold_off_decisions(connection, collection_id)
    return len(held_decisions.items_awaiting_a_second(connection, collection_id))


def set_two_reviewers(connection: Connection, collection: str, wanted: bool) -> int:
    """Ask for two reviewers or go back to one, and count the held decisions that became labels."""
    collection_id = find_collection(connection, collection, lock=True)
    hold_off_decisions(connection, collection_id)
    held_decisions.set_two_reviewers(connection, collection_id, wanted)
    if wanted:
        return 0
    item_ids = held_decisions.items_awaiting_a_second(connection, collection_id)
    items = history.lock_items(connection, item_ids).values()
    released = [(item, e) for item in items for e in item.waiting if not _is_overruled(item, e)]
    waiting = [entry for item in items for entry in item.waiting]
    held_decisions.set_ending(connection, waiting, HeldEnding.SUPERSEDED)
    held_decisions.set_ending(connection, [entry for _, entry in released], HeldEnding.LABELLED)
    labels.append(connection, [_released(item, entry) for item, entry in released])
    held_decisions.refresh_alerts(connection, item_ids)
    return len(released)


def needs_a_second(item: ItemDecisions, decision: SetGrade) -> bool:
    """Whether a grade counts only as one of two.

    An editor alone settles a disagreement, or overrules a label that is not in question.
    """
    if not (item.two_reviewers and decision.grade):
        return False
    standing = item.open_labels()
    if not (standing and decision.by.may_settle):
        return True
    return not item.disputed and any(evidence_changes(item.now, standing[-1].seen))


def hold_or_pair(connection: Connection, item: ItemDecisions, decision: SetGrade) -> DecisionResult:
    """Hold a first decision, or make a label of the first if this is a second about the same."""
    seen = decision.seen._replace(latest=item.now.latest)
    if changes := changes_since(item, seen, None):
        return DecisionResult(Outcome.OUTDATED, changes)
    own = [entry for entry in item.waiting if decision.by.is_called(entry.by)]
    current = [entry for entry in item.waiting if not changes_since(item, entry.seen, None)]
    if any((e.grade, e.why) == (decision.grade, decision.why) for e in own if e in current):
        return DecisionResult(Outcome.UNCHANGED)
    if _was_held_before(item, decision):
        return DecisionResult(Outcome.OUTDATED, ["it was replaced or undone since"])
    if not (first := next((entry for entry in current if entry not in own), None)):
        held_decisions.set_ending(connection, own, HeldEnding.REPLACED)
        held_decisions.hold(connection, replace(decision, seen=seen), item.revision)
        return DecisionResult(Outcome.HELD, replaced=own)

    held_decisions.set_ending(connection, item.waiting, HeldEnding.SUPERSEDED)
    held_decisions.set_ending(connection, [first], HeldEnding.LABELLED, second=decision)
    opposed = _opposed(item, item.open_labels(), decision.grade, Decider(first.by), decision.by)
    replaced = [label for label in item.shown if label not in opposed]
    labels.append(connection, [NewLabel(_as_decision(item, first), item.revision, replaced)])
    remarks = []
    if first.grade != decision.grade:
        remarks.append(f"reviewers disagree, as {first.by} decided {first.grade}")
    if opposed:
        remarks.append(f"only an editor overrules {join_labels(opposed)}")
    return DecisionResult(Outcome.RECORDED, remarks, replaced, disputed=bool(remarks))


def undo_held(connection: Connection, item: ItemDecisions, held: HeldDecision, undo: Undo) -> bool:
    """End a held decision, and let the one that it replaced wait again."""
    own = [e for e in item.of_kind(HeldDecision) if undo.by.is_called(e.by) and not e.undone_at]
    replaced = [entry for entry in own[-2:-1] if entry.ending is HeldEnding.REPLACED]
    held_decisions.set_ending(connection, [held], HeldEnding.UNDONE)
    held_decisions.set_ending(connection, replaced, None)
    held_decisions.refresh_alerts(connection, [item.item_id])
    return False


def own_decision(item: ItemDecisions, person: Decider) -> OwnDecision | None:
    """Give this person's decision that awaits a second. Nobody is told of another's."""
    for entry in reversed(item.waiting):
        if person.is_called(entry.by):
            outdated = bool(changes_since(item, entry.seen, None))
            return OwnDecision(entry.grade, entry.why, entry.created_at, outdated)
    return None


def agreement(connection: Connection, collection: str) -> list[Agreement]:
    """Measure agreement on independent decisions: of all reviewers, and then of each two."""
    find_collection(connection, collection)
    names: dict[str, str] = {}
    counts: defaultdict[tuple[str, str], Counter[tuple[str, str]]] = defaultdict(Counter)
    for *pair, first_grade, second_grade, count in held_decisions.count_pairs(
        connection, collection
    ):
        first, second = (names.setdefault(name_key(name), name) for name in pair)
        one, other = sorted([(first, first_grade), (second, second_grade)])
        counts[one[0], other[0]][one[1], other[1]] += count
    overall = sum(counts.values(), Counter[tuple[str, str]]())
    return [Agreement(overall), *(Agreement(counts[pair], pair) for pair in sorted(counts))]


def _opposed(
    item: ItemDecisions, standing: Sequence[Label], grade: str | None, *reviewers: Decider
) -> list[Label]:
    """List the labels that these reviewers contradict and may not replace: others' sound ones."""
    return [
        label
        for label in standing
        if label.grade != grade
        and not any(each.is_called(label.by) for each in reviewers)
        and not any(evidence_changes(item.now, label.seen))
    ]


def _was_held_before(item: ItemDecisions, decision: SetGrade) -> bool:
    """Whether this very row of a file or sheet was held, and has been replaced or undone."""
    return decision.channel in (Channel.SHEET, Channel.FILE) and any(
        entry.ending in (HeldEnding.REPLACED, HeldEnding.UNDONE)
        and (entry.grade, entry.channel) == (decision.grade, decision.channel)
        and decision.by.is_called(entry.by)
        and decision.seen.is_stored_as(entry.seen)
        for entry in item.of_kind(HeldDecision)
    )


def _is_overruled(item: ItemDecisions, held: HeldDecision) -> bool:
    """Whether a label for the same citations came after a held decision."""
    later = (label for label in item.labels if label.id > held.seen.label_id)
    return any(label.seen.citations == held.seen.citations for label in later)


def _released(item: ItemDecisions, held: HeldDecision) -> NewLabel:
    """Make a label of a held decision, for the citations that it was about."""
    standing = item.open_labels(held.seen.citations)
    opposed = _opposed(item, standing, held.grade, Decider(held.by))
    rivals = any(
        other.seen.citations == held.seen.citations and other.grade != held.grade
        for other in item.waiting
        if not _is_overruled(item, other)
    )
    replaced = [label for label in standing if label not in opposed]
    return NewLabel(_as_decision(item, held), held.revision, replaced, bool(opposed or rivals))


def _as_decision(item: ItemDecisions, held: HeldDecision) -> SetGrade:
    return SetGrade(
        item_id=item.item_id,
        grade=held.grade,
        by=Decider(held.by),
        why=held.why,
        seen=held.seen,
        channel=held.channel,
    )
