"""Remedies for problems, which the command, Python and the pages each word their own way."""

from collections.abc import Mapping
from enum import StrEnum, auto
from typing import NamedTuple


class Remedy(StrEnum):
    LIST_JOBS = auto()
    EXPLAIN_JOB = auto()
    RETRY_JOB = auto()
    SEE_CURRENT = auto()
    START_WORKER = auto()
    START_SERVICE = auto()
    ADD_WORKER = auto()
    WORK_OFFLINE = auto()

    GRADE_EACH = auto()
    EACH_IS_FOR_LISTS = auto()
    USE_REFERENCES_ALONE = auto()
    IMPORT_RECORDS = auto()
    CHOOSE_SCALE = auto()

    LIST_COLLECTIONS = auto()
    NAME_COLLECTION = auto()
    DELETE_WITH_LABELS = auto()

    SAY_WHO = auto()
    SETTLE_REFERENCES = auto()
    REPLACE_SETTLEMENT = auto()
    ADD_LABELS = auto()
    LIST_MODELS = auto()

    UPGRADE_SCHEMA = auto()
    INSTALL_NEWER = auto()
    QUERY_REPORTING = auto()
    REPLACE_DATA = auto()
    DROP_OTHERS = auto()
    SYNC_MIRROR = auto()
    SET_MIRROR = auto()


class Notice(NamedTuple):
    """Something to tell a person. `subject` is what the remedy applies to, such as a job's id."""

    message: str
    remedy: Remedy | None = None
    subject: object = None

    def advice(self, wordings: Mapping[Remedy, str]) -> str:
        """Word the remedy from an interface's table. Empty if that has no wording for it."""
        return wordings.get(self.remedy, "").format(self.subject) if self.remedy else ""

    def worded(self, wordings: Mapping[Remedy, str]) -> str:
        """Give the message followed by its worded remedy."""
        return f"{self.message} {self.advice(wordings)}".strip()
