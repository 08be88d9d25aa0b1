"""Asking for two reviewers, what each may see, and how well they agree."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from sqlalchemy import Connection

from evgrade.domain.people.decisions import Channel
from evgrade.domain.review.two_reviewers import Agreement, OwnDecision
from evgrade.services.review.blinding import is_current
from evgrade.services.review.decisions import decide
from evgrade.store.grading import items
from evgrade.store.review import held_decisions, labels


def has_two_reviewers(connection: Connection, collection: str) -> bool:
    return held_decisions.has_two_reviewers(
        connection, items.find_collection(connection, collection)
    )


def set_two_reviewers(connection: Connection, collection: str, wanted: bool) -> int:
    """Going back to one makes labels of the decisions that await a second. Gives their number."""
    collection_id = items.find_collection(connection, collection, lock=True)
    held_decisions.set_two_reviewers(connection, collection_id, wanted)
    if wanted:
        return 0
    held = held_decisions.held(connection, held_decisions.items_held(connection, collection_id))
    entries = [entry for of_item in held.values() for entry in of_item]
    for entry in entries:
        # Like a sheet's row, it was decided some time ago, and is flagged if the item has moved on.
        decide(connection, [replace(entry.decision, channel=Channel.SHEET)])
    held_decisions.close(connection, entries)
    held_decisions.flag_awaiting(connection, held)
    return len(entries)


def own_decisions(
    connection: Connection, item_ids: Collection[int], person: str
) -> dict[int, OwnDecision]:
    """This person's decisions that await a second. Nobody is told of another's."""
    own = {
        item_id: entry
        for item_id, entries in held_decisions.held(connection, item_ids).items()
        for entry in entries
        if entry.decision.by.name == person
    }
    now = labels.of_items(connection, own)
    return {
        item_id: OwnDecision(
            entry.decision.grade or "",
            entry.decision.why,
            entry.created_at,
            not is_current(now[item_id], entry),
        )
        for item_id, entry in own.items()
    }


def agreement(connection: Connection, collection: str) -> list[Agreement]:
    """Of all the collection's pairs, and then of each two reviewers."""
    found = held_decisions.paired_grades(connection, items.find_collection(connection, collection))
    overall = sum(map(Counter, found.values()), Counter[tuple[str, str]]())
    return [Agreement(overall), *(Agreement(found[names], names) for names in sorted(found))]
