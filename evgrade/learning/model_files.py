"""Model files: JSON and plain arrays. They outlive library upgrades, and loading runs no code."""

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evgrade.domain.errors import EvgradeError

FORMAT = 1
Arrays = Mapping[str, NDArray[Any]]


def write_model(folder: Path, kind: str, settings: Mapping[str, Any], arrays: Arrays) -> None:
    """Write a model's kind and settings as JSON, and its arrays beside them."""
    folder.mkdir(parents=True, exist_ok=True)
    manifest = {"format": FORMAT, "kind": kind, "settings": settings}
    (folder / "model.json").write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")
    np.savez_compressed(folder / "arrays.npz", allow_pickle=False, **arrays)


def read_kind(folder: Path) -> str:
    """Read which kind of model a folder holds."""
    return _read_manifest(folder)["kind"]


def read_model(folder: Path) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """Read back the settings and the arrays that `write_model` was given."""
    settings = _read_manifest(folder)["settings"]
    try:
        with (folder / "arrays.npz").open("rb") as file, np.load(file, allow_pickle=False) as npz:
            return settings, dict(npz)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise EvgradeError(f"The model in {folder} is damaged: {error}") from error


def _read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / "model.json").read_text(encoding="utf-8"))
        written_as = manifest["format"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise EvgradeError(f"{folder} holds no readable evgrade model: {error}") from error
    if written_as > FORMAT:
        raise EvgradeError(f"The model in {folder} was made by a newer evgrade. Upgrade evgrade.")
    return manifest
