"""Evaluations, and the models that they describe."""

from collections.abc import Mapping

from sqlalchemy import Connection, insert, select, update

from evgrade.domain.errors import NotFound
from evgrade.domain.models import Evaluation, Metrics
from evgrade.store.tables import models as tables


def add(
    connection: Connection, evaluation: Evaluation, appraiser: str, fingerprints: Mapping[str, str]
) -> int:
    """Store an evaluation, and give its figures to the models with the same fingerprint."""
    model = tables.Model
    for recipe, fingerprint in fingerprints.items():
        same = update(model).where(model.fingerprint == fingerprint, model.appraiser == appraiser)
        connection.execute(same.values(metrics=evaluation.recipes[recipe].to_json()))
    new = insert(tables.Evaluation).values(
        fingerprints=dict(fingerprints), result=evaluation.to_json(), appraiser=appraiser
    )
    return connection.execute(new.returning(tables.Evaluation.id)).scalar_one()


def get(connection: Connection, evaluation_id: int) -> Evaluation:
    table = tables.Evaluation
    if found := connection.scalar(select(table.result).where(table.id == evaluation_id)):
        return Evaluation.from_json(found)
    raise NotFound(f"There is no evaluation {evaluation_id}. See reporting.evaluations.")


def latest_metrics(
    connection: Connection, recipe: str, fingerprint: str, appraiser: str
) -> Metrics | None:
    """Give a recipe's newest figures for this fingerprint and version of the reader."""
    table = tables.Evaluation
    found = connection.scalar(
        select(table.result["recipes"][recipe])
        .where(table.fingerprints.contains({recipe: fingerprint}), table.appraiser == appraiser)
        .order_by(table.id.desc())
        .limit(1)
    )
    return Metrics.from_json(found) if found else None
