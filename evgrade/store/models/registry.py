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


class Contents(NamedTuple):
    """What a model's files hold."""

    folder: Path
    digest: str
    members: Sequence[str]
    feature_sets: Sequence[str]
    needs_torch: bool


class Learnt(NamedTuple):
    """What a model was trained on. A packaged one does not say."""

    label_ids: Sequence[int] = ()
    evidence_keys: Sequence[str] = ()  # PMIDs and questions
    fingerprint: str | None = None  # of recipe, labels and settings; ties it to an evaluation


def lock(connection: Connection) -> None:
    """Changes to the models take turns."""
    lock_until_commit(connection, Lock.MODELS)


def add(
    connection: Connection, name: str, made: Provenance, contents: Contents, learnt: Learnt
) -> Model:
    """Store a model as the next version of its name."""
    lock(connection)
    table = tables.Model
    latest = connection.scalar(select(func.max(table.version)).where(table.name == name))
    new = insert(table).values(
        name=name,
        version=(latest or 0) + 1,
        origin=made.origin,
        recipe=made.recipe,
        recipe_version=made.recipe_version,
        appraiser=made.appraiser,
        reader=made.reader,
        trained_on=made.trained_on,
        metrics=made.metrics and made.metrics.to_json(),
        base_id=made.base_id,
        digest=contents.digest,
        members=list(contents.members),
        feature_sets=list(contents.feature_sets),
        needs_torch=contents.needs_torch,
        label_ids=list(learnt.label_ids),
        evidence_keys=list(learnt.evidence_keys),
        fingerprint=learnt.fingerprint,
    )
    model_id = connection.execute(new.returning(table.id)).scalar_one()
    for path in files_in(contents.folder):
        with (contents.folder / path).open("rb") as file:
            for part in range((contents.folder / path).stat().st_size // PART_BYTES + 1):
                row = {"path": path, "part": part, "data": file.read(PART_BYTES)}
                connection.execute(insert(tables.ModelFile).values(model_id=model_id, **row))
    return get(connection, model_id)


def files_in(folder: Path) -> list[str]:
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def copy_files(connection: Connection, model_id: int, folder: Path) -> None:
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
    found = _select(connection, "name = :name AND digest = :digest", name=name, digest=digest)
    return found[-1] if found else None


def find(connection: Connection, name: str) -> Model:
    """NAME is that name's newest version, and NAME@2 its second."""
    plain, _, version = name.partition("@")
    where = "name = :name AND :version IN ('', version::text)"
    if found := _select(connection, where, name=plain, version=version):
        return found[0]
    raise NotFound(f"There is no model {name!r}.", remedy=Remedy.LIST_MODELS)


def evidence_keys(connection: Connection, model_id: int) -> set[str]:
    sql = "SELECT evidence_keys FROM models WHERE id = :id"
    return set(run(connection, sql, id=model_id).scalar_one())


def active(connection: Connection) -> Model | None:
    found = _select(connection, "id = (SELECT model_id FROM activations ORDER BY id DESC LIMIT 1)")
    return found[0] if found else None


def activate(connection: Connection, model_id: int, reason: str) -> None:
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


def before_active(connection: Connection) -> Model | None:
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
