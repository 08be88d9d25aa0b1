"""Timing whole processes, with their peak memory."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

EVGRADE = (sys.executable, "-m", "evgrade")
_BEGAN = time.monotonic()


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    code: int
    out: str
    err: str
    cores: float  # that the whole machine kept busy meanwhile, on average


def announce(doing: str) -> None:
    """Print what the benchmark is doing, with the time since it began."""
    minutes, seconds = divmod(round(time.monotonic() - _BEGAN), 60)
    print(f"[{minutes}:{seconds:02}] {doing}", file=sys.stderr, flush=True)


def busy_seconds() -> float:
    """Give the whole machine's processor time, which includes PostgreSQL's. Linux only."""
    user, nice, system = map(int, Path("/proc/stat").read_text().split(maxsplit=4)[1:4])
    return (user + nice + system) / os.sysconf("SC_CLK_TCK")


def measure(
    *command: str | Path | int, capped: bool = False, environment: Mapping[str, str] | None = None
) -> Measured:
    """Run a command, and give its time, peak memory and output.

    A child's peak starts at its parent's, so the caller must stay small. `capped` limits memory and
    processor time, and lets the command fail.
    """
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        started, busy = time.perf_counter(), busy_seconds()
        with subprocess.Popen(
            list(map(str, command)),
            stdout=out,
            stderr=err,
            env=environment,
            preexec_fn=_cap if capped else None,
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = code = os.waitstatus_to_exitcode(status)
        seconds = time.perf_counter() - started
        out.seek(0)
        err.seek(0)
        cores = (busy_seconds() - busy) / seconds
        measured = Measured(seconds, usage.ru_maxrss / 1024, code, out.read(), err.read(), cores)
    if code and not capped:
        raise SystemExit(f"{command} failed:\n{measured.err}")
    return measured


def _cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
