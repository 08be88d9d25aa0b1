"""What each retraining started from and decided, and which items it holds out."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import NamedTuple

from sqlalchemy import Connection, insert

from evgrade.domain.models import Retraining
from evgrade.store.database import numbers, run
from evgrade.store.tables import models as tables


class TrainingInputs(NamedTuple):
    """All that a candidate depends on. While these are the same, retraining is skipped."""

    labels_digest: str
    base: str
    appraiser: str


def latest_inputs(connection: Connection) -> TrainingInputs | None:
    """Give what the last retraining started from."""
    sql = "SELECT labels_digest, base, appraiser FROM decisions ORDER BY id DESC LIMIT 1"
    row = run(connection, sql).first()
    return TrainingInputs(*row) if row else None


def add(
    connection: Connection,
    retraining: Retraining,
    inputs: TrainingInputs,
    figures: Mapping[str, float],
) -> None:
    values = asdict(retraining) | inputs._asdict() | {"figures": dict(figures)}
    connection.execute(insert(tables.Retraining).values(values))


def promotion_reasons(connection: Connection) -> dict[str, str]:
    """Give why each candidate was promoted or refused, by its name."""
    sql = "SELECT candidate, reason FROM decisions WHERE candidate IS NOT NULL ORDER BY id"
    return {row.candidate: row.reason for row in run(connection, sql)}


def reservations(connection: Connection) -> dict[int, bool]:
    """Tell for each item that has been assigned whether it is held out from training."""
    rows = run(connection, "SELECT item_id, reserved FROM reservations")
    return {row.item_id: row.reserved for row in rows}


def reserve(connection: Connection, reserved: Mapping[int, bool]) -> None:
    """Store whether items are held out. One that was assigned before keeps its side."""
    run(
        connection,
        """INSERT INTO reservations SELECT id, reserved
        FROM unnest(CAST(:ids AS bigint[]), CAST(:reserved AS boolean[])) AS given(id, reserved)
        JOIN items USING (id) ON CONFLICT DO NOTHING""",
        ids=numbers(reserved),
        reserved=list(reserved.values()),
    )
