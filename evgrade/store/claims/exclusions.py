"""People's exclusions of cited studies from an item. A trigger puts its result out of date."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection

from evgrade.domain.review.decisions import ExcludeCitation
from evgrade.domain.review.history import Exclusion
from evgrade.store.database import run


def from_row(row: Any) -> Exclusion:
    return Exclusion(
        id=row.id,
        by=row.decided_by,
        why=row.why,
        created_at=row.created_at,
        undone_at=row.undone_at,
        pmid=row.pmid,
        excluded=row.excluded,
        wording=row.wording,
    )


def append(connection: Connection, decision: ExcludeCitation) -> None:
    """Store an exclusion or a restoration. The caller has locked the item."""
    run(
        connection,
        """INSERT INTO citation_exclusions (item_id, pmid, excluded, wording, decided_by, why, seen)
        VALUES (:item, :pmid, :excluded, :wording, :by, :why, :seen)""",
        item=decision.item_id,
        pmid=decision.pmid,
        excluded=decision.exclude,
        wording=decision.seen.wording,
        by=decision.by.name,
        why=decision.why,
        seen=decision.seen.token,
    )


def mark_undone(connection: Connection, exclusion: Exclusion) -> None:
    sql = "UPDATE citation_exclusions SET undone_at = clock_timestamp() WHERE id = :id"
    run(connection, sql, id=exclusion.id)


def in_force(connection: Connection, item_ids: Collection[int]) -> dict[int, dict[int, bool]]:
    """For each item with any, its excluded PMIDs and whether it was reworded since each."""
    rows = run(
        connection,
        """SELECT DISTINCT ON (item_id, pmid) item_id, pmid, excluded,
            e.wording <> (SELECT wording FROM items WHERE id = item_id)
        FROM citation_exclusions e WHERE item_id BETWEEN :lowest AND :highest AND undone_at IS NULL
        ORDER BY item_id, pmid, id DESC""",
        lowest=min(item_ids, default=0),
        highest=max(item_ids, default=0),
    )
    found: dict[int, dict[int, bool]] = defaultdict(dict)
    for item_id, pmid, excluded, reworded in rows:
        if excluded:
            found[item_id][pmid] = bool(reworded)
    return dict(found)
