"""Databases with real records in them, and items that cite them."""

import random
from array import array
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmarks.harness import installations
from benchmarks.harness.installations import PEERS, Installation
from benchmarks.harness.timing import Measured, announce

Row = tuple[str, str, str, str, str]  # work, ours, theirs, ratio, target
_RUNS = 3


class Bench:
    """The databases, records and items of one run, each made when a row first needs it."""

    def __init__(
        self, folder: Path, corpus: Path, cleanup: ExitStack, size: int, records: Path | None
    ) -> None:
        self.folder, self.corpus, self.size, self._cleanup = folder, corpus, size, cleanup
        self.records = records or next(PEERS.glob("lib/*/site-packages/data/pubmed21n1298.xml.gz"))
        self.ours = self._started(installations.checkout(folder))
        self._jobs = 0

    @cached_property
    def release(self) -> Installation:
        """The release's installation, with the records stored and appraised."""
        release = self._started(installations.release(self.folder))
        announce("The release imports and appraises the records")
        release.evgrade("import", self.records)
        release.step("appraise")
        return release

    @cached_property
    def imported(self) -> Measured:
        announce("Importing the records")
        return self.ours.evgrade("import", self.records)

    @cached_property
    def appraised(self) -> tuple[Measured, dict[str, Any]]:
        _ = self.imported
        announce("Appraising the records")
        return self.ours.step("appraise")

    @cached_property
    def graded(self) -> tuple[Measured, Measured]:
        """The median grading runs of this checkout and of the release, which take turns."""
        both = self.ours, self.release
        runs = [[self.grade(each, self.size) for each in both] for _ in range(_RUNS)]
        ours, released = (sorted(each)[_RUNS // 2] for each in zip(*runs, strict=True))
        return ours, released

    @cached_property
    def graded_tenfold(self) -> Measured:
        return self.grade(self.ours, 10 * self.size)

    def grade(self, installation: Installation, count: int) -> Measured:
        items, out = self.items(count), self.folder / "results.jsonl"
        announce(f"Grading {count:,} items with {installation.name}")
        return installation.evgrade("grade", items, *self.as_new_items(), "-o", out)

    def as_new_items(self) -> tuple[str, ...]:
        """Give the options that grade a file offline into a new collection."""
        self._jobs += 1
        return "--offline", "--collection", f"run {self._jobs}"

    def items(self, count: int) -> Path:
        """Write a file of items that cite 1 to 8 stored records, and give its path."""
        path = self.folder / f"items-{count}.txt"
        if not path.exists():
            pmids, chance = self.appraised[1]["pmids"], random.Random(0)
            singles = array("q", chance.sample(pmids, len(pmids)))
            with path.open("w") as file:
                for number in range(count):
                    size = chance.randint(1 if singles else 2, 8)
                    cited = [singles.pop()] if size == 1 else chance.sample(pmids, size)
                    print(f"item-{number}", *cited, file=file)
        return path

    def _started(self, installation: Installation) -> Installation:
        self._cleanup.callback(installation.evgrade, "db", "stop")
        installation.evgrade("models", "list")
        return installation


def cost(measured: Measured, digits: int = 1) -> str:
    """Give a process's time and memory as text."""
    return f"{measured.seconds:.{digits}f} s, {measured.megabytes:.0f} MB"


def verdict(target: str, met: bool) -> str:
    """Give a target and whether it was met, as text."""
    return f"{target}: {'met' if met else 'MISSED'}"
