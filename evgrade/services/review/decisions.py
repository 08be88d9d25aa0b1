"""Recording people's decisions. Every way of deciding ends in `decide`."""

from collections.abc import Sequence

from sqlalchemy import Connection

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import InputError, NotFound
from evgrade.domain.grades import GRADES
from evgrade.domain.people.decisions import (
    Channel,
    Decider,
    Decision,
    ItemLabels,
    Outcome,
    Ruling,
    Seen,
)
from evgrade.services.review.blinding import hold_or_pair, needs_a_second
from evgrade.services.review.label_conflicts import rule
from evgrade.store.grading.items import Named, find_named
from evgrade.store.review import held_decisions, labels


def decide(connection: Connection, decisions: Sequence[Decision]) -> list[Ruling]:
    """Each is about another item. The items cannot change or go until the transaction ends."""
    items = labels.lock_items(connection, [decision.item_id for decision in decisions])
    if any(decision.item_id not in items for decision in decisions):
        raise NotFound("The collection was deleted meanwhile. No label was recorded.")
    rulings = [rule(items[decision.item_id], decision) for decision in decisions]
    touched = [item_id for item_id, item in items.items() if item.two_reviewers]
    held = held_decisions.held(connection, touched)
    for at, decision in enumerate(decisions):
        item = items[decision.item_id]
        if rulings[at].outcome is Outcome.RECORDED and needs_a_second(item, decision):
            rulings[at] = hold_or_pair(connection, item, decision, held[item.item_id])
    labels.append(
        connection,
        [
            (items[decision.item_id], decision, ruling)
            for decision, ruling in zip(decisions, rulings, strict=True)
            if ruling.outcome is Outcome.RECORDED
        ],
    )
    if touched:
        held_decisions.flag_awaiting(connection, touched)
    return rulings


def set_label(
    connection: Connection,
    name: str,
    grade: str | None,
    *,
    collection: str | None,
    by: Decider,
    why: str | None,
    seen: Seen | None = None,
) -> tuple[ItemLabels, Ruling]:
    """A grade of None withdraws. Gives the item as it was before.

    With `seen`, an item that has changed since is a Conflict. Without, the decision is about the
    item as it is, and the face must show what it replaced.
    """
    if grade is not None and (grade := grade.strip().upper()) not in GRADES:
        raise InputError("A grade is A, B or C.")
    item_id = choose(find_named(connection, [name]), name, collection).id
    if not (item := labels.lock_items(connection, [item_id]).get(item_id)):
        raise NotFound("The collection was deleted meanwhile. No label was recorded.")
    channel = Channel.PAGE if seen else Channel.DIRECT
    (ruling,) = decide(connection, [Decision(item_id, grade, by, why, seen or item.now, channel)])
    return item, ruling


def choose(named: Sequence[Named], name: str, collection: str | None) -> Named:
    """The one item of that name."""
    found = [item for item in named if collection in (None, item.collection)]
    if not found:
        where = f" in the collection {collection!r}" if collection else ""
        hint = " Did a spreadsheet drop its leading zeros?" if name.isdecimal() else ""
        raise NotFound(f"There is no item {name!r}{where}.{hint}")
    if len(found) > 1:
        listed = ", ".join(item.collection for item in found)
        raise InputError(
            f"Item {name!r} is in several collections ({listed}).", remedy=Remedy.NAME_COLLECTION
        )
    return found[0]
