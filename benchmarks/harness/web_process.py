"""The web app as a process of its own, on a throw-away database."""

import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness.installations import Installation, checkout
from benchmarks.harness.timing import EVGRADE
from evgrade.settings import Settings
from tests.support.web import Site


class Listening(NamedTuple):
    address: str
    pid: int


@contextmanager
def temporary_installation() -> Iterator[tuple[Installation, Path]]:
    """Give this checkout with a temporary home, and stop its database afterwards."""
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o711)  # under root, PostgreSQL runs as another account
        installation = checkout(folder)
        try:
            yield installation, folder
        finally:
            installation.evgrade("db", "stop")


def site_of(installation: Installation) -> Site:
    """Give the tests' Site on an installation's database, for making people and clients."""
    given = installation.environment
    chosen = {"home": given["EVGRADE_HOME"], "entrez_url": given["EVGRADE_ENTREZ_URL"]}
    return Site(Settings.model_validate(chosen))


@contextmanager
def running(installation: Installation, command: str) -> Iterator[Listening]:
    """Run `evgrade web` or `evgrade serve` for the block, and give where it listens."""
    with tempfile.NamedTemporaryFile("w") as log:
        arguments = [*EVGRADE, command, "--port", "0"]
        with subprocess.Popen(arguments, env=installation.environment, stderr=log) as process:
            try:
                while not (
                    found := re.search(r"is at (\S+)\n", said := Path(log.name).read_text())
                ):
                    if process.poll() is not None:
                        raise SystemExit(said)
                    time.sleep(0.2)
                yield Listening(found[1], process.pid)
            finally:
                process.terminate()
