"""What is watched, and how far the stored records have been screened for it."""

from typing import NamedTuple

from sqlalchemy import Connection

from evgrade.domain.watches import Watch
from evgrade.store.database import numbers, run

_NEWEST_CONTENT = "(SELECT coalesce(max(id), 0) FROM publication_revisions)"


class Watermarks(NamedTuple):
    """Ids of contents: the newest when the watch began, and the newest that it has seen."""

    began_after: int
    looked_up_to: int


def add(
    connection: Connection, collection_id: int, item_id: int | None, query: str | None, by: str
) -> int:
    """Add a watch unless it exists, and return its id. The caller has locked the collection."""
    given = {"collection": collection_id, "item": item_id, "query": query}
    same = """SELECT id FROM watches WHERE collection_id = :collection
        AND item_id IS NOT DISTINCT FROM :item AND query IS NOT DISTINCT FROM :query"""
    new = f"""INSERT INTO watches (collection_id, item_id, query, added_by, began_after,
        looked_up_to) VALUES (:collection, :item, :query, :by, {_NEWEST_CONTENT}, {_NEWEST_CONTENT})
        RETURNING id"""
    return (
        run(connection, same, **given).scalar() or run(connection, new, **given, by=by).scalar_one()
    )


def remove(connection: Connection, watch_id: int) -> None:
    """Delete a watch, and the search state of the items that no other watch covers."""
    run(connection, "DELETE FROM watches WHERE id = :id", id=watch_id)
    run(
        connection,
        """DELETE FROM item_searches s
        WHERE NOT EXISTS (SELECT FROM items_by_watch WHERE item_id = s.item_id)""",
    )


def load(
    connection: Connection, collection_id: int | None = None, watch_id: int | None = None
) -> list[Watch]:
    """Load the watches: all, a collection's, or one."""
    rows = run(
        connection,
        """SELECT w.id, c.name, i.name, query, added_by, added_at, looked_at,
            (SELECT CASE WHEN count(day) = count(*) THEN min(day) END FROM (
                SELECT s.searched_on FROM items_by_watch LEFT JOIN item_searches s USING (item_id)
                WHERE watch_id = w.id
                UNION ALL SELECT w.searched_on WHERE query IS NOT NULL) searches(day)), problem
        FROM watches w JOIN collections c ON c.id = w.collection_id
        LEFT JOIN items i ON i.id = w.item_id
        WHERE c.id = coalesce(:collection, c.id) AND w.id = coalesce(CAST(:id AS numeric), w.id)
        ORDER BY w.id""",
        collection=collection_id,
        id=watch_id,
    )
    return [Watch(*row) for row in rows]


def all_ids(connection: Connection) -> list[int]:
    return list(run(connection, "SELECT id FROM watches").scalars())


def items_of(connection: Connection, watch_ids: list[int]) -> dict[int, Watermarks]:
    """Map the items that these watches cover to their lowest watermarks."""
    rows = run(
        connection,
        """SELECT item_id, min(began_after), min(looked_up_to) FROM items_by_watch
        WHERE watch_id = ANY(CAST(:ids AS bigint[])) GROUP BY item_id ORDER BY item_id""",
        ids=numbers(watch_ids),
    )
    return {item_id: Watermarks(*marks) for item_id, *marks in rows}


def advance(connection: Connection, watch_ids: list[int], content_id: int) -> None:
    """Note that these watches have screened the records up to a content id."""
    run(
        connection,
        """UPDATE watches SET looked_up_to = greatest(looked_up_to, :content), looked_at = now()
        WHERE id = ANY(CAST(:ids AS bigint[]))""",
        ids=numbers(watch_ids),
        content=content_id,
    )
