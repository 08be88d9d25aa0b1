"""A manuscript's paragraphs and tables, whether they came from Word or from plain text."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from evgrade.domain.errors import InputError
from evgrade.domain.studies.references import WrittenReference
from evgrade.inputs import limits
from evgrade.inputs.references.typed import Line

# Characters for private use keep, in a plain string, the two things that formatting says.
_MARK = re.compile("\ue002[0-9]+\ue003|[\ue000-\ue003]")
SUPERSCRIPT = re.compile("\ue000([^\ue000\ue001]*)\ue001")
POINTER = re.compile("\ue002([0-9]+)\ue003")  # a citation field or a note, in `Document.pointed`


def superscript(text: str) -> str:
    return f"\ue000{text}\ue001"


def joined(text: str) -> str:
    """With neighbouring superscripts as one, as Word splits them at will."""
    return text.replace("\ue001\ue000", "")


def pointer(key: int) -> str:
    return f"\ue002{key}\ue003"


def unmarked(text: str) -> str:
    return text if text.isascii() else _MARK.sub("", text)


def too_many_citations(name: str) -> InputError:
    return InputError(
        f"{name} is over the limit of {limits.MANUSCRIPT_CITATIONS:,} citations. Split it."
    )


class Cell(NamedTuple):
    text: str = ""
    continued: bool = False  # merged with the cell above, whose text it repeats
    width: int = 1  # in columns: more if it is merged with the cells to its right


class Grid(NamedTuple):
    """A table. A cell that spans columns stands in the first, and the others are empty."""

    rows: list[list[Cell]]
    place: int  # how many of the document's lines come before it


@dataclass(frozen=True, slots=True)
class Document:
    lines: list[Line]
    grids: list[Grid]
    pointed: list[tuple[WrittenReference, ...]] = field(default_factory=list)
    notes: list[WrittenReference] = field(default_factory=list)  # if they are the reference list
