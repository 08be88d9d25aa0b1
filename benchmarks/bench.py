"""A throw-away database with real records in it, and items that cite them."""

import json
import random
import sys
from array import array
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmarks.timing import EVGRADE, Measured, measure

PEERS = Path(".venv-peers")


class Bench:
    """Each part is made when a row first needs it."""

    def __init__(self, folder: Path, corpus: Path) -> None:
        self.folder, self.corpus = folder, corpus
        self.records = next(PEERS.glob("lib/*/site-packages/data/pubmed21n1298.xml.gz"))
        measure(*EVGRADE, "models", "list")

    @cached_property
    def imported(self) -> Measured:
        return measure(*EVGRADE, "import", self.records)

    @cached_property
    def appraised(self) -> tuple[Measured, dict[str, Any]]:
        _ = self.imported
        return self.step("appraise")

    @cached_property
    def graded(self) -> Measured:
        return self.grade(100_000)

    @cached_property
    def graded_million(self) -> Measured:
        return self.grade(1_000_000)

    def grade(self, count: int) -> Measured:
        out = self.folder / "results.jsonl"
        return measure(*EVGRADE, "grade", self.items(count), "--offline", "-o", out)

    def items(self, count: int) -> Path:
        """Distinct items of 1 to 8 PMIDs, as far as there are enough records for single ones."""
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

    def step(self, name: str, *arguments: Path) -> tuple[Measured, dict[str, Any]]:
        measured = measure(sys.executable, "-m", "benchmarks.steps", name, *arguments)
        return measured, json.loads(measured.out)

    def sql(self, query: str) -> list[dict[str, Any]]:
        lines = measure(*EVGRADE, "sql", query, "--format", "jsonl").out.splitlines()
        return [json.loads(line) for line in lines]
