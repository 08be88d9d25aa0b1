"""Cursor pagination of filtered lists of items, and of a job's results.

A *bucket* is the items of one collection that the filters cannot tell apart. Each bucket is indexed
in each order, so a page merges the starts of a few buckets, however rare its items are.
"""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection

from evgrade.domain.grading.item_views import LARGEST_ID, ItemQuery, Order, PageCursor
from evgrade.domain.review.causes import ReviewCause
from evgrade.store.database import numbers, run
from evgrade.store.grading import ratings
from evgrade.store.grading.states import CURRENT_GRADE, LABELLED

_START = PageCursor(-1e9, -LARGEST_ID)
_KEYS = {
    Order.SUBMITTED: "0",
    Order.NEWEST: "0",
    Order.DOUBT: "-urgency",
    Order.STRONGEST: "array_position(ARRAY['A', 'B', 'C', 'ungradable', ''], {grade_key})",
    Order.WEAKEST: "array_position(ARRAY['C', 'B', 'A', 'ungradable', ''], {grade_key})",
}
_FILTERS = """coalesce({grade_key} = :grade, true) AND coalesce({review} = :needs_review, true)
    AND coalesce({labelled} = :labelled, true)"""
_HAS_RATING = f"""EXISTS (SELECT FROM ratings r
    WHERE (r.job_id, r.position) = (s.job_id, s.position) AND {ratings.FILTERS})"""


def following(
    connection: Connection,
    query: ItemQuery,
    collection_id: int | None,
    after: PageCursor | None,
    limit: int | None,
) -> list[PageCursor]:
    """Give the cursors of the next items that pass a query's filters of grade and review."""
    values = _values(query, collection_id, after, limit)
    if query.order in (Order.SUBMITTED, Order.NEWEST) and _is_unfiltered(query):
        # These include the items that have no state yet.
        within = "AND collection_id = ANY(CAST(:collections AS bigint[]))" if collection_id else ""
        sign, direction = ("<", "DESC") if query.order is Order.NEWEST else (">", "")
        # Ordered as the index is, or the primary key would be walked past other collections.
        lead = f"collection_id {direction}," if collection_id else ""
        sql = f"""SELECT 0, id FROM items WHERE id {sign} :id {within}
            ORDER BY {lead} id {direction} LIMIT :limit"""
        return _cursors(connection, sql, values | {"collections": numbers([collection_id])})
    filters = _FILTERS.format(grade_key="grade_key", review="review", labelled="labelled")
    order = _ordering(query.order)
    sql = f"""WITH buckets AS (
            SELECT * FROM (
                SELECT DISTINCT collection_id AS collection, needs_review AS review, coalesce(
                    grade, CASE WHEN month IS NULL THEN '' ELSE 'ungradable' END) AS grade_key
                FROM tallies {"WHERE collection_id = :collection" if collection_id else ""}
            ) held, (VALUES (true), (false)) AS either(labelled) WHERE {filters}
        ), foremost AS (
            SELECT buckets.* FROM buckets, LATERAL ({_in_bucket(query.order)} LIMIT 1) first
            ORDER BY {order} LIMIT :limit)
        SELECT key, item_id FROM foremost, LATERAL ({_in_bucket(query.order)} LIMIT :limit) next
        ORDER BY {order} LIMIT :limit"""
    return _cursors(connection, sql, values)


def among(
    connection: Connection,
    item_ids: Collection[int],
    query: ItemQuery,
    after: PageCursor | None,
    limit: int,
) -> list[PageCursor]:
    """Give the cursors of those given items that pass a query's filters, but for its text."""
    filters = _FILTERS.format(
        grade_key=CURRENT_GRADE, review="coalesce(needs_review, false)", labelled=LABELLED
    )
    beyond = "item_id < :id" if query.order is Order.NEWEST else "(key, item_id) > (:key, :id)"
    sql = f"""SELECT * FROM (
            SELECT {_KEYS[query.order].format(grade_key=CURRENT_GRADE)} AS key, id AS item_id
            FROM unnest(CAST(:ids AS bigint[])) AS id
            LEFT JOIN LATERAL (SELECT * FROM item_states WHERE item_id = id LIMIT 1) s ON true
            WHERE {filters} AND {_has_cause(query.cause)}
                AND {"support = :support" if query.support else "true"}
                AND {_HAS_RATING if query.by_rating else "true"}
        ) passed WHERE {beyond} ORDER BY {_ordering(query.order)} LIMIT :limit"""
    values = _values(query, None, after, limit) | {"ids": numbers(item_ids), "cause": query.cause}
    return _cursors(connection, sql, values)


def _has_cause(cause: ReviewCause | None) -> str:
    """Give the SQL test of a cause. A retraction is read from the records, so no label hides it."""
    if cause is not ReviewCause.RETRACTED_CITATION:
        return ":cause = ANY(review_causes)" if cause else "true"
    return """EXISTS (
        SELECT FROM item_revisions r, unnest(cited_pmids(r.pmids, r.dois)) AS cited
        WHERE (r.item_id, r.revision) = (s.item_id, s.revision)
            AND (SELECT state FROM publications WHERE pmid = cited) = 'retracted')"""


def _in_bucket(order: Order) -> str:
    key = _KEYS[order].format(grade_key="grade_key")
    if order is Order.DOUBT:
        rest = "(-urgency, item_id) > (:key, :id) ORDER BY -urgency, item_id"
    elif order is Order.NEWEST:
        rest = "item_id < :id ORDER BY item_id DESC"
    else:
        rest = f"""{key} >= :key AND item_id > CASE WHEN {key} = :key THEN :id ELSE 0 END
            ORDER BY item_id"""
    return f"""SELECT {key} AS key, item_id FROM item_states
        WHERE (collection_id, {CURRENT_GRADE}, needs_review, {LABELLED})
            = (collection, grade_key, review, labelled) AND {rest}"""


def _ordering(order: Order) -> str:
    return "item_id DESC" if order is Order.NEWEST else "key, item_id"


def _is_unfiltered(query: ItemQuery) -> bool:
    return (query.grade, query.needs_review, query.labelled, query.cause) == (None,) * 4


def _values(
    query: ItemQuery, collection_id: int | None, after: PageCursor | None, limit: int | None
) -> dict[str, Any]:
    in_review = query.cause not in (None, ReviewCause.RETRACTED_CITATION)
    key, item_id = after or (PageCursor(0, LARGEST_ID) if query.order is Order.NEWEST else _START)
    return {
        "collection": collection_id,
        "grade": query.grade,
        "needs_review": True if in_review and query.needs_review is None else query.needs_review,
        "labelled": query.labelled,
        "support": query.support,
        "rating": query.rating,
        "claimed_rating": query.claimed_rating,
        "key": float(key),
        "id": item_id,
        "limit": limit,
    }


def _cursors(connection: Connection, sql: str, values: dict[str, Any]) -> list[PageCursor]:
    return [
        PageCursor(float(key), item_id) for key, item_id in run(connection, sql, **values).all()
    ]


def positions_with_results(
    connection: Connection, job_id: int, first: int, limit: int
) -> list[int]:
    """List the next positions in a job that have a prediction or a failure."""
    ahead = "WHERE job_id = :job AND position >= :first ORDER BY position LIMIT :limit"
    rows = run(
        connection,
        f"""(SELECT position FROM predictions {ahead})
        UNION ALL (SELECT position FROM failures {ahead}) ORDER BY 1 LIMIT :limit""",
        job=job_id,
        first=first,
        limit=limit,
    )
    return list(rows.scalars())
