"""The model registry: packaged and trained models, their files, and which one is active."""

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
    """List the models that ship with evgrade."""
    return sorted(card.parent.name for card in _PACKAGED.glob(f"*/{CARD}"))


def active(connection: Connection) -> Model:
    """Give the model that new jobs use, activating the starter if there is none yet."""
    if model := stored.active(connection):
        return model
    starter = _install_packaged(connection, STARTER)
    if model := stored.active(connection):
        return model
    stored.activate(connection, starter.id, "the first model")
    return starter


def find(connection: Connection, name: str) -> Model:
    """Find a model by NAME or NAME@VERSION, installing it first if it is packaged."""
    if (plain := name.partition("@")[0]) in packaged_names():
        _install_packaged(connection, plain)
    return stored.find(connection, name)


def get(connection: Connection, model_id: int) -> Model:
    return stored.get(connection, model_id)


def register(
    connection: Connection,
    name: str,
    grader: Grader,
    provenance: Provenance,
    training_set: stored.TrainingSet,
) -> Model:
    """Store a trained grader as the next version of its name."""
    with tempfile.TemporaryDirectory() as scratch:
        grader.save(Path(scratch))
        return stored.add(
            connection, name, provenance, _model_files(grader, Path(scratch)), training_set
        )


def load(workspace: Workspace, model: Model) -> Grader:
    """Load a model's grader, copying its files from the database to the local cache once."""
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
    """Write a model's files and its card to a folder, as the wheel packages them."""
    with tempfile.TemporaryDirectory() as scratch:
        stored.copy_files(connection, model.id, Path(scratch))
        shutil.copytree(scratch, folder, dirs_exist_ok=True)
    folder.chmod(0o755)
    provenance = model.provenance
    card = {
        "recipe": provenance.recipe,
        "recipe_version": provenance.recipe_version,
        "appraiser": provenance.appraiser,
        "trained_on": provenance.trained_on,
        "metrics": provenance.metrics and provenance.metrics.to_json(),
    }
    (folder / CARD).write_text(json.dumps(card, indent=1) + "\n", encoding="utf-8")


def list_models(connection: Connection) -> list[ModelCard]:
    """Give the card of every stored and packaged model, newest first."""
    active(connection)
    for name in packaged_names():
        _install_packaged(connection, name)
    return [model_card(connection, model) for model in stored.newest_first(connection)]


def model_card(connection: Connection, model: Model) -> ModelCard:
    base_id = model.provenance.base_id
    return ModelCard(
        model,
        model.id == active(connection).id,
        stored.get(connection, base_id).name if base_id else None,
        retrainings.promotion_reasons(connection).get(model.name),
        get_reader(model.provenance.reader).version,
    )


def has_newer_starter(connection: Connection) -> bool:
    """Tell whether the active model is built on a starter that a newer one has replaced."""
    if not (model := stored.active(connection)):
        return False
    while model.provenance.base_id:
        model = stored.get(connection, model.provenance.base_id)
    is_starter = (
        model.provenance.origin == Origin.PACKAGED and model.name.partition("@")[0] == STARTER
    )
    return is_starter and model.provenance.appraiser != _packaged_card(STARTER)["appraiser"]


def promote(connection: Connection, name: str) -> Model:
    """Make the named model the active one."""
    active(connection)
    model = find(connection, name)
    stored.activate(connection, model.id, "promoted by hand")
    return model


def roll_back(connection: Connection) -> Model:
    """Reactivate the model that was active before the latest promotion."""
    return stored.roll_back(connection)


def _install_packaged(connection: Connection, name: str) -> Model:
    """Copy a packaged model into the database, where it outlasts upgrades of evgrade."""
    folder = _PACKAGED / name
    digest = _digest(folder)
    if model := stored.with_digest(connection, name, digest):
        return model
    stored.lock(connection)
    if model := stored.with_digest(connection, name, digest):
        return model
    card = _packaged_card(name)
    provenance = Provenance(
        Origin.PACKAGED,
        card["recipe"],
        card["recipe_version"],
        card["appraiser"],
        card["trained_on"],
        card["metrics"] and Metrics.from_json(card["metrics"]),
    )
    return stored.add(
        connection,
        name,
        provenance,
        _model_files(load_grader(folder), folder),
        stored.TrainingSet(),
    )


def _packaged_card(name: str) -> Any:
    return json.loads((_PACKAGED / name / CARD).read_text(encoding="utf-8"))


def _model_files(grader: Grader, folder: Path) -> stored.ModelFiles:
    return stored.ModelFiles(
        folder, _digest(folder), grader.members, grader.feature_sets, grader.needs_torch
    )


def _digest(folder: Path) -> str:
    """Hash the names and contents of a folder's files."""
    digest = hashlib.sha256()
    for path in stored.files_in(folder):
        with (folder / path).open("rb") as file:
            digest.update(path.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]


def rollback_target(connection: Connection) -> Model | None:
    """Give the model that a rollback would make active."""
    return stored.rollback_target(connection)


def switch(connection: Connection, to: int | None, *, seen_active: int) -> Model:
    """Promote the model with the id `to`, or without it roll back, for a page.

    It is refused if `seen_active` is no longer the active model.
    """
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
