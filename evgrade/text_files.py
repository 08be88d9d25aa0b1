"""From a user's file to its text: the one place that unpacks gzip and tells encodings apart."""

from collections.abc import Iterator
from itertools import chain
from typing import IO

from isal import isal_zlib

from evgrade.domain.errors import EvgradeError, InputError

MEGABYTE = 1 << 20
PACKING_RATIO = 250  # NLM's files unpack about tenfold, and repetitive tables a hundredfold
PACKING_FREE_BYTES = 32 * MEGABYTE  # the ratio applies past these
GZIP_MAGIC = b"\x1f\x8b"
NOT_TEXT = "is not UTF-8, UTF-16 or Windows-1252 text"
_CHUNK_BYTES = MEGABYTE // 16
_GZIP_WBITS = 31


class CutOffFile(EvgradeError):
    """The file ends early. Every whole record before the cut has been read."""

    def __init__(self, name: str, how: str = "is cut off") -> None:
        super().__init__(f"{name} {how}. Download or export it again.")
        self._arguments = name, how

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return CutOffFile, self._arguments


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
    head = stream.read(len(GZIP_MAGIC))
    chunks = chain([head + stream.read(_CHUNK_BYTES)], iter(lambda: stream.read(_CHUNK_BYTES), b""))
    if head != GZIP_MAGIC:
        yield from filter(None, chunks)
        return
    held = []  # no reader spends time on a file before it has passed its first check
    problem, unpacked = None, 0
    try:
        for packed, chunk in _inflate(chunks):
            held.append(chunk)
            if (unpacked := unpacked + len(chunk)) < PACKING_FREE_BYTES:
                continue
            if unpacked > PACKING_RATIO * packed:
                raise InputError(
                    f"{name} unpacks to more than the limit of {PACKING_RATIO} times its "
                    "packed size. If you trust it, unpack it first."
                )
            yield from held
            held.clear()
    except EOFError:
        problem = CutOffFile(name, "is a cut-off gzip file")
    except isal_zlib.error as error:  # type: ignore[misc]
        problem = CutOffFile(name, f"is a damaged gzip file ({error})")
    yield from held
    if problem:
        raise problem


def _inflate(chunks: Iterator[bytes]) -> Iterator[tuple[int, bytes]]:
    """Unpack gzip's members, and yield each piece with the count of packed bytes read so far.

    Not by isal's GzipFile, which drops what it has unpacked when it meets a cut.
    """
    inflater, count = None, 0
    for packed in chunks:
        count += len(packed)
        while inflater or (packed := packed.lstrip(b"\0")):  # zeros may pad a member
            inflater = inflater or isal_zlib.decompressobj(wbits=_GZIP_WBITS)
            if piece := inflater.decompress(packed, _CHUNK_BYTES):
                yield count, piece
            if inflater.eof:
                packed, inflater = inflater.unused_data, None
            elif not (packed := inflater.unconsumed_tail) and not piece:
                break
    if inflater:
        raise EOFError
