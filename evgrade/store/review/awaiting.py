"""Finding and counting what awaits people."""

from collections.abc import Collection

from sqlalchemy import Connection

from evgrade.domain.review.causes import ReviewCause
from evgrade.store.database import run
from evgrade.store.tables.list_indexes import HAS_RETRACTION

_WITHIN = "s.collection_id = coalesce(:collection, s.collection_id)"


def with_causes(
    connection: Connection,
    causes: Collection[ReviewCause],
    limit: int | None,
    collection_id: int | None = None,
) -> list[int]:
    """Find up to `limit` items that have any of these review causes, in no order."""
    # Under a limit the planner bets on early hits in the table, and a rare cause loses the bet.
    run(connection, "SET LOCAL enable_seqscan = off; SET LOCAL enable_indexscan = off")
    sql = f"""SELECT item_id FROM item_states s WHERE needs_review
        AND review_causes && CAST(:causes AS text[]) AND {_WITHIN} LIMIT :limit"""
    found = run(
        connection, sql, causes=list(map(str, causes)), collection=collection_id, limit=limit
    )
    item_ids = list(found.scalars())
    run(connection, "SET LOCAL enable_seqscan = DEFAULT; SET LOCAL enable_indexscan = DEFAULT")
    return item_ids


def with_retractions(connection: Connection, after: int, limit: int) -> list[int]:
    """List the next items with a retracted or deleted citation that nobody has looked at."""
    sql = f"""SELECT item_id FROM item_states WHERE {HAS_RETRACTION} AND item_id > :after
        ORDER BY item_id LIMIT :limit"""
    return list(run(connection, sql, after=after, limit=limit).scalars())


def held_by_name(connection: Connection, collection_id: int | None) -> list[tuple[str, int]]:
    """Count each person's decisions that await a second, unless the item has changed since."""
    rows = run(
        connection,
        f"""SELECT labelled_by, count(DISTINCT item_id) FROM blind_decisions d, LATERAL (
            SELECT FROM items i JOIN item_states s ON s.item_id = i.id
            WHERE id = d.item_id AND i.fingerprint = d.fingerprint
                AND i.wording IS NOT DISTINCT FROM d.wording AND :disputed <> ALL(review_causes)
                AND {_WITHIN} LIMIT 1) unchanged
        WHERE closed_at IS NULL GROUP BY 1""",
        collection=collection_id,
        disputed=ReviewCause.REVIEWERS_DISAGREE,
    )
    return [(name, count) for name, count in rows]
