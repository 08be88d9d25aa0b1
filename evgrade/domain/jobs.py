"""A job: the items of one request, and how far their grading has come."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto

from evgrade.domain.findings.appraisal import DEFAULT_READER
from evgrade.domain.ratings import SORT

MAX_ATTEMPTS = 3  # of one item
MAX_FETCH_FAILURES = 20  # in a row, after which a job stops asking Entrez
REGRADED_AT_ONCE = 500  # items, during a web request. More are left to the workers


class Queue(StrEnum):
    """The workers' queues, one for each kind of step."""

    GRADE = auto()
    FEATURES = auto()
    FETCH = auto()
    CLAIMS = auto()
    READER = auto()  # takes the `features` and `claims` steps of jobs that ask a language model
    TRAIN = auto()
    TORCH = auto()


class JobStatus(StrEnum):
    QUEUED = auto()
    RUNNING = auto()
    DONE = auto()
    FAILED = auto()  # finished, with failed items
    CANCELLED = auto()
    INTERRUPTED = auto()

    @property
    def is_open(self) -> bool:
        return self in (JobStatus.QUEUED, JobStatus.RUNNING)


@dataclass(frozen=True, slots=True)
class Job:
    """A request to grade some items, with the counts of its results so far."""

    id: int
    collection: str
    model: str
    dry_run: bool  # its model was not the active one, so it changes no item. Stored as `trial`
    status: JobStatus
    total: int
    graded: int
    ungradable: int
    failed: int
    pending: int
    created_at: datetime
    finished_at: datetime | None
    model_id: int
    foreground: bool  # it runs in the process that made it, not on the workers
    fetch_failures: int  # in a row
    fetch_error: str | None
    claims: int = 0  # of the items graded so far, those with a claim to check
    claims_checked: int = 0
    claims_failed: int = 0
    scale: str = SORT
    reader: str = DEFAULT_READER
    reader_model: str | None = None  # these five are of a job that asks a language model
    requests_needed: int | None = None  # at most, as counted beforehand
    requests: int = 0
    tokens: int = 0
    paused_until: datetime | None = None  # since the day's tokens are spent

    @property
    def claims_pending(self) -> int:
        return self.claims - self.claims_checked - self.claims_failed

    @property
    def awaits_only_claims(self) -> bool:
        """Whether every item has its grade, and the workers have yet to check some claims."""
        return self.status.is_open and not (self.foreground or self.pending or self.failed)
