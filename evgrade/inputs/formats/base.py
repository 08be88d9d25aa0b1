"""What a format is, and the view of a file that it is given."""

import io
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import IO, NamedTuple

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import InputError
from evgrade.domain.grading.items import UncitedRow
from evgrade.inputs import limits
from evgrade.inputs.entry import Entry, Purpose
from evgrade.inputs.files import starts_with
from evgrade.inputs.problems import Problems
from evgrade.inputs.scales import ToldScale
from evgrade.inputs.text import text_lines

_HEAD_LINES = 200
_SNIFFED_BYTES = 64 * 1024
_PREAMBLE = re.compile(r"\s*(?:```|//|#|$)")
_BINARY = {
    b"\xd0\xcf\x11\xe0": "an old (.doc, .xls) or password-protected Office file. "
    "Open it, and save it without a password as .docx, or as .xlsx or CSV",
    b"{\\rtf": "rich text. Open it in Word, and save it as .docx",
}
_NAMED_WITHIN = {
    (b"PK", "mimetypeapplication/vnd.oasis.opendocument"): "an OpenDocument file (.odt, .ods). "
    "Open it, and save it as .docx, or as .xlsx or CSV",
    (
        b"<?xml",
        'progid="Word.Document"',
    ): "Word's XML format. Open it in Word, and save it as .docx",
}
_NAMED_BY = 200  # characters


def first_lines(lines: Iterator[str]) -> list[str]:
    """Take the first lines of a text, enough to tell its format by."""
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
        self.scale: ToldScale | None = None  # a manuscript's, once its entries have been read
        self.uncited: dict[str, UncitedRow] = {}  # likewise, by id

    def starts_with(self, signature: bytes) -> bool:
        """Whether the file begins with these bytes."""
        return starts_with(self.data, signature)

    @cached_property
    def head(self) -> list[str]:
        """The first lines."""
        return first_lines(self.lines())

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
        """The file's size in bytes."""
        return self.data.seek(0, io.SEEK_END)

    def whole_text(self, kind: str, marks: str) -> str:
        """Return the whole text, for a parser whose cost goes by the count of these `marks`."""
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
        """Refuse a file that is parsed whole if it has too many entries."""
        if count > limits.WHOLE_TEXT_ENTRIES:
            raise InputError(
                f"{self.problems.name} is over the limit for {kind} "
                f"({limits.WHOLE_TEXT_ENTRIES:,} entries). Split it."
            )

    def lines(self, mend: Callable[[str], str] = str) -> Iterator[str]:
        """Yield every line from the first. Only the newest iterator may be used."""
        return text_lines(self.data, self.problems, mend=mend)


class Format(NamedTuple):
    """An input format: how to recognise a file, and how to read its entries."""

    name: str
    recognises: Callable[[Content], bool]
    entries: Callable[[Content, Purpose], Iterator[Entry]]
    holds_records: bool = False  # PubMed's own, which are stored before its items are graded
    is_manuscript: bool = False  # its items have no ids of their own


def refuse_other_binaries(content: Content) -> None:
    """Refuse a binary format that cannot be read, saying what to save it as."""
    for signature, what in _BINARY.items():
        if content.starts_with(signature):
            raise InputError(f"{content.problems.name} is {what}.")
    for (signature, name), what in _NAMED_WITHIN.items():
        if content.starts_with(signature) and name in content.sniffed[:_NAMED_BY]:
            raise InputError(f"{content.problems.name} is {what}.")


def refuse_other_texts(content: Content) -> None:
    """Refuse XML or HTML that is not an evidence file."""
    if re.match(r"<(?:\?xml|!DOCTYPE|html|Pubmed|Medline)", content.opening, re.IGNORECASE):
        raise InputError(
            f"{content.problems.name} is XML or HTML, not an evidence file.",
            remedy=Remedy.IMPORT_RECORDS,
        )
