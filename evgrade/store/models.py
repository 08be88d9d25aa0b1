"""Models, their files, and which one is active."""

from pathlib import Path

from sqlalchemy import delete, func, insert, select
from sqlalchemy.orm import Session

from evgrade.domain.errors import EvgradeError, InputError
from evgrade.store.database import Lock, driver, lock_until_commit
from evgrade.store.tables import Activation, Job, Model, ModelFile

PART_BYTES = 16 * 2**20


def lock(session: Session) -> None:
    """Changes to the models take turns."""
    lock_until_commit(session.connection(), Lock.MODELS)


def add(session: Session, model: Model, folder: Path) -> None:
    """Store a model as the next version of its name."""
    lock(session)
    latest = session.scalar(select(func.max(Model.version)).where(Model.name == model.name))
    model.version = (latest or 0) + 1
    session.add(model)
    session.flush()
    for path in files_in(folder):
        with (folder / path).open("rb") as file:
            for part in range((folder / path).stat().st_size // PART_BYTES + 1):
                row = {"path": path, "part": part, "data": file.read(PART_BYTES)}
                session.execute(insert(ModelFile).values(model_id=model.id, **row))


def files_in(folder: Path) -> list[str]:
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def copy_files(session: Session, model_id: int, folder: Path) -> None:
    with driver(session.connection()).cursor(binary=True) as cursor:
        sql = "SELECT path, data FROM model_files WHERE model_id = %s ORDER BY path, part"
        for path, data in cursor.stream(sql, (model_id,)):
            target = folder / path
            if not target.resolve().is_relative_to(folder.resolve()):
                raise EvgradeError(f"Model {model_id} names a file outside its folder.")
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("ab") as file:
                file.write(data)


def find(session: Session, label: str) -> Model:
    """NAME is that name's newest version, and NAME@2 its second."""
    name, _, version = label.partition("@")
    named = session.scalars(select(Model).where(Model.name == name).order_by(Model.version.desc()))
    for model in named.all():
        if version in ("", str(model.version)):
            return model
    raise InputError(
        f"There is no model {label!r}. `evgrade models list` shows the stored ones, "
        "and `evgrade train RECIPE` makes one."
    )


def latest_activation(session: Session) -> Activation | None:
    return session.scalar(select(Activation).order_by(Activation.id.desc()).limit(1))


def activate(session: Session, model_id: int, reason: str) -> None:
    lock(session)
    current = latest_activation(session)
    if current is None or current.model_id != model_id:
        session.add(
            Activation(model_id=model_id, previous_id=current and current.id, reason=reason)
        )
        session.flush()


def roll_back(session: Session) -> int:
    """Undo the promotion in force. Repeated, it walks back through the earlier ones."""
    lock(session)
    current = latest_activation(session)
    if current is None or current.previous_id is None:
        raise EvgradeError("There is no earlier model to go back to.")
    earlier = session.get_one(Activation, current.previous_id)
    session.add(
        Activation(model_id=earlier.model_id, previous_id=earlier.previous_id, reason="rollback")
    )
    return earlier.model_id


def prune(session: Session, keep: int) -> int:
    """Delete older retraining candidates that were never active and that no job used."""
    lock(session)
    unused = (
        select(Model.id)
        .where(Model.origin == "retrained")
        .where(Model.id.not_in(select(Activation.model_id)), Model.id.not_in(select(Job.model_id)))
        .order_by(Model.id.desc())
        .offset(keep)
    )
    return len(session.scalars(delete(Model).where(Model.id.in_(unused)).returning(Model.id)).all())
