"""Finding items by their words, their id, a study that they cite or a cause for review."""

import re
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection

from evgrade.domain.claims import Support
from evgrade.domain.review.causes import ReviewCause
from evgrade.store.database import numbers, run
from evgrade.store.tables.list_indexes import IS_WORDED, WORDS

_PMID = re.compile(r"(?:PMID:?\s*)?([0-9]{1,9})", re.IGNORECASE)
_QUERY = "plainto_tsquery('english', :text)"
_CITES = """(r.pmids && ARRAY[CAST(:pmid AS int)] OR r.dois IS NOT NULL AND r.dois && ARRAY(
    SELECT lower(doi) FROM publications p JOIN publication_revisions c ON c.id = p.revision_id
    WHERE p.pmid = :pmid AND doi IS NOT NULL))"""


def first_matching(
    connection: Connection, item_ids: Sequence[int], text: str, limit: int
) -> list[int]:
    """Find the first of the given items that match a search, reading them in turn."""
    values = _values(text)
    cites = f"""OR (SELECT {_CITES} FROM item_revisions r
        WHERE (r.item_id, r.revision) = (i.id, i.revision))"""
    sql = f"""SELECT id FROM unnest(CAST(:ids AS bigint[])) AS given, LATERAL (
        SELECT id FROM items i WHERE id = given AND (starts_with(name, :text)
            {cites if values["pmid"] else ""}
            OR CASE WHEN {IS_WORDED} THEN {WORDS} @@ {_QUERY} END) LIMIT 1) found LIMIT :limit"""
    return list(run(connection, sql, ids=numbers(item_ids), limit=limit, **values).scalars())


def matching(connection: Connection, text: str, collection_id: int | None, limit: int) -> set[int]:
    """Find items that match a search by index, in no order. Fewer than `limit` are all."""
    values = _values(text) | {"collection": collection_id, "word": f"'#{collection_id}'"}
    words = f"({_QUERY} && CAST(:word AS tsquery))" if collection_id else _QUERY
    # Adding zero keeps the planner from walking the collection's own index.
    within = "AND collection_id + 0 = :collection" if collection_id else ""
    searches = [
        f"SELECT id FROM items WHERE numnode({_QUERY}) > 0 AND {IS_WORDED} AND {WORDS} @@ {words}",
        f"""SELECT id FROM items WHERE name BETWEEN :text AND :text || U&'\\FFFF'
            AND starts_with(name, :text) {within} ORDER BY name""",
    ]
    if values["pmid"]:
        searches.append(
            f"""SELECT item_id FROM item_revisions r, LATERAL (
                SELECT FROM items WHERE (id, revision) = (r.item_id, r.revision) {within} LIMIT 1) i
            WHERE {_CITES}"""
        )
    sql = " UNION ALL ".join(f"({search} LIMIT :limit)" for search in searches)
    return _by_index(connection, sql, limit=limit, **values)


def with_cause(
    connection: Connection, cause: ReviewCause, collection_id: int | None, limit: int
) -> set[int]:
    """Find up to `limit` items that have a review cause, in no order."""
    sql = f"""SELECT item_id FROM item_states WHERE needs_review
        AND review_causes @> ARRAY[CAST(:cause AS text)]
        {"AND collection_id = :collection" if collection_id else ""} LIMIT :limit"""
    if cause is ReviewCause.RETRACTED_CITATION:
        # One record at a time: given all retractions at once, the index is 20 times slower.
        sql = """SELECT r.item_id FROM publications p
            JOIN publication_revisions c ON c.id = p.revision_id,
            LATERAL (SELECT item_id, revision FROM item_revisions WHERE pmids && ARRAY[p.pmid]
                     UNION ALL SELECT item_id, revision FROM item_revisions
                     WHERE dois IS NOT NULL AND dois && ARRAY[lower(c.doi)]) r,
            LATERAL (SELECT FROM items WHERE (id, revision) = (r.item_id, r.revision)
                         AND collection_id = coalesce(:collection, collection_id) LIMIT 1) i
            WHERE p.withdrawn_at IS NOT NULL AND p.state = 'retracted' LIMIT :limit"""
    return _by_index(connection, sql, cause=cause, collection=collection_id, limit=limit)


def with_support(
    connection: Connection, support: Support, collection_id: int | None, limit: int
) -> set[int]:
    """Find up to `limit` items whose claim has this support, in no order."""
    sql = f"""SELECT item_id FROM item_states WHERE support = :support
        {"AND collection_id = :collection" if collection_id else ""} LIMIT :limit"""
    return _by_index(connection, sql, support=support, collection=collection_id, limit=limit)


def _by_index(connection: Connection, sql: str, **values: Any) -> set[int]:
    """Run a query without sequential scans.

    Under a limit the planner bets on early hits in the table, and a rare word loses the bet.
    """
    run(connection, "SET LOCAL enable_seqscan = off")
    found = set(run(connection, sql, **values).scalars().all())
    run(connection, "SET LOCAL enable_seqscan = DEFAULT")
    return found


def _values(text: str) -> dict[str, Any]:
    pmid = _PMID.fullmatch(text)
    return {"text": text, "pmid": int(pmid[1]) if pmid else None}
