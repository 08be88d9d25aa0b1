"""The state of a stored record, the counts of an import, and the state of the mirror."""

from datetime import datetime
from enum import StrEnum, auto
from typing import NamedTuple

from evgrade.wording import counted

NEWER_VERSION = "newer version"  # how a citation's warning begins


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


class LaterVersions(NamedTuple):
    """The updates and republications of a record."""

    pmids: frozenset[int]
    republished_as: int | None
    withdrawn_latest: int | None  # the version whose withdrawal withdraws this one

    @property
    def retraction_note(self) -> str | None:
        """What to tell of a retracted record's later versions, if anything."""
        if self.withdrawn_latest:
            return f"its latest version, PMID {self.withdrawn_latest}, is withdrawn"
        return f"republished as PMID {self.republished_as}" if self.republished_as else None

    @property
    def warning(self) -> str:
        """The warning for a citation whose later versions the item lacks."""
        return f"{NEWER_VERSION}: PMID {max(self.pmids)}"


class MirrorKeep(StrEnum):
    """Which of the records in NLM's files the mirror stores."""

    ALL = auto()
    CITED = auto()  # and those already stored, or like a watched item


class AppliedFile(NamedTuple):
    """One of NLM's files that the mirror has applied."""

    name: str
    applied_at: datetime
    counts: ImportCounts  # of the records that were kept


class MirrorState(NamedTuple):
    """The mirror's settings, and how its last sync ended."""

    folder: str
    keep: MirrorKeep
    synced_at: datetime | None  # when a sync last ended, well or not
    problem: str | None  # why it stopped
    waiting: int  # the files that it saw, and has not applied
    applied: int  # the files of the latest year
    latest: AppliedFile | None
