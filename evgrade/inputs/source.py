"""From a path or a stream to bytes that can be reread, and from those to lines of text."""

import gzip
import io
import re
import tempfile
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, BinaryIO

from evgrade.domain.errors import InputError
from evgrade.inputs import limits
from evgrade.inputs.problems import Problems

Source = Path | BinaryIO

_BLOCK = limits.MEGABYTE
_INVISIBLE = re.compile(r"\x1b\[[0-9;]{0,20}m|[\x00\ufeff]")
# In short runs, as the time to compose a pile of accents grows with its square.
_ACCENTED = re.compile(r".?[^\x00-\x7f]{1,200}")
_UNSTORABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff]")


def clean(text: str) -> str:
    """Text that PostgreSQL and a terminal both take, with accents in their composed form."""
    if _UNSTORABLE.search(text):
        text = _UNSTORABLE.sub(" ", _INVISIBLE.sub("", text))
    if unicodedata.is_normalized("NFC", text):
        return text
    return _ACCENTED.sub(lambda run: unicodedata.normalize("NFC", run[0]), text)


def name_of(source: Source) -> str:
    return clean(str(source)) if isinstance(source, Path) else "standard input"


@contextmanager
def opened(source: Source) -> Iterator[IO[bytes]]:
    """The source's bytes, seekable, gunzipped if need be, and within the size limits."""
    name = name_of(source)
    with ExitStack() as stack:
        try:
            data: IO[bytes]
            data = stack.enter_context(source.open("rb")) if isinstance(source, Path) else source
            if not (isinstance(source, Path) and source.is_file()):
                data = stack.enter_context(_spooled(iter(partial(data.read, _BLOCK), b""), name))
            if data.seek(0, io.SEEK_END) > limits.FILE_BYTES:
                raise _too_large(name)
            if starts_with(data, b"\x1f\x8b"):
                data = stack.enter_context(_spooled(_unpacked(data, name), name))
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{name} is a damaged or cut-off gzip file: {error}") from error
        except OSError as error:
            raise InputError(f"Cannot read {name}: {error.strerror or error}.") from error
        yield data


def starts_with(data: IO[bytes], signature: bytes) -> bool:
    data.seek(0)
    found = data.read(len(signature)) == signature
    data.seek(0)
    return found


def _unpacked(data: IO[bytes], name: str) -> Iterator[bytes]:
    """The ratio is checked as it goes, so that a bomb is refused in its first megabytes."""
    with gzip.open(data) as stream:
        while block := stream.read(_BLOCK):
            if stream.tell() > limits.most_unpacked(data.tell(), limits.FILE_BYTES):
                raise InputError(
                    f"{name} unpacks to more than the limit (2 GB, and {limits.PACKING_RATIO} "
                    "times its packed size). If it is sound, unpack or split it first."
                )
            yield block


@contextmanager
def _spooled(blocks: Iterator[bytes], name: str) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as copy:
        for block in blocks:
            copy.write(block)
            if copy.tell() > limits.FILE_BYTES:
                raise _too_large(name)
        copy.seek(0)
        yield copy


def _too_large(name: str) -> InputError:
    return InputError(f"{name} is over the limit of 2 GB. Split it into smaller files.")


def text_lines(data: IO[bytes], problems: Problems) -> Iterator[str]:
    """Clean lines, each ending in "\\n" (but perhaps the last) whatever the file's line ends."""
    return chain.from_iterable(_line_blocks(data, problems))


def _line_blocks(data: IO[bytes], problems: Problems) -> Iterator[list[str]]:
    import charset_normalizer  # slow to import, and PMIDs given as arguments do not need it

    # With one-character chunks, validity decides and not how usual the words look.
    match = charset_normalizer.from_bytes(
        _telling_block(data),
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        preemptive_behaviour=False,
        threshold=float("inf"),
        steps=1,
        chunk_size=1,
    ).best()
    advice = "Save it as UTF-8 text (in Excel, 'CSV UTF-8') or as xlsx."
    if match is None:
        raise InputError(f"{problems.name} is not UTF-8, UTF-16 or Windows-1252 text. {advice}")
    data.seek(0)
    count = 0
    with io.TextIOWrapper(data, match.encoding) as text:
        try:
            while block := text.read(_BLOCK):
                block += text.readline(limits.LINE_CHARACTERS + 1)
                lines = io.StringIO(clean(block)).readlines()
                count += len(lines)
                if len(block) - block.rfind("\n", 0, -1) > limits.LINE_CHARACTERS:
                    raise problems.fatal(
                        max(count, 1),
                        f"the line is over the limit of {limits.LINE_CHARACTERS:,} characters "
                        f"(an item may have {limits.CITATIONS_PER_ITEM:,} citations).",
                    )
                if count > limits.ROWS:
                    raise problems.fatal(count, f"over the limit of {limits.ROWS:,} lines.")
                yield lines
        except UnicodeError as error:
            raise InputError(f"{problems.name} mixes text encodings. {advice}") from error


def _telling_block(data: IO[bytes]) -> bytes:
    """The first block that is not plain ASCII, ending on a whole character."""
    while (block := data.read(_BLOCK)) and block.isascii():
        pass
    end = len(block)
    if end == _BLOCK:
        block += data.read(4096)
        while end < len(block) and not block[end - 2 : end].isascii():
            end += 2
    return block[:end]
