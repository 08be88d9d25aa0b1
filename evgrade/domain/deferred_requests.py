"""Slow requests that the web app leaves to the workers while a person waits."""

from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from evgrade.domain.advice import Notice
from evgrade.domain.errors import EvgradeError, InputError, NotFound
from evgrade.domain.jobs import Queue
from evgrade.domain.watches import Suggestion

KEPT_MINUTES = 60  # after it has finished


class AskedSuggestions(Struct, frozen=True, tag="suggestions"):
    """A request for the studies that an item lacks."""

    collection: str
    item_id: int
    limit: int
    offline: bool = True
    since: int | None = None


class AskedDownload(Struct, frozen=True, tag="download"):
    """A request for a collection's file, or with `job_id` for that of one job's items."""

    collection: str
    name: str
    job_id: int | None = None
    original: bool = False  # as the job graded them

    @property
    def file_name(self) -> str:
        job = f" job {self.job_id}" if self.original else ""
        return f"{self.collection}{job} {self.name}"


class AskedRecord(Struct, frozen=True, tag="record"):
    """A request to fetch the PMID typed for an upload's reference, with the rest of that form."""

    upload_id: int
    pmid: int
    reference: str
    typed: str
    why: str
    offline: bool = False


Asked = AskedSuggestions | AskedDownload | AskedRecord


class FoundSuggestions(NamedTuple):
    """The answer to AskedSuggestions."""

    suggestions: list[Suggestion]  # best first
    related: list[int]  # the PMIDs that are close enough for a watch to list
    notices: list[Notice]


class Step(NamedTuple):
    """How far running work has got."""

    task: str
    done: int
    total: int | None


class Failure(NamedTuple):
    """The error that ended a request, as it is stored."""

    kind: str
    notice: Notice

    @classmethod
    def of(cls, error: EvgradeError) -> "Failure":
        kind = next(name for name, kind in _ERRORS.items() if isinstance(error, kind))
        return cls(kind, error.notice)

    @property
    def error(self) -> EvgradeError:
        message, remedy, subject = self.notice
        return _ERRORS[self.kind](message, remedy=remedy, subject=subject)


_ERRORS = {"not found": NotFound, "input": InputError, "other": EvgradeError}


class DeferredRequest(Struct, frozen=True):
    """A request with where it stands."""

    id: int
    asked: Asked
    queue: Queue
    running: bool
    ahead: int  # the open requests before it on its queue
    served: bool  # a live worker listens to its queue
    step: Step | None
    failure: Failure | None
    finished_at: datetime | None
