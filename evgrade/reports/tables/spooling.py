"""Rows that wait in a temporary file, for a header that depends on them all."""

import marshal
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

_BATCH = 1_000


@contextmanager
def spooled(rows: Iterable[list[Any]]) -> Iterator[Iterator[list[Any]]]:
    """Reads them all on entry, and gives them back. They may hold only built-in types."""
    rows, sizes = iter(rows), []
    with tempfile.TemporaryFile() as spool:
        while batch := list(islice(rows, _BATCH)):
            sizes.append(spool.write(marshal.dumps(batch)))
        spool.seek(0)
        yield (row for size in sizes for row in marshal.loads(spool.read(size)))
