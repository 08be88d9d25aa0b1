"""Progress and messages, on stderr."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from evgrade.cli.advice import ADVICE
from evgrade.domain.advice import Notice
from evgrade.progress import Progress
from evgrade.reports.tables.terminal import printable

_QUIET_SECONDS = 0.5  # quicker work shows no bar
_SECONDS_BETWEEN_LINES = 5


def say(message: str) -> None:
    """Print a message on standard error, with control characters made harmless."""
    print("\n".join(map(printable, message.splitlines())), file=sys.stderr, flush=True)


class _Messages(Progress):
    def note(self, message: str) -> None:
        say(message)

    def advise(self, notice: Notice) -> None:
        say(notice.worded(ADVICE))


class _LogLines(_Messages):
    """Progress as a line every few seconds, for output that is not a terminal."""

    def __init__(self) -> None:
        self._printed = time.monotonic()
        self._began: dict[str, tuple[float, int]] = {}

    def step(self, task: str, done: int, total: int | None = None) -> None:
        now = time.monotonic()
        if task not in self._began or done < self._began[task][1]:
            self._began[task] = (now, done)
        began, done_then = self._began[task]
        if done == total:
            del self._began[task]
        elif now - self._printed >= _SECONDS_BETWEEN_LINES:
            self._printed = now
            line = f"{task}: {done:,}" + (f" of {total:,}" if total else "")
            if total and done > done_then:
                left = (total - done) * (now - began) / (done - done_then)
                line += f", about {timedelta(seconds=round(left))} left"
            say(line)


class _ProgressBars(_Messages):
    def __init__(self) -> None:
        self._opened = time.monotonic()
        self._display: Any = None
        self._tasks: dict[str, Any] = {}

    def step(self, task: str, done: int, total: int | None = None) -> None:
        if self._display is None:
            if time.monotonic() - self._opened < _QUIET_SECONDS:
                return
            self._display = _start_display()
        if task not in self._tasks:
            self._tasks[task] = self._display.add_task(task, total=total, completed=done)
        self._display.update(self._tasks[task], completed=done, total=total)
        if done == total:
            self._display.remove_task(self._tasks.pop(task))

    def close(self) -> None:
        if self._display:
            self._display.stop()


def _start_display() -> Any:
    from rich import progress
    from rich.console import Console

    display = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    display.start()
    return display


@contextmanager
def progress_display() -> Iterator[Progress]:
    """Show progress on standard error: as bars in a terminal, and else as lines."""
    if not sys.stderr.isatty():
        yield _LogLines()
        return
    bars = _ProgressBars()
    try:
        yield bars
    finally:
        bars.close()
