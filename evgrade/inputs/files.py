"""From a path or a stream to bytes that can be reread."""

import io
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, BinaryIO

from evgrade.domain.errors import InputError
from evgrade.inputs import limits
from evgrade.inputs.text import clean
from evgrade.text_files import GZIP_MAGIC, CutOffFile, gunzipped

_BLOCK = limits.MEGABYTE


@dataclass(frozen=True, slots=True)
class NamedStream:
    """A stream with a file name, such as an upload. The name is only for messages and ids."""

    stream: BinaryIO
    name: str


InputFile = Path | NamedStream | BinaryIO  # a stream without a name is standard input


def name_of(file: InputFile) -> str:
    """Return what messages call the file."""
    if isinstance(file, NamedStream):
        return clean(file.name)
    return clean(str(file)) if isinstance(file, Path) else "standard input"


@contextmanager
def opened(file: InputFile) -> Iterator[IO[bytes]]:
    """Open a file as seekable bytes, gunzipped if need be, and within the size limits."""
    name = name_of(file)
    source = file.stream if isinstance(file, NamedStream) else file
    with ExitStack() as stack:
        try:
            data: IO[bytes]
            data = stack.enter_context(source.open("rb")) if isinstance(source, Path) else source
            if not (isinstance(source, Path) and source.is_file()):
                data = stack.enter_context(_spooled(iter(partial(data.read, _BLOCK), b""), name))
            if data.seek(0, io.SEEK_END) > limits.FILE_BYTES:
                raise _too_large(name)
            if starts_with(data, GZIP_MAGIC):
                data = stack.enter_context(_spooled(gunzipped(data, name), name))
        except CutOffFile as error:
            raise InputError(str(error)) from error
        except OSError as error:
            raise InputError(f"Cannot read {name}: {error.strerror or error}.") from error
        yield data


def starts_with(data: IO[bytes], signature: bytes) -> bool:
    """Whether the file begins with these bytes."""
    data.seek(0)
    found = data.read(len(signature)) == signature
    data.seek(0)
    return found


@contextmanager
def _spooled(blocks: Iterator[bytes], name: str) -> Iterator[IO[bytes]]:
    """Copy blocks into a temporary file, up to the size limit."""
    with tempfile.TemporaryFile() as copy:
        for block in blocks:
            copy.write(block)
            if copy.tell() > limits.FILE_BYTES:
                raise _too_large(name)
        copy.seek(0)
        yield copy


def _too_large(name: str) -> InputError:
    return InputError(f"{name} is over the limit of 2 GB. Split it into smaller files.")
