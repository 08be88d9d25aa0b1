"""The next items of a filtered list, in any of its orders.

A *shelf* is the items of one collection that the filters cannot tell apart. Each shelf is indexed
in each order, so a page merges the starts of a few shelves, however rare its items are.
"""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection

from evgrade.domain.browsing import LARGEST_ID, ItemQuery, Order, Place
from evgrade.domain.review.causes import ReviewCause
from evgrade.store.database import numbers, run
from evgrade.store.tables.browsing import CAUSES, LABELLED, STANDING

_START = Place(-1e9, -LARGEST_ID)
_KEYS = {
    Order.SUBMITTED: "0",
    Order.NEWEST: "0",
    Order.DOUBT: "-urgency",
    Order.STRONGEST: "array_position(ARRAY['A', 'B', 'C', 'ungradable', ''], {standing})",
    Order.WEAKEST: "array_position(ARRAY['C', 'B', 'A', 'ungradable', ''], {standing})",
}
_FILTERS = """coalesce({standing} = :grade, true) AND coalesce({review} = :needs_review, true)
    AND coalesce({labelled} = :labelled, true)"""


def following(
    connection: Connection,
    query: ItemQuery,
    collection_id: int | None,
    after: Place | None,
    limit: int,
) -> list[Place]:
    """The query's text and cause are left to the caller."""
    values = _values(query, collection_id, after, limit)
    if query.order in (Order.SUBMITTED, Order.NEWEST) and _is_unfiltered(query):
        # These include the items that have no state yet.
        within = "AND collection_id = ANY(CAST(:collections AS bigint[]))" if collection_id else ""
        sign, direction = ("<", "DESC") if query.order is Order.NEWEST else (">", "")
        # Ordered as the index is, or the primary key would be walked past other collections.
        lead = f"collection_id {direction}," if collection_id else ""
        sql = f"""SELECT 0, id FROM items WHERE id {sign} :id {within}
            ORDER BY {lead} id {direction} LIMIT :limit"""
        return _places(connection, sql, values | {"collections": numbers([collection_id])})
    filters = _FILTERS.format(standing="standing", review="review", labelled="labelled")
    order = _ordering(query.order)
    sql = f"""WITH shelves AS (
            SELECT * FROM (
                SELECT DISTINCT collection_id AS collection, needs_review AS review, coalesce(
                    grade, CASE WHEN month IS NULL THEN '' ELSE 'ungradable' END) AS standing
                FROM tallies {"WHERE collection_id = :collection" if collection_id else ""}
            ) held, (VALUES (true), (false)) AS either(labelled) WHERE {filters}
        ), foremost AS (
            SELECT shelves.* FROM shelves, LATERAL ({_on_shelf(query.order)} LIMIT 1) first
            ORDER BY {order} LIMIT :limit)
        SELECT key, item_id FROM foremost, LATERAL ({_on_shelf(query.order)} LIMIT :limit) next
        ORDER BY {order} LIMIT :limit"""
    return _places(connection, sql, values)


def among(
    connection: Connection,
    item_ids: Collection[int],
    query: ItemQuery,
    after: Place | None,
    limit: int,
) -> list[Place]:
    """Those of some items that pass the query's filters and have its cause."""
    filters = _FILTERS.format(
        standing=STANDING, review="coalesce(needs_review, false)", labelled=LABELLED
    )
    beyond = "item_id < :id" if query.order is Order.NEWEST else "(key, item_id) > (:key, :id)"
    sql = f"""SELECT * FROM (
            SELECT {_KEYS[query.order].format(standing=STANDING)} AS key, id AS item_id
            FROM unnest(CAST(:ids AS bigint[])) AS id
            LEFT JOIN LATERAL (SELECT * FROM item_states WHERE item_id = id LIMIT 1) s ON true
            WHERE {filters} AND {_has_cause(query.cause)}
        ) passed WHERE {beyond} ORDER BY {_ordering(query.order)} LIMIT :limit"""
    values = _values(query, None, after, limit) | {"ids": numbers(item_ids), "cause": query.cause}
    return _places(connection, sql, values)


def _has_cause(cause: ReviewCause | None) -> str:
    """A retracted citation is looked for in the records, so that no grade or label can hide it."""
    if cause is not ReviewCause.RETRACTED_CITATION:
        return f":cause = ANY({CAUSES})" if cause else "true"
    return """EXISTS (
        SELECT FROM item_revisions r, unnest(cited_pmids(r.pmids, r.dois)) AS cited
        WHERE (r.item_id, r.revision) = (s.item_id, s.revision)
            AND (SELECT state FROM publications WHERE pmid = cited) = 'retracted')"""


def _on_shelf(order: Order) -> str:
    key = _KEYS[order].format(standing="standing")
    if order is Order.DOUBT:
        rest = "(-urgency, item_id) > (:key, :id) ORDER BY -urgency, item_id"
    elif order is Order.NEWEST:
        rest = "item_id < :id ORDER BY item_id DESC"
    else:
        rest = f"""{key} >= :key AND item_id > CASE WHEN {key} = :key THEN :id ELSE 0 END
            ORDER BY item_id"""
    return f"""SELECT {key} AS key, item_id FROM item_states
        WHERE (collection_id, {STANDING}, needs_review, {LABELLED})
            = (collection, standing, review, labelled) AND {rest}"""


def _ordering(order: Order) -> str:
    return "item_id DESC" if order is Order.NEWEST else "key, item_id"


def _is_unfiltered(query: ItemQuery) -> bool:
    return (query.grade, query.needs_review, query.labelled, query.cause) == (None,) * 4


def _values(
    query: ItemQuery, collection_id: int | None, after: Place | None, limit: int
) -> dict[str, Any]:
    in_review = query.cause not in (None, ReviewCause.RETRACTED_CITATION)
    key, item_id = after or (Place(0, LARGEST_ID) if query.order is Order.NEWEST else _START)
    return {
        "collection": collection_id,
        "grade": query.grade,
        "needs_review": True if in_review and query.needs_review is None else query.needs_review,
        "labelled": query.labelled,
        "key": float(key),
        "id": item_id,
        "limit": limit,
    }


def _places(connection: Connection, sql: str, values: dict[str, Any]) -> list[Place]:
    return [Place(float(key), item_id) for key, item_id in run(connection, sql, **values).all()]
