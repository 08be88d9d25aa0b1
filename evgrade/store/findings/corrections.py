"""People's corrections of findings."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from sqlalchemy import Connection

from evgrade.domain.findings.corrections import FindingCorrection, Regraded
from evgrade.store.database import numbers, run

_ENTRIES = """SELECT id, pmid, name, value, withdraws, found, corrected_by, why, created_at,
    text_changed FROM correction_entries"""


class NewCorrection(NamedTuple):
    pmid: int
    content_id: int
    name: str
    value: Any
    withdraws: bool
    found: Any
    by: str
    why: str | None


def lock_record(connection: Connection, pmid: int) -> int | None:
    """Lock a record against changes and other corrections, and give its content's id."""
    sql = "SELECT revision_id FROM publications WHERE pmid = :pmid FOR NO KEY UPDATE"
    return run(connection, sql, pmid=pmid).scalar()


def append(connection: Connection, entry: NewCorrection, in_force: Mapping[str, Any]) -> None:
    """Store a correction, with the values of all the record's corrections after it."""
    as_json = {"value": entry.value, "found": entry.found, "in_force": in_force}
    run(
        connection,
        """INSERT INTO finding_corrections
            (pmid, content_id, name, value, withdraws, found, in_force, corrected_by, why)
        VALUES (:pmid, :content_id, :name, CAST(:value AS jsonb), :withdraws, CAST(:found AS jsonb),
                CAST(:in_force AS jsonb), :by, :why)""",
        **entry._asdict() | {name: json.dumps(value) for name, value in as_json.items()},
    )


def histories(connection: Connection, pmids: Iterable[int]) -> dict[int, list[FindingCorrection]]:
    """Load the corrections of those records that have any, by PMID, oldest first."""
    sql = f"{_ENTRIES} WHERE pmid = ANY(CAST(:pmids AS int[])) ORDER BY id"
    found = defaultdict(list)
    for row in run(connection, sql, pmids=numbers(pmids)):
        found[row.pmid].append(FindingCorrection(*row))
    return dict(found)


def load_all(connection: Connection, pmid: int | None, *, past: bool) -> list[FindingCorrection]:
    """Load the corrections that stand, of one record or all. `past` adds the rest."""
    rows = run(
        connection,
        f"""{_ENTRIES} WHERE (stands OR :past) AND pmid = coalesce(CAST(:pmid AS int), pmid)
        ORDER BY pmid, id""",
        pmid=pmid,
        past=past,
    )
    return [FindingCorrection(*row) for row in rows]


def model_grades(connection: Connection, item_ids: Collection[int]) -> dict[int, str | None]:
    sql = "SELECT item_id, model_grade FROM item_states WHERE item_id = ANY(CAST(:ids AS bigint[]))"
    return {row.item_id: row.model_grade for row in run(connection, sql, ids=numbers(item_ids))}


def regraded(
    connection: Connection, item_ids: Collection[int], before: Mapping[int, str | None]
) -> list[Regraded]:
    """List items with the model's grade as it was `before` and as it is now."""
    rows = run(
        connection,
        """SELECT item_id, collection, name, model_grade, human_grade FROM current_items
        WHERE item_id = ANY(CAST(:ids AS bigint[])) ORDER BY collection, item_id""",
        ids=numbers(item_ids),
    )
    return [Regraded(at, name, before.get(item), now, human) for item, at, name, now, human in rows]
