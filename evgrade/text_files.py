"""From a user's file to its text: the one place that unpacks gzip and tells encodings apart."""

import gzip
import zlib
from collections.abc import Iterator
from typing import IO

from evgrade.domain.errors import EvgradeError, InputError

MEGABYTE = 1 << 20
PACKING_RATIO = 250  # NLM's files unpack about tenfold, and repetitive tables a hundredfold
PACKING_FREE_BYTES = 32 * MEGABYTE  # the ratio applies past these
GZIP_MAGIC = b"\x1f\x8b"
NOT_TEXT = "is not UTF-8, UTF-16 or Windows-1252 text"
_CHUNK_BYTES = MEGABYTE // 16


class CutOffFile(EvgradeError):
    """The file ends early. Every whole record before the cut has been read."""

    def __init__(self, name: str, how: str = "is cut off") -> None:
        super().__init__(f"{name} {how}. Download or export it again.")


def detect_encoding(data: bytes) -> str | None:
    """Name the supported encoding in which all of `data` is valid, if any."""
    import charset_normalizer  # slow to import, and most commands read no text

    # With one-character chunks, validity decides and not how usual the words look.
    match = charset_normalizer.from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        preemptive_behaviour=False,
        threshold=float("inf"),
        steps=1,
        chunk_size=1,
    ).best()
    return None if match is None else match.encoding


def gunzipped(stream: IO[bytes], name: str) -> Iterator[bytes]:
    """Read a stream in chunks, unpacking it if it is gzipped. A gzip bomb is refused early."""
    source = _CountingStream(stream)
    if source.unread != GZIP_MAGIC:
        yield from iter(lambda: source.read(_CHUNK_BYTES), b"")
        return
    held = []  # no reader spends time on a file before it has passed its first check
    problem = None
    try:
        with gzip.GzipFile(fileobj=source, mode="rb") as inflater:  # type: ignore[call-overload]
            # read1, because read drops what it has gathered when it meets a cut.
            while chunk := inflater.read1(_CHUNK_BYTES):
                held.append(chunk)
                if inflater.tell() < PACKING_FREE_BYTES:
                    continue
                if inflater.tell() > PACKING_RATIO * source.count:
                    raise InputError(
                        f"{name} unpacks to more than the limit of {PACKING_RATIO} times its "
                        "packed size. If you trust it, unpack it first."
                    )
                yield from held
                held.clear()
    except EOFError:
        problem = CutOffFile(name, "is a cut-off gzip file")
    except (gzip.BadGzipFile, zlib.error) as error:
        problem = CutOffFile(name, f"is a damaged gzip file ({error})")
    yield from held
    if problem:
        raise problem


class _CountingStream:
    """A stream that need not seek, with its first bytes put back, counting what is read."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.unread = stream.read(len(GZIP_MAGIC))
        self.count = 0

    def read(self, size: int) -> bytes:
        size = min(size, _CHUNK_BYTES)  # so that gzip's read-ahead cannot inflate the count
        head, self.unread = self.unread[:size], self.unread[size:]
        data = head + self._stream.read(size - len(head))
        self.count += len(data)
        return data
