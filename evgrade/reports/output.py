"""Where output goes: a file that appears only when whole, or standard output."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from evgrade.domain.errors import EvgradeError


@contextmanager
def replacing(out: Path) -> Iterator[Path]:
    """A path to write to. A failure leaves an earlier file at `out` as it was."""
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
    """UTF-8 whatever the locale, so that what is written can be read back."""
    if out is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="replace")
        yield sys.stdout
        sys.stdout.flush()
        return
    with replacing(out) as path, path.open("w", -1, "utf-8", "replace", newline="") as stream:
        yield stream
