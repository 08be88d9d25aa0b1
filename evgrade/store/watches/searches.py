"""How far PubMed has been asked, for each watched item and each query."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import NamedTuple

from sqlalchemy import Connection

from evgrade.store.database import numbers, run

_ADDED_ON = "CAST(added_at AT TIME ZONE 'UTC' AS date)"


class WatchQuery(NamedTuple):
    """A watch's own PubMed query, and the day from which it is yet to be run."""

    watch_id: int
    query: str
    since: date


def watch_queries(connection: Connection) -> list[WatchQuery]:
    rows = run(
        connection,
        f"""SELECT id, query, coalesce(searched_on, {_ADDED_ON}) FROM watches
        WHERE query IS NOT NULL ORDER BY id""",
    )
    return [WatchQuery(*row) for row in rows]


def items_since(connection: Connection) -> dict[int, date]:
    """Map each watched item to the day from which it is yet to be searched for, earliest first."""
    rows = run(
        connection,
        f"""SELECT item_id, coalesce(min(searched_on), min({_ADDED_ON}))
        FROM items_by_watch LEFT JOIN item_searches USING (item_id) GROUP BY 1
        ORDER BY 2, min(searched_on) NULLS FIRST, 1""",
    )
    return {row[0]: row[1] for row in rows}


def items_to_link(connection: Connection, not_since: date) -> dict[int, int | None]:
    """Map the items whose PubMed links are due to the highest linked PMID so far, if any."""
    rows = run(
        connection,
        """SELECT DISTINCT item_id, newest_link, linked_on
        FROM items_by_watch LEFT JOIN item_searches USING (item_id)
        WHERE linked_on IS NULL OR linked_on <= :day ORDER BY linked_on NULLS FIRST, item_id""",
        day=not_since,
    )
    return {row[0]: row[1] for row in rows}


def mark_items_searched(connection: Connection, item_ids: Iterable[int], day: date) -> None:
    run(
        connection,
        """INSERT INTO item_searches AS s (item_id, searched_on)
        SELECT id, :day FROM items WHERE id = ANY(CAST(:ids AS bigint[])) FOR KEY SHARE
        ON CONFLICT (item_id) DO UPDATE SET searched_on = greatest(s.searched_on, :day)""",
        ids=numbers(item_ids),
        day=day,
    )


def mark_links_read(connection: Connection, newest: Mapping[int, int], day: date) -> None:
    run(
        connection,
        """INSERT INTO item_searches (item_id, linked_on, newest_link)
        SELECT id, :day, pmid FROM unnest(CAST(:ids AS bigint[]), CAST(:pmids AS int[]))
            AS given(id, pmid) JOIN items USING (id) FOR KEY SHARE OF items
        ON CONFLICT (item_id) DO UPDATE SET linked_on = :day, newest_link = excluded.newest_link""",
        ids=numbers(newest),
        pmids=numbers(newest.values()),
        day=day,
    )


def save_query_hits(connection: Connection, watch_id: int, day: date, hits: Iterable[int]) -> None:
    run(
        connection,
        """WITH watch AS (
            UPDATE watches SET searched_on = greatest(searched_on, :day) WHERE id = :id
            RETURNING id)
        INSERT INTO watch_hits SELECT id, unnest(CAST(:hits AS int[])) FROM watch
        ON CONFLICT DO NOTHING""",
        id=watch_id,
        day=day,
        hits=numbers(hits),
    )


def save_query_problem(connection: Connection, watch_id: int, problem: str | None) -> None:
    run(connection, "UPDATE watches SET problem = :text WHERE id = :id", id=watch_id, text=problem)


def waiting_hits(connection: Connection) -> dict[int, list[int]]:
    """List, by watch, the PMIDs that its query found and that are not yet news."""
    rows = run(connection, "SELECT watch_id, array_agg(pmid) FROM watch_hits GROUP BY 1")
    return {row[0]: row[1] for row in rows}


def forget_hits(connection: Connection, watch_id: int) -> None:
    run(connection, "DELETE FROM watch_hits WHERE watch_id = :id", id=watch_id)
