"""Taking back one's own latest decision, so that the item is as it was before."""

from dataclasses import replace

from sqlalchemy import Connection

from evgrade.domain.errors import Conflict, NotFound
from evgrade.domain.people.decisions import Channel, Decider, Decision, Outcome, Ruling
from evgrade.store.review import held_decisions, labels


def undo(connection: Connection, item_id: int, by: Decider) -> None:
    """The history keeps the decision, its withdrawal and the labels that count again."""
    if not (item := labels.lock_items(connection, [item_id]).get(item_id)):
        raise NotFound("The item's collection was deleted meanwhile.")
    held = held_decisions.held(connection, [item_id])[item_id]
    if own := [entry for entry in held if entry.decision.by.name == by.name]:
        held_decisions.close(connection, own)
        held_decisions.flag_awaiting(connection, [item_id])
        return

    latest = item.history[-1] if item.history else None
    if not latest or latest.by != by.name or latest.channel is Channel.UNDO:
        raise Conflict(f"The latest decision about {item.name} is not one that you can undo.")
    if held_decisions.ended_in_a_pair(connection, item_id, latest):
        raise Conflict(f"Both decisions about {item.name} are in. Now an editor can change it.")
    if latest.grade:
        withdrawal = Decision(item_id, None, by, "undone", item.now, Channel.UNDO)
        standing = item.open_labels(latest.seen.citations)
        labels.append(connection, [(item, withdrawal, Ruling(Outcome.RECORDED, replaced=standing))])
    before = replace(item, history=item.history[:-1])
    labels.restore(connection, item_id, before.open_labels(latest.seen.citations) or before.shown)
