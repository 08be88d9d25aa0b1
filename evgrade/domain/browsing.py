"""What people look through: collections, lists of items, and one item with its past."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto
from typing import NamedTuple

from evgrade.domain.errors import InputError
from evgrade.domain.findings.corrections import FindingCorrection
from evgrade.domain.grading.items import Citation
from evgrade.domain.grading.results import InputChange, Result
from evgrade.domain.review.causes import ReviewCause
from evgrade.domain.review.history import ItemDecisions, StoredDecision

LARGEST_ID = 2**63 - 1


class Standing(StrEnum):
    """An item's current grade, or that it can have none."""

    A = "A"
    B = "B"
    C = "C"
    UNGRADABLE = auto()


class Order(StrEnum):
    SUBMITTED = auto()
    NEWEST = auto()
    DOUBT = auto()
    STRONGEST = auto()
    WEAKEST = auto()


class Place(NamedTuple):
    """Where a list left off. It stays good when items come and go."""

    key: float
    item_id: int

    def __str__(self) -> str:
        return f"{self.key!r}_{self.item_id}"

    @classmethod
    def parse(cls, cursor: str) -> "Place":
        key, _, item_id = cursor.partition("_")
        try:
            place = cls(float(key), int(item_id))
        except ValueError:
            place = None
        if not (place and math.isfinite(place.key) and abs(place.item_id) <= LARGEST_ID):
            raise InputError("That is no place in a list. Start again from its first page.")
        return place


@dataclass(frozen=True, slots=True)
class ItemQuery:
    collection: str | None = None
    text: str = ""  # words of the wording, the start of an id, or a cited PMID
    grade: Standing | None = None
    needs_review: bool | None = None
    labelled: bool | None = None
    cause: ReviewCause | None = None
    order: Order = Order.SUBMITTED


class ListedItem(NamedTuple):
    id: int
    name: str
    collection: str
    question: str | None
    recommendation: str | None
    status: str  # graded, ungradable, failed or pending
    model_grade: str | None
    human_grade: str | None
    claimed_grade: str | None
    confidence: float | None
    reason: str | None
    withdrawn_since: Sequence[int]  # retracted or deleted, which its result does not know
    out_of_date: Sequence[InputChange]
    review_causes: Sequence[ReviewCause]
    place: Place

    @property
    def grade(self) -> str | None:
        return self.human_grade or self.model_grade


class ItemList(NamedTuple):
    items: Sequence[ListedItem]
    next: Place | None
    partial: bool = False  # so many items match the search that only some were looked at


class CollectionMix(NamedTuple):
    name: str
    created_at: datetime
    items: int
    standings: Mapping[Standing, int]
    to_review: int

    @property
    def pending(self) -> int:
        """Not yet graded, or failed."""
        return self.items - sum(self.standings.values())


@dataclass(frozen=True, slots=True)
class ItemView:
    """An item as it is now. `result` is empty but for the wording until it has been graded."""

    labels: ItemDecisions
    status: str
    citations: Sequence[Citation]
    result: Result
    job_id: int | None
    place: Place  # in the order of doubt
    withdrawn_since: Sequence[int]  # as in ListedItem

    @property
    def id(self) -> int:
        return self.labels.item_id

    @property
    def collection(self) -> str:
        return self.labels.collection


class Revised(NamedTuple):
    created_at: datetime
    revision: int
    added: Sequence[Citation]
    removed: Sequence[Citation]


class Graded(NamedTuple):
    created_at: datetime
    job_id: int
    model: str
    trial: bool
    grade: str | None
    confidence: float | None
    reason: str


class StudyDecided(NamedTuple):
    created_at: datetime
    pmid: int
    accepted: bool
    by: str
    why: str | None


Event = Revised | Graded | StoredDecision | FindingCorrection


class WatchOver(NamedTuple):
    """A watch, as seen from an item that it covers."""

    id: int
    whole: bool  # it is on the item's collection
    query: str | None


class Regrading(NamedTuple):
    """An item in a job, with the model's grade before and after."""

    item_id: int
    name: str
    recommendation: str | None
    collection: str
    before: str | None
    after: str | None
    human_grade: str | None


class ReviewScope(StrEnum):
    """Which items a reviewer is led through."""

    DOUBTFUL = auto()
    UNDECIDED = auto()  # all that no person has graded
    DISPUTED = auto()
