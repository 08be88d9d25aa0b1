"""One row of any format, still as text."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from evgrade.domain.studies.references import WrittenReference


class Entry(NamedTuple):
    line: int
    id: str | None  # None in a list of references
    cited: str
    grade: str = ""
    question: str = ""
    recommendation: str = ""
    extra: dict[str, str] = {}  # noqa: RUF012 (never changed)
    # A, B or C from a column that is the claimed grade only if it agrees with itself.
    rating: str = ""
    # To be matched, by their spelling in `cited`. Empty once a matcher has reported on them all.
    written: dict[str, WrittenReference] | None = None


# Takes all the fields as one tuple. Three times as quick as Entry(), and there may be millions.
entry_of: Callable[[tuple[Any, ...]], Entry] = partial(tuple.__new__, Entry)


class Purpose(NamedTuple):
    """What the rows are read for, which decides the columns that a table must have."""

    each: bool = False
    labels: bool = False
    references: bool = False  # every reference is wanted as written, and `cited` is not
