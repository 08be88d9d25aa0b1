"""What each retraining started from and decided, and the items that it keeps for the gate."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import NamedTuple

from sqlalchemy import Connection, insert

from evgrade.domain.models import Retraining
from evgrade.store.database import numbers, run
from evgrade.store.tables import models as tables


class Grounds(NamedTuple):
    """All that a candidate depends on."""

    labels_digest: str
    base: str
    appraiser: str


def latest_grounds(connection: Connection) -> Grounds | None:
    sql = "SELECT labels_digest, base, appraiser FROM decisions ORDER BY id DESC LIMIT 1"
    row = run(connection, sql).first()
    return Grounds(*row) if row else None


def add(
    connection: Connection, retraining: Retraining, grounds: Grounds, figures: Mapping[str, float]
) -> None:
    values = asdict(retraining) | grounds._asdict() | {"figures": dict(figures)}
    connection.execute(insert(tables.Retraining).values(values))


def gate_reasons(connection: Connection) -> dict[str, str]:
    """By candidate."""
    sql = "SELECT candidate, reason FROM decisions WHERE candidate IS NOT NULL ORDER BY id"
    return {row.candidate: row.reason for row in run(connection, sql)}


def reservations(connection: Connection) -> dict[int, bool]:
    rows = run(connection, "SELECT item_id, reserved FROM reservations")
    return {row.item_id: row.reserved for row in rows}


def reserve(connection: Connection, reserved: Mapping[int, bool]) -> None:
    """An item that has its side keeps it."""
    run(
        connection,
        """INSERT INTO reservations SELECT id, reserved
        FROM unnest(CAST(:ids AS bigint[]), CAST(:reserved AS boolean[])) AS given(id, reserved)
        JOIN items USING (id) ON CONFLICT DO NOTHING""",
        ids=numbers(reserved),
        reserved=list(reserved.values()),
    )
