"""Child processes that end with their parent, however it ends."""

import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

# -P keeps the working folder off the import path.
EVGRADE = (sys.executable, "-P", "-m", "evgrade")
_GRACE_SECONDS = 60
# Leaves a watcher in the command's process group, which kills the group when its input ends. Only
# we hold the other end of that pipe, and the kernel closes it even if we are killed.
_WATCHED = """exec 3<&0 </dev/null
/bin/sh -c 'read -r _; kill -s KILL 0' <&3 >/dev/null 2>&1 &
exec "$@" 3<&-"""


class Children:
    """A group of child processes, which are stopped on leaving the block, the last first.

    A second interruption kills them.
    """

    def __init__(self) -> None:
        self._processes: list[subprocess.Popen[bytes]] = []
        self._pipes = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._pipes:
            for process in reversed(self._processes):
                process.terminate()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_GRACE_SECONDS)

    def start(self, command: Sequence[str | Path], **options: Any) -> None:
        # A terminal's Ctrl-C must reach only us, so that they stop in order.
        process = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHED, "sh", *command],
            stdin=subprocess.PIPE,
            start_new_session=True,
            **options,
        )
        self._processes.append(self._pipes.enter_context(process))

    def all_running(self) -> bool:
        return all(process.poll() is None for process in self._processes)

    def wait(self) -> int:
        """Wait until all have ended, and give the first exit code that is not 0."""
        codes = [process.wait() for process in self._processes]
        return next(filter(None, codes), 0)

    def wait_until_one_ends(self) -> None:
        while self.all_running():
            time.sleep(0.2)


def interrupt_on_termination() -> None:
    """Make SIGTERM and a closed terminal act as Ctrl-C. Under nohup the second is ignored."""

    def hang_up(*_: object) -> None:
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # the shell and the kernel each send one
        raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
        signal.signal(signal.SIGHUP, hang_up)
