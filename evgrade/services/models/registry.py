"""Stored models: the packaged ones, the active one, and getting their files to any machine."""

import hashlib
import json
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from evgrade import graders
from evgrade.domain.errors import Conflict, NotFound
from evgrade.domain.models import Metrics, Model, ModelCard, Origin, Provenance
from evgrade.graders.base import Grader
from evgrade.graders.registry import load_grader
from evgrade.readers.registry import get_reader
from evgrade.services.workspace import Workspace
from evgrade.store.models import registry as stored
from evgrade.store.models import retrainings

STARTER = "starter"
CARD = "card.json"
_PACKAGED = Path(graders.__file__).with_name("packaged")


def packaged_names() -> list[str]:
    return sorted(card.parent.name for card in _PACKAGED.glob(f"*/{CARD}"))


def active(connection: Connection) -> Model:
    """The starter, until another is promoted."""
    if model := stored.active(connection):
        return model
    starter = _install(connection, STARTER)
    if model := stored.active(connection):
        return model
    stored.activate(connection, starter.id, "the first model")
    return starter


def find(connection: Connection, name: str) -> Model:
    if (plain := name.partition("@")[0]) in packaged_names():
        _install(connection, plain)
    return stored.find(connection, name)


def get(connection: Connection, model_id: int) -> Model:
    return stored.get(connection, model_id)


def register(
    connection: Connection, name: str, grader: Grader, made: Provenance, learnt: stored.Learnt
) -> Model:
    with tempfile.TemporaryDirectory() as scratch:
        grader.save(Path(scratch))
        return stored.add(connection, name, made, _contents(grader, Path(scratch)), learnt)


def load(workspace: Workspace, model: Model) -> Grader:
    cache = workspace.settings.home / "models"
    folder = cache / model.digest
    if not folder.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with (
            tempfile.TemporaryDirectory(dir=cache) as scratch,
            workspace.transaction() as connection,
        ):
            stored.copy_files(connection, model.id, Path(scratch, "model"))
            with suppress(OSError):  # another process got there first
                Path(scratch, "model").rename(folder)
    return load_grader(folder)


def export(connection: Connection, model: Model, folder: Path) -> None:
    """Write a model as the wheel packages it."""
    with tempfile.TemporaryDirectory() as scratch:
        stored.copy_files(connection, model.id, Path(scratch))
        shutil.copytree(scratch, folder, dirs_exist_ok=True)
    folder.chmod(0o755)
    made = model.made
    card = {
        "recipe": made.recipe,
        "recipe_version": made.recipe_version,
        "appraiser": made.appraiser,
        "trained_on": made.trained_on,
        "metrics": made.metrics and made.metrics.to_json(),
    }
    (folder / CARD).write_text(json.dumps(card, indent=1) + "\n", encoding="utf-8")


def list_models(connection: Connection) -> list[ModelCard]:
    """Newest first."""
    active(connection)
    for name in packaged_names():
        _install(connection, name)
    return [card_of(connection, model) for model in stored.newest_first(connection)]


def card_of(connection: Connection, model: Model) -> ModelCard:
    base_id = model.made.base_id
    return ModelCard(
        model,
        model.id == active(connection).id,
        stored.get(connection, base_id).name if base_id else None,
        retrainings.gate_reasons(connection).get(model.name),
        get_reader(model.made.reader).version,
    )


def has_newer_starter(connection: Connection) -> bool:
    """Whether the active model rests on a starter that was made for an earlier appraiser."""
    if not (model := stored.active(connection)):
        return False
    while model.made.base_id:
        model = stored.get(connection, model.made.base_id)
    is_starter = model.made.origin == Origin.PACKAGED and model.name.partition("@")[0] == STARTER
    return (
        is_starter and model.made.appraiser != get_reader().version == _card(STARTER)["appraiser"]
    )


def promote(connection: Connection, name: str) -> Model:
    active(connection)
    model = find(connection, name)
    stored.activate(connection, model.id, "promoted by hand")
    return model


def roll_back(connection: Connection) -> Model:
    return stored.roll_back(connection)


def _install(connection: Connection, name: str) -> Model:
    """Copy a packaged model into the database, where it outlasts upgrades of evgrade."""
    folder = _PACKAGED / name
    digest = _digest(folder)
    if model := stored.with_digest(connection, name, digest):
        return model
    stored.lock(connection)
    if model := stored.with_digest(connection, name, digest):
        return model
    card = _card(name)
    made = Provenance(
        Origin.PACKAGED,
        card["recipe"],
        card["recipe_version"],
        card["appraiser"],
        card["trained_on"],
        card["metrics"] and Metrics.from_json(card["metrics"]),
    )
    return stored.add(
        connection, name, made, _contents(load_grader(folder), folder), stored.Learnt()
    )


def _card(name: str) -> Any:
    return json.loads((_PACKAGED / name / CARD).read_text(encoding="utf-8"))


def _contents(grader: Grader, folder: Path) -> stored.Contents:
    return stored.Contents(
        folder, _digest(folder), grader.members, grader.feature_sets, grader.needs_torch
    )


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in stored.files_in(folder):
        with (folder / path).open("rb") as file:
            digest.update(path.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]


def before_active(connection: Connection) -> Model | None:
    """The model that a rollback would make active."""
    return stored.before_active(connection)


def switch(connection: Connection, to: int | None, *, seen_active: int) -> Model:
    """Promotes the model with the id `to`, or without it rolls back."""
    stored.lock(connection)
    if (current := active(connection)).id != seen_active:
        raise Conflict(f"Meanwhile {current.name} became the active model. Nothing was changed.")
    if to is None:
        return roll_back(connection)
    # Not by name: that of a first version also means the latest.
    for model in stored.newest_first(connection):
        if model.id == to:
            stored.activate(connection, model.id, "promoted by hand")
            return model
    raise NotFound(f"There is no model {to}. Old candidates are deleted.")
