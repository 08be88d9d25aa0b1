"""A file of any size as a window of UTF-8 bytes, within stated limits."""

import codecs
import gzip
import json
import zlib
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

from evgrade.domain.errors import EvgradeError, InputError

MEGABYTE = 1 << 20
MAX_RECORD_BYTES = 32 * MEGABYTE
MAX_RECORD_PARTS = 500_000  # tags or lines, which take far more memory parsed than as text
MAX_INFLATION = 250  # NLM's files inflate about tenfold
INFLATION_CHECKED_FROM = 16 * MEGABYTE
_CHUNK_BYTES = MEGABYTE // 16
_GZIP_MAGIC = b"\x1f\x8b"


class CutOffFile(EvgradeError):
    """The file ends early. Every whole record before the cut has been read."""

    def __init__(self, name: str, how: str = "is cut off") -> None:
        super().__init__(f"{name} {how}. Download or export it again.")


class Window:
    """The part of a file that is being read. Readers search `data` and delete from its front."""

    def __init__(self, stream: BinaryIO, name: str) -> None:
        self.name = name
        self.data = bytearray()
        self._chunks = _as_utf8(_inflated(stream, name))

    def extend(self) -> bool:
        """Append the next chunk; False at the end of the file."""
        if len(self.data) > MAX_RECORD_BYTES:
            raise InputError(
                f"{self.name} has a record or line over the limit of "
                f"{MAX_RECORD_BYTES // MEGABYTE} MB. Check that it is a PubMed file."
            )
        chunk = next(self._chunks, b"")
        self.data += chunk
        return bool(chunk)

    def find(self, needle: bytes, start: int = 0) -> int:
        """Like bytes.find, reading on as far as needed."""
        while (index := self.data.find(needle, start)) < 0:
            start = max(start, len(self.data) - len(needle))
            if not self.extend():
                break
        return index


class _Source:
    """A stream that need not seek, with its first bytes put back, counting what is read."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self.unread = stream.read(len(_GZIP_MAGIC))
        self.count = 0

    def read(self, size: int) -> bytes:
        size = min(size, _CHUNK_BYTES)  # so that gzip's read-ahead cannot inflate the count
        head, self.unread = self.unread[:size], self.unread[size:]
        data = head + self._stream.read(size - len(head))
        self.count += len(data)
        return data


def _inflated(stream: BinaryIO, name: str) -> Iterator[bytes]:
    source = _Source(stream)
    if source.unread != _GZIP_MAGIC:
        yield from iter(lambda: source.read(_CHUNK_BYTES), b"")
        return
    held = []  # no reader spends time on a file before it has passed its first check
    problem = None
    try:
        with gzip.GzipFile(fileobj=source, mode="rb") as inflater:  # type: ignore[call-overload]
            # read1, because read drops what it has gathered when it meets a cut.
            while chunk := inflater.read1(_CHUNK_BYTES):
                held.append(chunk)
                if inflater.tell() < INFLATION_CHECKED_FROM:
                    continue
                if inflater.tell() > MAX_INFLATION * source.count:
                    raise InputError(
                        f"{name} inflates past the limit of {MAX_INFLATION} times its size. "
                        "If you trust it, unpack it first."
                    )
                yield from held
                held.clear()
    except EOFError:
        problem = CutOffFile(name)
    except (gzip.BadGzipFile, zlib.error) as error:
        problem = CutOffFile(name, f"is a damaged gzip file ({error})")
    yield from held
    if problem:
        raise problem


def _as_utf8(chunks: Iterator[bytes]) -> Iterator[bytes]:
    first = next(chunks, b"")
    encoding = json.detect_encoding(first)  # tells UTF-8, -16 and -32 apart, in any text
    chunks = chain([first.removeprefix(codecs.BOM_UTF8)], chunks)
    if not encoding.startswith("utf-8"):
        chunks = codecs.iterencode(codecs.iterdecode(chunks, encoding, "replace"), "utf-8")
    yield from chunks
