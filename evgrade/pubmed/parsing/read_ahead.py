"""Parsing large files in a second process, while the first starts up and stores the records."""

import gc
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from queue import Queue
from threading import Thread
from typing import IO

from more_itertools import chunked, sliced
from msgspec import msgpack

from evgrade.domain.errors import EvgradeError
from evgrade.pubmed.parsing.files import read_records
from evgrade.pubmed.parsing.xml import Record
from evgrade.pubmed.publication import Publication
from evgrade.text_files import MEGABYTE

Parsed = Record | EvgradeError  # an error ends its file, and the next file follows

_SMALL_BYTES = MEGABYTE  # read before a process could start
_BATCH_RECORDS = 100
_BLOCKS_AHEAD = 64  # each a batch, or a megabyte of one


@contextmanager
def read_ahead(paths: Sequence[Path]) -> Iterator[Iterator[Parsed]]:
    """Start reading files and folders at once, and give their records and errors in order."""
    if os.cpu_count() == 1 or not _is_large(paths):
        yield _read(paths)
        return
    # Not by multiprocessing, which would run the calling program's main module again.
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, *paths],
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        close_fds=False,  # a path may be /dev/fd/3
    ) as process:
        assert process.stdout
        try:
            yield _receive(process.stdout)
        finally:
            process.kill()


def _is_large(paths: Sequence[Path]) -> bool:
    try:
        files = (file for path in paths for file in (path.rglob("*") if path.is_dir() else [path]))
        return sum(file.stat().st_size for file in files) > _SMALL_BYTES
    except OSError:  # which reading reports
        return False


def _read(paths: Iterable[Path]) -> Iterator[Parsed]:
    for path in paths:
        try:
            yield from read_records(path)
        except EvgradeError as error:
            yield error


def _receive(pipe: IO[bytes]) -> Iterator[Parsed]:
    """Yield what the other process sends, up to the empty batch that ends it."""
    decode = msgpack.Decoder(Publication).decode
    try:
        while batch := pickle.load(pipe):
            yield from (decode(each) if isinstance(each, bytes) else each for each in batch)
    except (EOFError, pickle.UnpicklingError):
        yield EvgradeError("The process that was parsing records was killed. Run it again.")


def _send(paths: Iterable[Path]) -> None:
    """Write the files' records to standard output, parsing on while nobody reads them."""
    blocks: Queue[bytes] = Queue(_BLOCKS_AHEAD)

    def write() -> None:
        try:
            while block := blocks.get():
                sys.stdout.buffer.write(block)
            sys.stdout.flush()
        except BrokenPipeError:
            os._exit(1)

    writer = Thread(target=write, daemon=True)
    writer.start()
    for batch in chunked(_read(paths), _BATCH_RECORDS):
        # Pickle takes four times as long over a Publication.
        packed = [msgpack.encode(each) if isinstance(each, Publication) else each for each in batch]
        for block in sliced(pickle.dumps(packed), MEGABYTE):
            blocks.put(block)
    blocks.put(pickle.dumps([]))
    blocks.put(b"")
    writer.join()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends this process
    gc.set_threshold(200_000)
    _send(map(Path, sys.argv[1:]))
