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


class Serial(NamedTuple):
    """A file's place. A year's numbers start at 1, and run on from baseline to updates."""

    year: int
    number: int

    def __str__(self) -> str:
        return f"pubmed{self.year:02}n{self.number:04}.xml.gz"

    def __int__(self) -> int:
        return self.year * 10_000 + self.number

    @classmethod
    def of(cls, key: int) -> "Serial":
        return cls(*divmod(key, 10_000))


class Plan(NamedTuple):
    ready: list[Serial]  # in the order in which to apply them
    gap: Serial | None  # the file that keeps others waiting
    behind_gap: int


def list_files(folder: Path) -> dict[Serial, Path]:
    """Those in the folder and in the folders directly below it, such as NLM's own two."""
    try:
        entries = sorted(folder.iterdir())
        for below in filter(_may_hold_files, list(entries)):
            entries += sorted(below.iterdir())
    except OSError as error:
        raise EvgradeError(f"Cannot read the folder {error.filename}: {error.strerror}.") from None
    named = ((_NAME.fullmatch(path.name), path) for path in entries)
    return {Serial(int(name[1]), int(name[2])): path for name, path in named if name}


def is_baseline(path: Path) -> bool:
    """Only its folder tells: the number at which the updates begin changes every year."""
    return "baseline" in path.parent.name.lower()


def plan(files: Mapping[Serial, Path], last: Serial | None, start: Serial | None = None) -> Plan:
    """What follows the `last` applied: the rest of its year, then the newest year from its start.

    A new baseline replaces all before it, so a gap in the old year does not hold it up.
    """
    newest = max(files, default=Serial(0, 0)).year
    ready = _unbroken(files, last._replace(number=last.number + 1)) if last else []
    if last and last.year >= newest:
        newest, wanted = last.year, Serial(last.year, last.number + 1 + len(ready))
    else:
        wanted = Serial(newest, 1)
    if start and start.year == newest and wanted < start:
        wanted = start
    ready += (more := _unbroken(files, wanted))
    gap = Serial(newest, wanted.number + len(more))
    behind_gap = sum(serial > gap for serial in files)
    return Plan(ready, gap if behind_gap else None, behind_gap)


def check_md5(path: Path) -> None:
    """Takes NLM's form, `MD5(name)= hex`, and md5sum's."""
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


def _may_hold_files(path: Path) -> bool:
    # A disk's own lost+found is closed to all but root.
    return path.is_dir() and not path.name.startswith(".") and os.access(path, os.R_OK)


def _unbroken(files: Mapping[Serial, Path], first: Serial) -> list[Serial]:
    run: list[Serial] = []
    while (serial := Serial(first.year, first.number + len(run))) in files:
        run.append(serial)
    return run
