"""Where output goes: a file that appears only when whole, standard output, or a spool file."""

import io
import marshal
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from more_itertools import chunked

from evgrade.domain.errors import EvgradeError

_BATCH = 1_000  # rows


@contextmanager
def replacing(out: Path) -> Iterator[Path]:
    """Give a temporary path that replaces `out` once written. A failure leaves `out` as it was."""
    try:
        if out.exists() and not out.is_file():  # a device or a pipe
            yield out
            return
        target = out.resolve()
        draft = target.with_name(f".{target.name[:100]}.{os.getpid()}.part")
        try:
            draft.touch(target.stat().st_mode & 0o777 if target.exists() else 0o666)
            yield draft
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise EvgradeError(f"Cannot write {out}: {error.strerror or error}.") from error


@contextmanager
def text_output(out: Path | None) -> Iterator[TextIO]:
    """Open `out`, or standard output if it is None, for UTF-8 text whatever the locale."""
    if out is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="replace")
        yield sys.stdout
        sys.stdout.flush()
        return
    with replacing(out) as path, path.open("w", -1, "utf-8", "replace", newline="") as stream:
        yield stream


@contextmanager
def spooled(rows: Iterable[list[Any]]) -> Iterator[Iterator[list[Any]]]:
    """Write all rows to a temporary file and read them back, for a header that depends on them."""
    with tempfile.TemporaryFile() as spool:
        sizes = [spool.write(marshal.dumps(batch)) for batch in chunked(rows, _BATCH)]
        spool.seek(0)
        yield (row for size in sizes for row in marshal.loads(spool.read(size)))
