"""What a format is, and the view of a file that it is given."""

import io
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import IO, NamedTuple

from evgrade.domain.errors import InputError
from evgrade.inputs import limits
from evgrade.inputs.entry import Entry, Purpose
from evgrade.inputs.files import starts_with
from evgrade.inputs.problems import Problems
from evgrade.inputs.text import text_lines

_HEAD_LINES = 200
_SNIFFED_BYTES = 64 * 1024
_PREAMBLE = re.compile(r"\s*(?:```|//|#|$)")


def head_of(lines: Iterator[str]) -> list[str]:
    head, size = [], 0
    for text in lines:
        head.append(text)
        size += len(text)
        if len(head) >= _HEAD_LINES or size > limits.MEGABYTE:
            break
    return head


class Content:
    """An opened file. It is decoded only once a format asks for its text."""

    def __init__(self, data: IO[bytes], problems: Problems) -> None:
        self.data = data
        self.problems = problems

    def starts_with(self, signature: bytes) -> bool:
        return starts_with(self.data, signature)

    @cached_property
    def head(self) -> list[str]:
        """The first lines."""
        return head_of(self.lines())

    @cached_property
    def opening(self) -> str:
        """The first lines as one text, without comments and code fences."""
        return "".join(text for text in self.head if not _PREAMBLE.match(text)).lstrip()

    @cached_property
    def sniffed(self) -> str:
        """The ASCII of the first bytes, for a format whose one line may be too long to read."""
        self.data.seek(0)
        return self.data.read(_SNIFFED_BYTES).replace(b"\0", b"").decode("ascii", "ignore").lstrip()

    @property
    def size(self) -> int:
        return self.data.seek(0, io.SEEK_END)

    def whole_text(self, kind: str, marks: str) -> str:
        """For a parser that needs it all. Its time and memory go by the count of its `marks`."""
        fits = self.size <= limits.WHOLE_TEXT_BYTES
        text = (
            "".join(text_lines(self.data, self.problems, longest=limits.WHOLE_TEXT_BYTES))
            if fits
            else ""
        )
        if not fits or sum(map(text.count, marks)) > limits.WHOLE_TEXT_MARKS:
            raise InputError(
                f"{self.problems.name} is over the limit for {kind} "
                f"({limits.WHOLE_TEXT_BYTES // limits.MEGABYTE} MB, and "
                f"{limits.WHOLE_TEXT_MARKS:,} brackets and separators). Split it."
            )
        return text

    def check_entries(self, kind: str, count: int) -> None:
        if count > limits.WHOLE_TEXT_ENTRIES:
            raise InputError(
                f"{self.problems.name} is over the limit for {kind} "
                f"({limits.WHOLE_TEXT_ENTRIES:,} entries). Split it."
            )

    def lines(self) -> Iterator[str]:
        """Every line from the first. Only the iterator that was asked for last may be used."""
        return text_lines(self.data, self.problems)


class Format(NamedTuple):
    name: str
    recognises: Callable[[Content], bool]
    entries: Callable[[Content, Purpose], Iterator[Entry]]
    holds_records: bool = False  # PubMed's own, which are stored before its items are graded
    is_manuscript: bool = False  # its items have no ids of their own
