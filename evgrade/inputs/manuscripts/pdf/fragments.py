"""What a PDF's pages hold, taken out by a child process within limits of memory and time."""

import hashlib
import subprocess
import sys
from typing import IO

import msgspec

from evgrade.domain.errors import InputError
from evgrade.inputs import limits

# The last answer, since a preview reads its upload again after each thing that a person settles.
_recent: dict[tuple[bytes, tuple[int, ...]], bytes] = {}


class Fragment(msgspec.Struct, array_like=True, gc=False):
    """Words that stand close together on one line. Places are in points, and `y` grows downward."""

    text: str  # with its superscripts marked
    page: int
    left: float
    right: float
    y: float  # the baseline
    size: float
    fonts: int  # a bit for each font in it

    @property
    def centre(self) -> float:
        """The middle of its width."""
        return (self.left + self.right) / 2

    def is_beside(self, before: "Fragment") -> bool:
        """Whether it goes on the line of the fragment before it."""
        is_level = abs(self.y - before.y) < max(self.size, before.size) / 2
        return self.page == before.page and is_level and self.left > before.left


class Box(msgspec.Struct, array_like=True, gc=False):
    """The bounds of a rule, a border or a patch of shading."""

    left: float
    top: float
    right: float
    bottom: float
    fill: int  # its colour, or -1 for an outline


class Page(msgspec.Struct, array_like=True):
    """A page's fragments, in the order in which the file draws them, and its boxes."""

    fragments: list[Fragment]
    boxes: list[Box]
    is_picture: bool  # it has an image, and next to no text


def read_pages(data: IO[bytes], name: str) -> list[Page]:
    """Take out a PDF's pages, or raise an InputError that says why they cannot be read."""
    data.seek(0)
    content = data.read(limits.PDF_BYTES + 1)
    if len(content) > limits.PDF_BYTES:
        raise InputError(
            f"{name} is over the limit for a PDF ({limits.PDF_BYTES // limits.MEGABYTE} MB)."
        )
    bounds = limits.PDF_PAGES, limits.PDF_CHARACTERS, limits.PDF_MEMORY, limits.PDF_SECONDS
    key = hashlib.sha256(content).digest(), bounds
    if (packed := _recent.get(key)) is None:
        packed = _extract(content, bounds, name)
        _recent.clear()
        _recent[key] = packed
    answer = msgspec.msgpack.decode(packed, type=list[Page] | str)
    if isinstance(answer, str):
        raise InputError(f"{name} {answer}")
    return answer


def _extract(content: bytes, bounds: tuple[int, ...], name: str) -> bytes:
    """Run the child process, and return its packed answer."""
    # PDFium is not safe in threads, and only a process can be held to limits or survive a crash.
    command = [sys.executable, "-P", "-m", f"{__package__}.extraction", *map(str, bounds)]
    try:
        return subprocess.run(
            command, input=content, capture_output=True, timeout=limits.PDF_SECONDS, check=True
        ).stdout
    except (subprocess.TimeoutExpired, subprocess.CalledProcessError) as error:
        raise InputError(
            f"{name} is damaged, or over the limit for reading a PDF ({limits.PDF_SECONDS} s, "
            f"{limits.PDF_MEMORY // limits.MEGABYTE:,} MB of memory). Print its recommendations "
            "and references to a new PDF, or give the Word file."
        ) from error
