"""This checkout and the release, each with a throw-away database of its own."""

import compileall
import json
import os
import shutil
import socket
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.harness.timing import EVGRADE, Measured, announce, measure

PEERS = Path(".venv-peers").absolute()
RELEASE_COMMIT = "eb983ce"  # 0.2.0


@dataclass(frozen=True)
class Installation:
    """A version of evgrade with its own home and database."""

    name: str
    source: Path
    environment: Mapping[str, str]

    def evgrade(self, *arguments: str | Path | int, capped: bool = False) -> Measured:
        return measure(*EVGRADE, *arguments, capped=capped, environment=self.environment)

    def step(self, name: str, *arguments: Path) -> tuple[Measured, dict[str, Any]]:
        """Run a function of this version's benchmarks/steps.py in a process of its own."""
        script = self.source / "benchmarks/steps.py"
        measured = measure(sys.executable, script, name, *arguments, environment=self.environment)
        return measured, json.loads(measured.out)

    def sql(self, query: str) -> list[dict[str, Any]]:
        lines = self.evgrade("sql", query, "--format", "jsonl").out.splitlines()
        return [json.loads(line) for line in lines]

    def count(self, table: str) -> int:
        return self.sql(f"SELECT count(*) FROM {table}")[0]["count"]


def checkout(folder: Path) -> Installation:
    """Give the working tree as an installation, compiled as pip leaves the release."""
    compileall.compile_dir("evgrade", quiet=1)
    return Installation("evgrade", Path.cwd(), _environment(folder / "checkout"))


def release(folder: Path, commit: str = RELEASE_COMMIT) -> Installation:
    """Build the last release, or another commit, for the same Python and libraries."""
    source, built = (PEERS / f"{commit}-{part}" for part in ("source", "built"))
    if not built.exists():
        announce("Building the release")
        measure("git", "archive", "--output", folder / "release.tar", commit)
        shutil.unpack_archive(folder / "release.tar", source)
        measure(PEERS / "bin/python", "-m", "pip", "install", "--no-deps", "-t", built, source)
    environment = _environment(folder / commit) | {"PYTHONPATH": str(built)}
    return Installation("the release" if commit == RELEASE_COMMIT else commit, source, environment)


@cache
def _closed_port() -> socket.socket:
    """Reserve a port on which nothing listens, to stand in for NCBI."""
    held = socket.socket()
    held.bind(("127.0.0.1", 0))
    return held


def _environment(home: Path) -> dict[str, str]:
    inherited = {name: text for name, text in os.environ.items() if not name.startswith("EVGRADE_")}
    return inherited | {
        "EVGRADE_HOME": str(home),
        "EVGRADE_ENTREZ_URL": f"http://127.0.0.1:{_closed_port().getsockname()[1]}",
        "EVGRADE_REFRESH_REQUESTS": "0",
        "OPENBLAS_NUM_THREADS": "1",
        "PYTHONSAFEPATH": "1",  # or the release would import the checkout that it is started in
    }
