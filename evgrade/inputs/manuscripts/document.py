"""A manuscript's paragraphs and tables, whichever format they came from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from evgrade.domain.errors import InputError
from evgrade.domain.references import WrittenReference
from evgrade.inputs import limits
from evgrade.inputs.references.typed import Line

# Characters for private use keep, in a plain string, the two things that formatting says.
_MARK = re.compile("\ue002[0-9]+\ue003|[\ue000-\ue003]")
SUPERSCRIPT = re.compile("\ue000([^\ue000\ue001]*)\ue001")
FIELD_MARKER = re.compile("\ue002([0-9]+)\ue003")  # a key into `Document.field_citations`
UNREADABLE = "\ufffd"  # stands for a symbol whose meaning the file does not give


def superscript(text: str) -> str:
    """Mark a text as raised."""
    return f"\ue000{text}\ue001"


def cited_numbers(numbers: Iterable[object]) -> str:
    """Mark numbers that surely cite. The commas keep them from being read as a power."""
    return superscript(f",{','.join(map(str, numbers))},")


def merge_superscripts(text: str) -> str:
    """Join neighbouring superscripts, which Word splits at will."""
    return text.replace("\ue001\ue000", "")


def field_marker(key: int) -> str:
    """Write the marker that stands for a citation field or a note."""
    return f"\ue002{key}\ue003"


def strip_markup(text: str) -> str:
    """Remove the markers of superscripts and citation fields from a text."""
    return text if text.isascii() else _MARK.sub("", text)


def too_many_citations(name: str) -> InputError:
    """Make the error for a manuscript over the limit of citations."""
    return InputError(
        f"{name} is over the limit of {limits.MANUSCRIPT_CITATIONS:,} citations. Split it."
    )


class Cell(NamedTuple):
    """A table's cell."""

    text: str = ""
    continued: bool = False  # merged with the cell above, whose text it repeats
    width: int = 1  # in columns: more if it is merged with the cells to its right
    page: int | None = None
    is_unsure: bool = False  # its row follows other text, with nothing to show where it starts


class Grid(NamedTuple):
    """A table. A cell that spans columns stands in the first, and the others are empty."""

    rows: list[list[Cell]]
    place: int  # how many of the document's lines come before it
    end: int | None = None  # and before its last part, if other text interrupts it


class Paragraph(NamedTuple):
    """Running text on one line, with its superscripts and citation fields marked."""

    text: str
    place: int  # how many of the document's lines come before it
    page: int | None = None


@dataclass(frozen=True, slots=True)
class Document:
    """A manuscript's lines and tables, and the references in its citation fields."""

    lines: list[Line]
    grids: list[Grid]
    field_citations: list[tuple[WrittenReference, ...]] = field(default_factory=list)
    notes: list[WrittenReference] = field(default_factory=list)  # if they are the reference list
    prose: list[Paragraph] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # what its reader could not be sure of
