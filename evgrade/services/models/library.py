"""Stored models: the packaged ones, the active one, and getting their files to any machine."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from evgrade import graders
from evgrade.graders.base import Grader
from evgrade.graders.registry import load_grader
from evgrade.services.workspace import Workspace
from evgrade.store import models as stored
from evgrade.store.database import run
from evgrade.store.tables import Decision, Model

STARTER = "starter"
CARD = "card.json"
_PACKAGED = Path(graders.__file__).with_name("packaged")


def packaged_names() -> list[str]:
    return sorted(card.parent.name for card in _PACKAGED.glob(f"*/{CARD}"))


def active(session: Session) -> Model:
    """The starter, until another is promoted."""
    if (activation := stored.latest_activation(session)) is None:
        starter = _install(session, STARTER)
        if (activation := stored.latest_activation(session)) is None:
            stored.activate(session, starter.id, "the first model")
            return starter
    return session.get_one(Model, activation.model_id)


def find(session: Session, label: str) -> Model:
    if label in packaged_names():
        _install(session, label)
    return stored.find(session, label)


def register(session: Session, grader: Grader, folder: Path, **columns: Any) -> Model:
    """Store the files that `grader` has saved in `folder`."""
    model = Model(
        **{"label_ids": [], "evidence_keys": [], **columns},
        digest=_digest(folder),
        members=list(grader.members),
        feature_sets=list(grader.feature_sets),
        needs_torch=grader.needs_torch,
    )
    stored.add(session, model, folder)
    return model


def load(workspace: Workspace, model_id: int) -> Grader:
    with workspace.transaction() as session:
        cache = workspace.settings.home / "models"
        folder = cache / session.get_one(Model, model_id).digest
        if not folder.exists():
            cache.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                stored.copy_files(session, model_id, Path(scratch, "model"))
                with suppress(OSError):  # another process got there first
                    Path(scratch, "model").rename(folder)
    return load_grader(folder)


def export(workspace: Workspace, model: Model, folder: Path) -> None:
    """Write a model as the wheel packages it."""
    with tempfile.TemporaryDirectory() as scratch, workspace.transaction() as session:
        stored.copy_files(session, model.id, Path(scratch))
        shutil.copytree(scratch, folder, dirs_exist_ok=True)
    folder.chmod(0o755)
    fields = ("recipe", "recipe_version", "trained_on", "metrics")
    card = json.dumps({name: getattr(model, name) for name in fields}, indent=1)
    (folder / CARD).write_text(card + "\n", encoding="utf-8")


def list_models(workspace: Workspace) -> list[Mapping[str, Any]]:
    with workspace.transaction() as session:
        active(session)
        for name in packaged_names():
            _install(session, name)
        sql = "SELECT * FROM reporting.model_metrics ORDER BY created_at DESC"
        return [dict(row) for row in run(session.connection(), sql).mappings()]


def describe(workspace: Workspace, label: str | None) -> dict[str, Any]:
    with workspace.transaction() as session:
        current = active(session)
        model = find(session, label) if label else current
        decision = session.scalar(select(Decision.reason).where(Decision.candidate == model.label))
        fields = ("recipe", "recipe_version", "origin", "trained_on", "created_at", "needs_torch")
        return {
            "model": model.label,
            "active": model.id == current.id,
            **{name: getattr(model, name) for name in (*fields, "members", "feature_sets")},
            "built_on": session.get_one(Model, model.base_id).label if model.base_id else None,
            "decision": decision,
            "metrics": model.metrics,
        }


def promote(workspace: Workspace, label: str) -> str:
    with workspace.transaction() as session:
        active(session)
        model = find(session, label)
        stored.activate(session, model.id, "promoted by hand")
        return model.label


def roll_back(workspace: Workspace) -> str:
    with workspace.transaction() as session:
        return session.get_one(Model, stored.roll_back(session)).label


def _install(session: Session, name: str) -> Model:
    """Copy a packaged model into the database, where it outlasts upgrades of evgrade."""
    folder = _PACKAGED / name
    same = select(Model).where(Model.name == name, Model.digest == _digest(folder)).limit(1)
    if model := session.scalar(same):
        return model
    stored.lock(session)
    card = json.loads((folder / CARD).read_text(encoding="utf-8"))
    return session.scalar(same) or register(
        session, load_grader(folder), folder, name=name, origin="packaged", **card
    )


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in stored.files_in(folder):
        with (folder / path).open("rb") as file:
            digest.update(path.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]
