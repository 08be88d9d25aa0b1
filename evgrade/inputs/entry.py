"""One row of any format, still as text."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

import msgspec

from evgrade.domain.grading.items import ReferenceChoice
from evgrade.domain.references import WrittenReference

# Gives what people have chosen for those of these wordings that they have chosen for.
FindChoices = Callable[[Collection[str]], Mapping[str, ReferenceChoice]]


class Entry(msgspec.Struct, array_like=True, gc=False):
    """A row's cells by meaning. A Struct, which is quick to make, as there may be millions."""

    line: int
    id: str | None  # None in a list of references
    cited: str
    grade: str = ""
    question: str = ""
    recommendation: str = ""
    extra: dict[str, str] = msgspec.field(default_factory=dict)
    # A, B or C from a column that is the claimed grade only if it agrees with itself.
    evidence_rating: str = ""
    # To be matched, by their spelling in `cited`. Empty once a matcher has reported on them all.
    written: dict[str, WrittenReference] | None = None
    claimed_rating: str = ""
    # What an export says of a paper that is cited by its identifier, in case its DOI is shared.
    described: WrittenReference | None = None
    needs_id: bool = False  # a row of a table that has wording, but no ids


class TableText(NamedTuple):
    """What a table says of its own scale. For graded sentences, `headers` are their labels."""

    headers: tuple[str, ...]
    caption: str = ""
    legend: str = ""


class Purpose(NamedTuple):
    """What the rows are read for, which decides the columns that a table must have."""

    each: bool = False
    labels: bool = False
    references: bool = False  # every reference is wanted as written, and `cited` is not
    choices: FindChoices | None = None  # for a manuscript's rows that cite nothing
    scale: str | None = None  # of a manuscript's bare grades, if it is known
    makes_ids: bool = False  # of the rows' wording, if the table has none
