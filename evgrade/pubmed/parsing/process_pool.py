"""Other processes that parse a large file's records, while this one inflates and stores them."""

import gc
import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from itertools import islice
from threading import Thread
from typing import Any

from evgrade.domain.errors import EvgradeError

ParallelMap = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]

_MOST_PROCESSES = 2  # with more, they wait for the one that stores
_BATCHES_WITHOUT_HELP = 8  # a small file is read before a process could start
_BATCHES_AHEAD = 8


@contextmanager
def parser_pool() -> Iterator[ParallelMap]:
    """Give an ordered `map` that runs in other processes.

    They import the main module, so it is for commands.
    """
    if not (count := min(_MOST_PROCESSES, (os.cpu_count() or 1) - 1)):
        yield map
        return
    pools: list[ProcessPoolExecutor] = []

    def parallel_map(function: Callable[[Any], Any], batches: Iterable[Any]) -> Iterator[Any]:
        batches = iter(batches)
        yield from map(function, islice(batches, _BATCHES_WITHOUT_HELP))
        pending: deque[Future] = deque()
        try:
            for batch in batches:
                if not pools:
                    context = multiprocessing.get_context("spawn")
                    pools.append(ProcessPoolExecutor(count, context, _start_helper))
                pending.append(pools[0].submit(function, batch))
                if len(pending) > _BATCHES_AHEAD:
                    yield pending.popleft().result()
        except EvgradeError:  # what came before a fault of the file still counts
            yield from map(Future.result, pending)
            raise
        yield from map(Future.result, pending)

    try:
        yield parallel_map
    except BrokenExecutor:
        raise EvgradeError("A process that was parsing records was killed. Run it again.") from None
    finally:
        for pool in pools:
            pool.shutdown(cancel_futures=True)


def _start_helper() -> None:
    """Make this process end with its parent, and collect garbage seldom, as the command does."""
    gc.set_threshold(200_000)

    def wait() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=wait, daemon=True).start()
