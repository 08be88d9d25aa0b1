"""First decisions that await a second, and the pairs that they became."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import Connection

from evgrade.domain.people.decisions import Channel, Decider, Decision, Label
from evgrade.domain.review.causes import ReviewCause
from evgrade.domain.review.two_reviewers import HeldDecision
from evgrade.store.database import numbers, run
from evgrade.store.review.labels import seen_in


def set_two_reviewers(connection: Connection, collection_id: int, wanted: bool) -> None:
    sql = "UPDATE collections SET two_reviewers = :wanted WHERE id = :id"
    run(connection, sql, wanted=wanted, id=collection_id)


def has_two_reviewers(connection: Connection, collection_id: int) -> bool:
    sql = "SELECT two_reviewers FROM collections WHERE id = :id"
    return run(connection, sql, id=collection_id).scalar_one()


def held(connection: Connection, item_ids: Collection[int]) -> defaultdict[int, list[HeldDecision]]:
    """By item, the oldest first."""
    rows = run(
        connection,
        """SELECT * FROM blind_decisions
        WHERE item_id = ANY(CAST(:ids AS bigint[])) AND closed_at IS NULL ORDER BY id""",
        ids=numbers(item_ids),
    )
    found = defaultdict(list)
    for row in rows:
        by, channel = Decider(row.labelled_by), Channel(row.channel)
        decision = Decision(row.item_id, row.grade, by, row.why, seen_in(row), channel)
        found[row.item_id].append(HeldDecision(row.id, decision, row.created_at))
    return found


def items_held(connection: Connection, collection_id: int) -> list[int]:
    sql = """SELECT DISTINCT item_id FROM blind_decisions JOIN items ON items.id = item_id
        WHERE closed_at IS NULL AND collection_id = :id"""
    return list(run(connection, sql, id=collection_id).scalars())


def hold(connection: Connection, decision: Decision, revision: int) -> None:
    run(
        connection,
        """INSERT INTO blind_decisions (item_id, revision, grade, labelled_by, why, channel,
                                        fingerprint, wording, withdrawn, latest_label)
        VALUES (:item, :revision, :grade, :by, :why, :channel, :citations, :wording,
                CAST(:withdrawn AS int[]), :label_id)""",
        item=decision.item_id,
        revision=revision,
        grade=decision.grade,
        by=decision.by.name,
        why=decision.why,
        channel=decision.channel,
        **decision.seen._asdict() | {"withdrawn": numbers(sorted(decision.seen.withdrawn))},
    )


def close(
    connection: Connection, entries: Collection[HeldDecision], second: Decision | None = None
) -> None:
    run(
        connection,
        """UPDATE blind_decisions SET closed_at = clock_timestamp(), second_by = :by,
            second_grade = :grade WHERE id = ANY(CAST(:ids AS bigint[]))""",
        ids=numbers(entry.id for entry in entries),
        by=second and second.by.name,
        grade=second and second.grade,
    )


def ended_in_a_pair(connection: Connection, item_id: int, latest: Label) -> bool:
    """Whether the item's latest label is the second of two independent decisions."""
    sql = """SELECT EXISTS (SELECT FROM blind_decisions
        WHERE item_id = :item AND second_by = :by AND latest_label = :seen)"""
    return run(connection, sql, item=item_id, by=latest.by, seen=latest.seen.label_id).scalar_one()


def flag_awaiting(connection: Connection, item_ids: Collection[int]) -> None:
    """The review list says that a second decision is wanted, and nothing of the first."""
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


def paired_grades(
    connection: Connection, collection_id: int
) -> defaultdict[tuple[str, str], dict[tuple[str, str], int]]:
    """Counts of each item's latest pair, by reviewers and grades, in the order of their names."""
    rows = run(
        connection,
        """SELECT labelled_by, second_by, grade, second_grade, count(*) FROM (
            SELECT DISTINCT ON (item_id) b.* FROM blind_decisions b JOIN items i ON i.id = item_id
            WHERE second_by IS NOT NULL AND collection_id = :id ORDER BY item_id, b.id DESC
        ) latest GROUP BY 1, 2, 3, 4""",
        id=collection_id,
    )
    found: defaultdict[tuple[str, str], dict[tuple[str, str], int]] = defaultdict(dict)
    for first_by, second_by, first, second, count in rows:
        names, grades = zip(*sorted([(first_by, first), (second_by, second)]), strict=True)
        found[names][grades] = found[names].get(grades, 0) + count
    return found
