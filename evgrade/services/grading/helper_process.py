"""A process that grades chunks for a large foreground job, since Python's threads share one core.

It is sent leases through a pipe, and ends when that closes, so it never outlives its parent by
more than a chunk.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import IO, Any

from evgrade.domain.errors import EvgradeError
from evgrade.services.errors import SystemFault
from evgrade.services.grading.runner import OnGraded, Runner
from evgrade.services.workspace import Workspace, connect
from evgrade.store.jobs.chunks import Lease

FEWEST_ITEMS = 50_000  # fewer are graded before another process has loaded their studies
_MOST_HELPERS = 6  # more would wait for the process that writes the results
_BUSY_CORES = 2  # the job's own process and PostgreSQL fill these


def count_helpers(items: int) -> int:
    """Say how many more processes should grade a job of this size."""
    spare = (os.cpu_count() or 1) - _BUSY_CORES
    return max(0, min(spare, _MOST_HELPERS)) if items >= FEWEST_ITEMS else 0


@contextmanager
def helper(workspace: Workspace, on_graded: OnGraded | None) -> Iterator[Callable[[Lease], int]]:
    """Start a process, and give a `Runner.step` that it carries out."""
    command = [sys.executable, "-P", "-m", __name__]
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    # In a session of its own, so that Ctrl-C lets it finish its chunk.
    with subprocess.Popen(command, start_new_session=True, **pipes) as it:

        def ask(request: object) -> Any:
            assert it.stdin and it.stdout
            try:
                _send(request, it.stdin)
                reply = pickle.load(it.stdout)
            except (BrokenPipeError, EOFError, pickle.UnpicklingError):
                with suppress(BrokenPipeError):
                    it.stdin.close()
                reply = SystemFault("A process that was grading was killed.")
            if isinstance(reply, EvgradeError):
                raise reply
            return reply

        def step(lease: Lease) -> int:
            finished, graded = ask(lease)
            if on_graded and graded:
                on_graded(lease, graded[0])
            return finished

        ask((workspace.settings, workspace.generation, on_graded is not None))
        yield step


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    settings, generation, sends_results = pickle.load(requests)
    graded: list[Any] = []
    try:
        workspace = replace(connect(settings), generation=generation)
        runner = Runner(workspace)
        runner.on_graded = lambda _, predicted: graded.append(predicted)
        _send(None, replies)
        while True:
            finished = runner.step(pickle.load(requests))
            _send((finished, graded if sends_results else []), replies)
            graded.clear()
    except EvgradeError as error:
        _send(error, replies)


if __name__ == "__main__":
    gc.set_threshold(200_000)
    with suppress(BrokenPipeError, EOFError), open(sys.stdout.fileno(), "wb", closefd=False) as out:
        _serve(sys.stdin.buffer, out)
