"""What is known of a PMID, and what an import did."""

from enum import StrEnum, auto
from typing import NamedTuple

from evgrade.wording import counted


class RecordState(StrEnum):
    WANTED = auto()  # not yet asked for
    PRESENT = auto()
    RETRACTED = auto()
    DELETED = auto()
    ABSENT = auto()  # PubMed has no such record


class ImportCounts(NamedTuple):
    new: int = 0
    updated: int = 0
    unchanged: int = 0
    deleted: int = 0
    unreadable: int = 0

    def __str__(self) -> str:
        parts = ", ".join(f"{count:,} {name}" for name, count in self._asdict().items())
        return f"{counted(sum(self), 'record')}: {parts}."
