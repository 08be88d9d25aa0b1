"""Lists of items, a page at a time."""

from dataclasses import replace

from sqlalchemy import Connection

from evgrade.domain.browsing import ItemList, ItemQuery, Place
from evgrade.domain.errors import InputError
from evgrade.services.grading.collection_counts import id_of
from evgrade.store.grading import item_details, item_search, pagination

PAGE_SIZE = 25
MOST_MATCHES = 1000
LONGEST_SEARCH = 300
_PAGES_READ_IN_TURN = 10


def list_items(
    connection: Connection, query: ItemQuery, after: Place | None = None, limit: int = PAGE_SIZE
) -> ItemList:
    """An item that was never graded has no place in a list that is filtered or sorted by grade."""
    query = replace(query, text=query.text.strip())
    if len(query.text) > LONGEST_SEARCH or "\0" in query.text:
        raise InputError(f"A search is text of at most {LONGEST_SEARCH} characters.")
    collection_id = id_of(connection, query.collection)
    if query.text or query.cause:
        found, partial = _search(connection, query, collection_id, after, limit + 1)
    else:
        found, partial = (
            pagination.following(connection, query, collection_id, after, limit + 1),
            False,
        )
    following = found[limit - 1] if len(found) > limit else None
    return ItemList(item_details.at_places(connection, found[:limit]), following, partial)


def _search(
    connection: Connection,
    query: ItemQuery,
    collection_id: int | None,
    after: Place | None,
    limit: int,
) -> tuple[list[Place], bool]:
    """What is common fills the page from the next items in turn. What is rare is looked up."""
    reach = _PAGES_READ_IN_TURN * limit
    ahead = pagination.following(connection, query, collection_id, after, reach)
    item_ids = [place.item_id for place in ahead]
    if query.cause:
        item_ids = [
            each.item_id for each in pagination.among(connection, item_ids, query, after, reach)
        ]
    if query.text:
        item_ids = item_search.first_matching(connection, item_ids, query.text, limit)
    partial = False
    if len(item_ids) < limit and len(ahead) == reach:
        matches = _looked_up(connection, query, collection_id)
        item_ids, partial = list(matches.union(item_ids)), len(matches) >= MOST_MATCHES
    return pagination.among(connection, item_ids, query, after, limit), partial


def _looked_up(connection: Connection, query: ItemQuery, collection_id: int | None) -> set[int]:
    if query.cause and not query.text:
        return item_search.with_cause(connection, query.cause, collection_id, MOST_MATCHES)
    return item_search.matching(connection, query.text, collection_id, MOST_MATCHES)
