"""A file that is kept while a person checks how it is read, before anything is graded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto

from evgrade.domain.advice import Notice, Remedy
from evgrade.domain.errors import Fault
from evgrade.domain.grading.items import EvidenceItem, UncitedRow
from evgrade.domain.references import Match, MatchStatus


class SearchStatus(StrEnum):
    """How far the workers have come in asking NCBI about an upload's references."""

    NONE = auto()
    RUNNING = auto()
    DONE = auto()
    FAILED = auto()

    @property
    def is_open(self) -> bool:
        return self is SearchStatus.RUNNING


@dataclass(frozen=True, slots=True)
class Upload:
    """A file that was sent through the pages, and the state of its reference search."""

    id: int
    name: str
    each: bool
    offline: bool
    by: str
    job_id: int | None  # the latest that was made of it
    search: SearchStatus
    asked: int  # references in the search
    answered: int
    problem: str | None  # why the search failed
    scale: str | None = None  # that a person chose


@dataclass(frozen=True, slots=True)
class Preview:
    """The items that an upload would give, or the faults that keep it from being graded."""

    upload: Upload
    collection: str  # the default
    format: str | None = None
    total: int = 0
    citations: int = 0
    items: Sequence[EvidenceItem] = ()  # the first few
    faults: Sequence[Fault] = ()
    remedy: Remedy | None = None  # for the faults
    notices: Sequence[Notice] = ()
    references: Sequence[Match] = ()  # those that had to be matched
    uncited: Mapping[str, UncitedRow] = field(default_factory=dict)  # by the item's id
    scale: str | None = None  # None: nothing shows one, so it is the collection's
    requests: int | None = None  # the most that a language model would be sent, if counted

    @property
    def unasked(self) -> list[Match]:
        """The references that NCBI has yet to be asked about."""
        return [each for each in self.references if each.status is MatchStatus.FAILED]

    @property
    def unmatched(self) -> list[Match]:
        """The references that a person has to match."""
        return [each for each in self.references if each.needs_person]

    @property
    def outside(self) -> list[Match]:
        """The references to sources outside PubMed."""
        return [each for each in self.references if each.outside_pubmed]
