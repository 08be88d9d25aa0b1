"""Checking and converting the arguments of the public Python functions."""

import os
from collections.abc import Iterable
from pathlib import Path

from evgrade.domain.errors import InputError

PathLike = str | os.PathLike[str]


def as_path(given: PathLike) -> Path:
    """Convert a path argument, expanding `~/`."""
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"{given!r:.40} is not a file's path.")
    return Path(with_home(os.fspath(given)))


def with_home(text: str) -> str:
    """Expand a leading `~/`, but no other name that begins with a tilde."""
    return str(Path.home()) + text[1:] if text.startswith("~/") else text


def as_paths(given: PathLike | Iterable[PathLike] | None) -> list[Path]:
    """Convert one path, several or None to a list of paths."""
    if given is None:
        return []
    if isinstance(given, str | bytes | os.PathLike) or not isinstance(given, Iterable):
        return [as_path(given)]
    return [as_path(each) for each in given]


def as_text(given: object) -> str | None:
    """Convert a name to text, and a data frame's empty cell to None."""
    from evgrade.inputs.text import is_missing

    if is_missing(given):
        return None
    if "\0" in (text := str(given)):
        raise InputError(f"{text!r:.40} holds a NUL character, which cannot be stored.")
    return text


def as_number(given: int | str, what: str) -> int:
    """Convert an id to a whole number. `what` names it in the error."""
    if not (text := str(given).strip()).isdecimal() or len(text) > 18:
        raise InputError(f"{text[:40]!r} is not {what}.")
    return int(text)


def as_job_id(given: int) -> int:
    return as_number(given, "a job's id")
