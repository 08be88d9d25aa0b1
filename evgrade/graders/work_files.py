"""Intermediate results of training, kept under a hash of all they depend on."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def fingerprint(*parts: object) -> str:
    """Hash values into a cache key: arrays by their bytes, and anything else by its repr."""
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            digest.update(repr((part.shape, part.dtype.str)).encode())
            digest.update(np.ascontiguousarray(part).data)
        else:
            digest.update(repr(part).encode())
        digest.update(b"\0")
    return digest.hexdigest()[:32]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary file to write, which becomes `path` only when it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"draft-{os.getpid()}-{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class ArrayCache:
    """Arrays by key, in a subfolder of the work folder or, without one, in memory."""

    def __init__(self, work_folder: Path | None, name: str) -> None:
        self._folder = work_folder / name if work_folder else None
        self._memory: dict[str, NDArray[Any]] = {}

    def get(self, key: str, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        """Return the array that is cached under `key`, computing it first if need be."""
        if self._folder is None:
            if key not in self._memory:
                self._memory[key] = compute()
            return self._memory[key]
        path = self._folder / f"{key}.npy"
        try:
            return np.load(path, allow_pickle=False)
        except (FileNotFoundError, ValueError, EOFError):  # absent, or cut short by a power loss
            array = compute()
        with replacing(path) as draft:
            np.save(draft, array, allow_pickle=False)
        return array
