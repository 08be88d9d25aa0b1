"""Models, their files, and which one is active."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, insert, select

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import EvgradeError, NotFound
from evgrade.domain.models import Metrics, Model, Origin, Provenance
from evgrade.store.database import Lock, driver, lock_until_commit, run
from evgrade.store.tables import models as tables

PART_BYTES = 16 * 2**20


class ModelFiles(NamedTuple):
    """A folder of a model's files, and what grading with them needs."""

    folder: Path
    digest: str
    members: Sequence[str]
    feature_sets: Sequence[str]
    needs_torch: bool


class TrainingSet(NamedTuple):
    """What a model was trained on. It is empty for a packaged one."""

    label_ids: Sequence[int] = ()
    evidence_keys: Sequence[str] = ()  # PMIDs and questions
    fingerprint: str | None = None  # of recipe, labels and settings; ties it to an evaluation


def lock(connection: Connection) -> None:
    """Hold off other changes to the models until commit."""
    lock_until_commit(connection, Lock.MODELS)


def add(
    connection: Connection,
    name: str,
    provenance: Provenance,
    contents: ModelFiles,
    training_set: TrainingSet,
) -> Model:
    """Store a model as the next version of its name."""
    lock(connection)
    table = tables.Model
    latest = connection.scalar(select(func.max(table.version)).where(table.name == name))
    new = insert(table).values(
        name=name,
        version=(latest or 0) + 1,
        origin=provenance.origin,
        recipe=provenance.recipe,
        recipe_version=provenance.recipe_version,
        appraiser=provenance.appraiser,
        reader=provenance.reader,
        trained_on=provenance.trained_on,
        metrics=provenance.metrics and provenance.metrics.to_json(),
        base_id=provenance.base_id,
        digest=contents.digest,
        members=list(contents.members),
        feature_sets=list(contents.feature_sets),
        needs_torch=contents.needs_torch,
        label_ids=list(training_set.label_ids),
        evidence_keys=list(training_set.evidence_keys),
        fingerprint=training_set.fingerprint,
    )
    model_id = connection.execute(new.returning(table.id)).scalar_one()
    for path in files_in(contents.folder):
        with (contents.folder / path).open("rb") as file:
            for part in range((contents.folder / path).stat().st_size // PART_BYTES + 1):
                row = {"path": path, "part": part, "data": file.read(PART_BYTES)}
                connection.execute(insert(tables.ModelFile).values(model_id=model_id, **row))
    return get(connection, model_id)


def files_in(folder: Path) -> list[str]:
    """List a folder's files at any depth, as sorted relative paths."""
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def copy_files(connection: Connection, model_id: int, folder: Path) -> None:
    """Write a stored model's files into a folder."""
    with driver(connection).cursor(binary=True) as cursor:
        sql = "SELECT path, data FROM model_files WHERE model_id = %s ORDER BY path, part"
        for path, data in cursor.stream(sql, (model_id,)):
            target = folder / path
            if not target.resolve().is_relative_to(folder.resolve()):
                raise EvgradeError(f"Model {model_id} names a file outside its folder.")
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("ab") as file:
                file.write(data)


def get(connection: Connection, model_id: int) -> Model:
    return _select(connection, "id = :id", id=model_id)[0]


def newest_first(connection: Connection) -> list[Model]:
    return _select(connection, "true")


def with_digest(connection: Connection, name: str, digest: str) -> Model | None:
    """Find the first version of a name that has exactly these files."""
    found = _select(connection, "name = :name AND digest = :digest", name=name, digest=digest)
    return found[-1] if found else None


def find(connection: Connection, name: str) -> Model:
    """Find a model: NAME is that name's newest version, and NAME@2 its second."""
    plain, _, version = name.partition("@")
    where = "name = :name AND :version IN ('', version::text)"
    if found := _select(connection, where, name=plain, version=version):
        return found[0]
    raise NotFound(f"There is no model {name!r}.", remedy=Remedy.LIST_MODELS)


def evidence_keys(connection: Connection, model_id: int) -> set[str]:
    """Give the PMIDs and questions that a model was trained on."""
    sql = "SELECT evidence_keys FROM models WHERE id = :id"
    return set(run(connection, sql, id=model_id).scalar_one())


def active(connection: Connection) -> Model | None:
    """Give the model that was activated last."""
    found = _select(connection, "id = (SELECT model_id FROM activations ORDER BY id DESC LIMIT 1)")
    return found[0] if found else None


def activate(connection: Connection, model_id: int, reason: str) -> None:
    """Make a model the active one, unless it is already."""
    lock(connection)
    run(
        connection,
        """WITH latest AS (SELECT * FROM activations ORDER BY id DESC LIMIT 1)
        INSERT INTO activations (model_id, previous_id, reason)
        SELECT :model, (SELECT id FROM latest), :reason
        WHERE :model NOT IN (SELECT model_id FROM latest)""",
        model=model_id,
        reason=reason,
    )


def rollback_target(connection: Connection) -> Model | None:
    """Give the model that a rollback would make active."""
    model_id = run(
        connection,
        """SELECT model_id FROM activations
        WHERE id = (SELECT previous_id FROM activations ORDER BY id DESC LIMIT 1)""",
    ).scalar()
    return model_id and get(connection, model_id)


def roll_back(connection: Connection) -> Model:
    """Undo the promotion in force. Repeated, it walks back through the earlier ones."""
    lock(connection)
    model_id = run(
        connection,
        """INSERT INTO activations (model_id, previous_id, reason)
        SELECT model_id, previous_id, 'rollback' FROM activations
        WHERE id = (SELECT previous_id FROM activations ORDER BY id DESC LIMIT 1)
        RETURNING model_id""",
    ).scalar()
    if model_id is None:
        raise EvgradeError("There is no earlier model to go back to.")
    return get(connection, model_id)


def prune(connection: Connection, keep: int) -> None:
    """Delete older retraining candidates that were never active and that no job used."""
    lock(connection)
    run(
        connection,
        """DELETE FROM models WHERE id IN (
            SELECT id FROM models WHERE origin = 'retrained'
                AND id NOT IN (SELECT model_id FROM activations UNION SELECT model_id FROM jobs)
            ORDER BY id DESC OFFSET :keep)""",
        keep=keep,
    )


def _select(connection: Connection, where: str, **parameters: Any) -> list[Model]:
    """Read the models that meet an SQL condition, newest first."""
    rows = run(
        connection,
        f"""SELECT id, model, digest, members, feature_sets, needs_torch, created_at, origin,
            recipe, recipe_version, appraiser, trained_on, metrics, base_id, reader
        FROM models JOIN named_models USING (id) WHERE {where} ORDER BY id DESC""",
        **parameters,
    )
    return [
        Model(
            row.id,
            row.model,
            row.digest,
            tuple(row.members),
            tuple(row.feature_sets),
            row.needs_torch,
            row.created_at,
            Provenance(
                Origin(row.origin),
                row.recipe,
                row.recipe_version,
                row.appraiser,
                row.trained_on,
                Metrics.from_json(row.metrics) if row.metrics else None,
                row.base_id,
                row.reader,
            ),
        )
        for row in rows
    ]
