"""Putting items and collections under watch."""

from itertools import accumulate

from sqlalchemy import Connection

from evgrade.domain.errors import InputError, NotFound
from evgrade.domain.watches import MAX_QUERY, Watch
from evgrade.services.grading.item_lookup import choose
from evgrade.store.grading.items import ItemName, find_collection, find_named
from evgrade.store.watches import watches


def add(
    connection: Connection,
    item: str | None,
    collection: str | None,
    *,
    query: str | None = None,
    by: str,
) -> Watch:
    """Watch an item, or without one a whole collection. An existing watch is returned as it is."""
    if not (item or collection):
        raise InputError("Name an item or a collection to watch.")
    named = find_item(connection, item, collection) if item else None
    collection_id = find_collection(
        connection, named.collection if named else collection or "", lock=True
    )
    query = tidy_query(query)
    watch_id = watches.add(connection, collection_id, named.id if named else None, query, by)
    return get(connection, watch_id)


def get(connection: Connection, watch_id: int) -> Watch:
    if found := watches.load(connection, watch_id=watch_id):
        return found[0]
    raise NotFound(f"There is no watch {watch_id}.")


def list_watches(connection: Connection, collection: str | None = None) -> list[Watch]:
    collection_id = find_collection(connection, collection) if collection else None
    return watches.load(connection, collection_id)


def remove(connection: Connection, watch_id: int) -> Watch:
    """End a watch, and return it. Its news and the decisions stay."""
    watch = get(connection, watch_id)
    watches.remove(connection, watch_id)
    return watch


def find_item(connection: Connection, name: str, collection: str | None) -> ItemName:
    return choose(find_named(connection, [name]) if name.isprintable() else [], name, collection)


def tidy_query(query: str | None) -> str | None:
    """Put a PubMed query on one line with straight quotes, and refuse one that is malformed."""
    text = " ".join((query or "").replace("“", '"').replace("”", '"').split())
    if len(text) > MAX_QUERY or not text.isprintable():
        raise InputError(f"A query has at most {MAX_QUERY:,} printable characters.")
    unquoted = "".join(text.split('"')[::2])
    depths = list(accumulate(({"(": 1, ")": -1}.get(each, 0) for each in unquoted), initial=0))
    if text.count('"') % 2 or depths[-1] or min(depths) < 0:
        raise InputError("The query has a bracket or a quotation mark that is not closed.")
    return text or None
