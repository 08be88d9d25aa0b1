"""One row of any format, still as text."""

from typing import NamedTuple


class Entry(NamedTuple):
    line: int
    id: str | None  # None in a list of references
    cited: str
    grade: str = ""
    question: str = ""
    recommendation: str = ""
    extra: dict[str, str] = {}  # noqa: RUF012 (never changed)


class Purpose(NamedTuple):
    """What the rows are read for, which decides the columns that a table must have."""

    each: bool = False
    labels: bool = False
