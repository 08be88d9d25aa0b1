"""Timing whole processes, with their peak memory."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

EVGRADE = (sys.executable, "-m", "evgrade")


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    code: int
    out: str
    err: str


def measure(*command: str | Path | int, capped: bool = False) -> Measured:
    """A child's peak starts at its parent's, so the caller must stay small.

    `capped` limits memory and processor time, and lets the command fail.
    """
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        started = time.perf_counter()
        with subprocess.Popen(
            list(map(str, command)), stdout=out, stderr=err, preexec_fn=_cap if capped else None
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = code = os.waitstatus_to_exitcode(status)
        seconds = time.perf_counter() - started
        out.seek(0)
        err.seek(0)
        per_megabyte = 2**20 if sys.platform == "darwin" else 2**10
        measured = Measured(seconds, usage.ru_maxrss / per_megabyte, code, out.read(), err.read())
    if code and not capped:
        raise SystemExit(f"{command} failed:\n{measured.err}")
    return measured


def _cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
