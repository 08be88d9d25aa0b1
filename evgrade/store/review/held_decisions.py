"""First decisions that await a second, and the pairs that they became."""

import json
from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection

from evgrade.domain.review.causes import ReviewCause
from evgrade.domain.review.decisions import SetGrade
from evgrade.domain.review.history import HeldDecision, HeldEnding
from evgrade.store.database import numbers, run
from evgrade.store.review.labels import graded_fields


def set_two_reviewers(connection: Connection, collection_id: int, wanted: bool) -> None:
    sql = "UPDATE collections SET two_reviewers = :wanted WHERE id = :id"
    run(connection, sql, wanted=wanted, id=collection_id)


def has_two_reviewers(connection: Connection, collection_id: int) -> bool:
    sql = "SELECT two_reviewers FROM collections WHERE id = :id"
    return run(connection, sql, id=collection_id).scalar_one()


def from_row(row: Any) -> HeldDecision:
    return HeldDecision(
        **graded_fields(row, row.latest),
        ending=row.ending and HeldEnding(row.ending),
        undone_at=row.closed_at if row.ending == HeldEnding.UNDONE else None,
        second_by=row.second_by,
    )


def items_awaiting_a_second(connection: Connection, collection_id: int) -> list[int]:
    sql = """SELECT DISTINCT item_id FROM blind_decisions JOIN items ON items.id = item_id
        WHERE closed_at IS NULL AND collection_id = :id"""
    return list(run(connection, sql, id=collection_id).scalars())


def hold(connection: Connection, decision: SetGrade, revision: int) -> None:
    """Store a first decision apart from the labels."""
    seen = decision.seen
    run(
        connection,
        """INSERT INTO blind_decisions (item_id, revision, grade, labelled_by, why, channel,
                                        fingerprint, wording, withdrawn, latest_label, latest)
        VALUES (:item, :revision, :grade, :by, :why, :channel, :citations, :wording,
                CAST(:withdrawn AS int[]), :label_id, CAST(:latest AS jsonb))""",
        item=decision.item_id,
        revision=revision,
        grade=decision.grade,
        by=decision.by.name,
        why=decision.why,
        channel=decision.channel,
        **seen._asdict()
        | {"withdrawn": numbers(sorted(seen.withdrawn)), "latest": json.dumps(seen.latest)},
    )


def set_ending(
    connection: Connection,
    entries: Collection[HeldDecision],
    ending: HeldEnding | None,
    second: SetGrade | None = None,
) -> None:
    """Record how held decisions stopped waiting. With None they wait again."""
    if entries:
        run(
            connection,
            """UPDATE blind_decisions SET ending = :ending, second_by = :by, second_grade = :grade,
                closed_at = CASE WHEN :ended THEN clock_timestamp() END
            WHERE id = ANY(CAST(:ids AS bigint[]))""",
            ids=numbers(entry.id for entry in entries),
            ending=ending,
            ended=bool(ending),
            by=second and second.by.name,
            grade=second and second.grade,
        )


def refresh_alerts(connection: Connection, item_ids: Collection[int]) -> None:
    """Give the cause `awaits a second reviewer` to just those of the items that do."""
    run(connection, "SELECT hold_off_withdrawals()")
    run(
        connection,
        """INSERT INTO item_states AS s (item_id, collection_id, revision, claimed_grade, alerts)
        SELECT id, collection_id, revision, claimed_grade, ARRAY(
            SELECT CAST(:cause AS text) FROM blind_decisions
            WHERE item_id = i.id AND closed_at IS NULL LIMIT 1)
        FROM items i WHERE id = ANY(CAST(:ids AS bigint[])) ORDER BY id
        ON CONFLICT (item_id) DO UPDATE
        SET alerts = array_remove(s.alerts, CAST(:cause AS text)) || excluded.alerts""",
        ids=numbers(item_ids),
        cause=ReviewCause.AWAITS_SECOND,
    )


def count_pairs(connection: Connection, collection: str) -> list[tuple[str, str, str, str, int]]:
    """Count items by their latest independent pair: two names, two grades, and the count."""
    rows = run(
        connection,
        """SELECT first_by, second_by, first_grade, second_grade, count(*) FROM (
            SELECT DISTINCT ON (item_id) * FROM reporting.reviewer_pairs
            WHERE collection = :collection ORDER BY item_id, second_at DESC
        ) latest GROUP BY 1, 2, 3, 4 ORDER BY min(second_at)""",
        collection=collection,
    )
    return [tuple(row) for row in rows]
