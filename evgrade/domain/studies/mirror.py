"""A local copy of NLM's baseline and update files, and how far it has been taken up."""

from datetime import datetime
from enum import StrEnum, auto
from typing import NamedTuple

from evgrade.domain.studies.records import ImportCounts


class Keep(StrEnum):
    ALL = auto()
    CITED = auto()  # and those already stored, or like a watched item


class AppliedFile(NamedTuple):
    name: str
    applied_at: datetime
    counts: ImportCounts  # of the records that were kept


class MirrorState(NamedTuple):
    folder: str
    keep: Keep
    synced_at: datetime | None  # when a sync last ended, well or not
    problem: str | None  # why it stopped
    waiting: int  # the files that it saw, and has not applied
    applied: int  # the files of the latest year
    latest: AppliedFile | None
