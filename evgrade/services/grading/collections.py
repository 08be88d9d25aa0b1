"""Listing and deleting collections."""

from sqlalchemy import Connection

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import Conflict
from evgrade.domain.grading.items import CollectionSummary
from evgrade.store.grading import items
from evgrade.store.grading.collection_locks import hold_off_decisions
from evgrade.store.review import history
from evgrade.wording import counted


def list_collections(connection: Connection) -> list[CollectionSummary]:
    return items.list_collections(connection, history.TABLES)


def delete_collection(connection: Connection, name: str, *, with_labels: bool) -> CollectionSummary:
    """Delete a collection, and give what it held. Records and models stay."""
    collection_id = items.find_collection(connection, name, lock=True)
    hold_off_decisions(connection, collection_id)
    held = next(each for each in list_collections(connection) if each.name == name)
    if held.decisions and not with_labels:
        raise Conflict(
            f"The collection {name!r} holds {counted(held.decisions, 'decision')} by people, which "
            "no rerun can bring back.",
            remedy=Remedy.DELETE_WITH_LABELS,
        )
    items.delete_collection(connection, collection_id)
    return held
