"""Databases with real records in them, and items that cite them."""

import csv
import random
import time
from array import array
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmarks.harness import installations
from benchmarks.harness.installations import PEERS, Installation
from benchmarks.harness.timing import Measured, announce

Row = tuple[str, str, str, str, str]  # work, ours, theirs, ratio, target


class Bench:
    """The databases, records and items of one run, each made when a row first needs it."""

    def __init__(
        self,
        folder: Path,
        corpus: Path,
        cleanup: ExitStack,
        size: int,
        records: Path | None,
        runs: int = 3,
        against: str = installations.RELEASE_COMMIT,
    ) -> None:
        self.folder, self.corpus, self.size, self._cleanup = folder, corpus, size, cleanup
        self.records = records or next(PEERS.glob("lib/*/site-packages/data/pubmed21n1298.xml.gz"))
        self.ours = self._started(installations.checkout(folder))
        self.runs, self._against = runs, against
        self.appraised_by_release: dict[str, Any] = {}

    @cached_property
    def release(self) -> Installation:
        """The release's installation, with the records stored and appraised."""
        release = self._started(installations.release(self.folder, self._against))
        announce("The release imports and appraises the records")
        if not release.count("publications"):  # a kept database has them
            release.evgrade("import", self.records)
        _, self.appraised_by_release = release.step("appraise")
        return release

    @cached_property
    def imported(self) -> Measured:
        announce("Importing the records")
        return self.ours.evgrade("import", self.records)

    @cached_property
    def appraised(self) -> tuple[Measured, dict[str, Any]]:
        if not self.ours.count("publications"):
            _ = self.imported
        announce("Appraising the records")
        return self.ours.step("appraise")

    @cached_property
    def graded(self) -> tuple[Measured, Measured]:
        """The median grading runs of this checkout and of the release, which take turns."""
        return self.in_turns(lambda each: self.grade(each, self.size))

    def in_turns(self, run: Callable[[Installation], Measured]) -> tuple[Measured, Measured]:
        """Run something on this checkout and on the release in turns, and give their medians."""
        both = self.ours, self.release
        runs = [list(map(run, both)) for _ in range(self.runs)]
        ours, released = (sorted(each)[self.runs // 2] for each in zip(*runs, strict=True))
        return ours, released

    @cached_property
    def graded_tenfold(self) -> Measured:
        return self.grade(self.ours, 10 * self.size)

    def grade(self, installation: Installation, count: int) -> Measured:
        return self.grade_file(installation, self.items(count))

    def grade_file(self, installation: Installation, items: Path, *options: str | Path) -> Measured:
        """Grade a file into `results_of`, by default as a new collection, and check no claims."""
        if "--no-claim-check" in installation.evgrade("grade", "--help").out:
            options = (*options, "--no-claim-check")
        announce(f"Grading {items.name} with {installation.name}")
        out = self.results_of(installation)
        return installation.evgrade("grade", items, *self.as_new_items(), *options, "-o", out)

    def results_of(self, installation: Installation) -> Path:
        return self.folder / f"{installation.name}.jsonl"

    def as_new_items(self) -> tuple[str, ...]:
        """Give the options that grade a file offline into a new collection."""
        return "--offline", "--collection", f"run {time.time_ns()}"

    def items(self, count: int) -> Path:
        """Write a file of items that cite 1 to 8 stored records, and give its path."""
        path = self.folder / f"items-{count}.txt"
        cited = self._citations(count)
        if not path.exists():
            with path.open("w") as file:
                for number, pmids in enumerate(cited):
                    print(f"item-{number}", *pmids, file=file)
        return path

    def worded_items(self, count: int) -> Path:
        """Write the same items, each with its own recommendation: its first study's title."""
        path = self.folder / f"worded-{count}.csv"
        cited = self._citations(count)
        if not path.exists():
            query = "SELECT pmid, title FROM publication_revisions"
            titles = {row["pmid"]: row["title"] for row in self.ours.sql(query)}
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerow(["id", "pmids", "recommendation"])
                csv.writer(file).writerows(
                    (f"item-{number}", " ".join(map(str, pmids)), f"{titles[pmids[0]]} ({number})")
                    for number, pmids in enumerate(cited)
                )
        return path

    def _citations(self, count: int) -> Iterator[list[int]]:
        pmids, chance = self.appraised[1]["pmids"], random.Random(0)
        singles = array("q", chance.sample(pmids, len(pmids)))
        sizes = (chance.randint(1 if singles else 2, 8) for _ in range(count))
        return ([singles.pop()] if size == 1 else chance.sample(pmids, size) for size in sizes)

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
