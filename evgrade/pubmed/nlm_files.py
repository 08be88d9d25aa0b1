"""NLM's baseline and update files: their names, their order and their checksums."""

import hashlib
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from evgrade.domain.errors import EvgradeError

_NAME = re.compile(r"pubmed([0-9]{2})n([0-9]{4})\.xml\.gz", re.IGNORECASE)
_MD5 = re.compile(rb"\b[0-9a-f]{32}\b")


class FileNumber(NamedTuple):
    """The year and number in an NLM file's name. Numbers run on from baseline to updates."""

    year: int
    number: int

    def __str__(self) -> str:
        return f"pubmed{self.year:02}n{self.number:04}.xml.gz"

    def __int__(self) -> int:
        return self.year * 10_000 + self.number

    @classmethod
    def of(cls, key: int) -> "FileNumber":
        """Make one from its stored form, such as 260123 for pubmed26n0123."""
        return cls(*divmod(key, 10_000))


class SyncPlan(NamedTuple):
    """The files that can be applied now, and the missing one that holds up the rest."""

    ready: list[FileNumber]  # in the order in which to apply them
    gap: FileNumber | None  # the file that keeps others waiting
    behind_gap: int


def list_files(folder: Path) -> dict[FileNumber, Path]:
    """Find NLM's files in a folder and in the folders directly below it."""
    try:
        entries = sorted(folder.iterdir())
        for below in filter(_is_readable_folder, list(entries)):
            entries += sorted(below.iterdir())
    except OSError as error:
        raise EvgradeError(f"Cannot read the folder {error.filename}: {error.strerror}.") from None
    named = ((_NAME.fullmatch(path.name), path) for path in entries)
    return {FileNumber(int(name[1]), int(name[2])): path for name, path in named if name}


def is_baseline(path: Path) -> bool:
    """Whether a file is part of the yearly baseline. Only the name of its folder tells."""
    return "baseline" in path.parent.name.lower()


def plan_sync(
    files: Mapping[FileNumber, Path], last: FileNumber | None, start: FileNumber | None = None
) -> SyncPlan:
    """Order the files after the `last` applied: the rest of its year, then the newest year.

    A new baseline replaces all before it, so a gap in the old year does not hold it up.
    """
    newest = max(files, default=FileNumber(0, 0)).year
    ready = _consecutive_files(files, last._replace(number=last.number + 1)) if last else []
    if last and last.year >= newest:
        newest, wanted = last.year, FileNumber(last.year, last.number + 1 + len(ready))
    else:
        wanted = FileNumber(newest, 1)
    if start and start.year == newest and wanted < start:
        wanted = start
    ready += (more := _consecutive_files(files, wanted))
    gap = FileNumber(newest, wanted.number + len(more))
    behind_gap = sum(file_number > gap for file_number in files)
    return SyncPlan(ready, gap if behind_gap else None, behind_gap)


def check_md5(path: Path) -> None:
    """Raise unless a file matches the .md5 file beside it, in NLM's form or in md5sum's."""
    beside = path.with_name(f"{path.name}.md5")
    try:
        with beside.open("rb") as stream:
            stated = _MD5.search(stream.read(1000).lower())
        with path.open("rb") as stream:
            found = hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False))
    except OSError as error:
        if not beside.exists():
            raise EvgradeError(f"{path.name} has no {beside.name} beside it.") from None
        raise EvgradeError(f"Cannot read {error.filename or path}: {error.strerror}.") from None
    if not stated:
        raise EvgradeError(f"{beside.name} holds no checksum. Download it again.")
    if stated[0].decode() != found.hexdigest():
        raise EvgradeError(
            f"{path.name} does not match its .md5: it is damaged, or still being downloaded."
        )


def _is_readable_folder(path: Path) -> bool:
    # A disk's own lost+found is closed to all but root.
    return path.is_dir() and not path.name.startswith(".") and os.access(path, os.R_OK)


def _consecutive_files(files: Mapping[FileNumber, Path], first: FileNumber) -> list[FileNumber]:
    run: list[FileNumber] = []
    while (file_number := FileNumber(first.year, first.number + len(run))) in files:
        run.append(file_number)
    return run
