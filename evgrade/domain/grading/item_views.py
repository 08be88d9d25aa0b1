"""Collections, lists of items and single items, as the pages and the API show them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto
from typing import NamedTuple

from evgrade.domain.claims import Support
from evgrade.domain.errors import InputError
from evgrade.domain.findings.corrections import FindingCorrection
from evgrade.domain.grading.items import Citation
from evgrade.domain.grading.results import InputChange, Result
from evgrade.domain.ratings import SORT, Rating, RatingCounts
from evgrade.domain.review.causes import ReviewCause
from evgrade.domain.review.history import ItemDecisions, StoredDecision

LARGEST_ID = 2**63 - 1


class CurrentGrade(StrEnum):
    """An item's current grade, or that it can have none."""

    A = "A"
    B = "B"
    C = "C"
    UNGRADABLE = auto()


class Order(StrEnum):
    """The order of a list of items."""

    SUBMITTED = auto()
    NEWEST = auto()
    DOUBT = auto()
    STRONGEST = auto()
    WEAKEST = auto()


class PageCursor(NamedTuple):
    """Where a list left off. It stays good when items come and go."""

    key: float
    item_id: int

    def __str__(self) -> str:
        return f"{self.key!r}_{self.item_id}"

    @classmethod
    def parse(cls, text: str) -> "PageCursor":
        key, _, item_id = text.partition("_")
        try:
            cursor = cls(float(key), int(item_id))
        except ValueError:
            cursor = None
        if not (cursor and math.isfinite(cursor.key) and abs(cursor.item_id) <= LARGEST_ID):
            raise InputError("That is no place in a list. Start again from its first page.")
        return cursor


@dataclass(frozen=True, slots=True)
class ItemQuery:
    """The filters, search and order of a list of items."""

    collection: str | None = None
    text: str = ""  # words of the wording, the start of an id, or a cited study or author
    grade: CurrentGrade | None = None
    needs_review: bool | None = None
    labelled: bool | None = None
    cause: ReviewCause | None = None
    order: Order = Order.SUBMITTED
    support: Support | None = None
    rating: str | None = None  # a value on the collection's scale, or NOT_CHECKED
    claimed_rating: str | None = None

    @property
    def by_rating(self) -> bool:
        return bool(self.rating or self.claimed_rating)


class ListedItem(NamedTuple):
    """One row of a list of items."""

    id: int
    name: str
    collection: str
    question: str | None
    recommendation: str | None
    status: str  # graded, ungradable, failed or pending
    model_grade: str | None
    human_grade: str | None
    claimed_grade: str | None
    grade_range: str | None
    confidence: float | None
    reason: str | None
    withdrawn_since: Sequence[int]  # retracted or deleted, which its result does not know
    out_of_date: Sequence[InputChange]
    review_causes: Sequence[ReviewCause]
    cursor: PageCursor
    support: Support | None = None
    support_reason: str | None = None
    rating: Rating | None = None

    @property
    def grade(self) -> str | None:
        return self.human_grade or self.model_grade


class ItemList(NamedTuple):
    """One page of a list of items."""

    items: Sequence[ListedItem]
    next: PageCursor | None
    partial: bool = False  # so many records have this author that only some were looked at


class CollectionCounts(NamedTuple):
    """A collection's numbers of items, by grade and awaiting review."""

    name: str
    created_at: datetime
    items: int
    grades: Mapping[CurrentGrade, int]
    to_review: int
    scale: str = SORT
    ratings: RatingCounts | None = None  # unless that is SORT
    inactive_models: Mapping[str, int] = {}  # with the numbers of items that they graded last
    left_to_others: int = 0  # of those to review, if a person has done or may not do them

    @property
    def pending(self) -> int:
        """The number of items that are not yet graded, or failed."""
        return self.items - sum(self.grades.values())


@dataclass(frozen=True, slots=True)
class ItemView:
    """An item as it is now. `result` is empty but for the wording until it has been graded."""

    decisions: ItemDecisions
    status: str
    citations: Sequence[Citation]
    result: Result
    job_id: int | None
    cursor: PageCursor  # in the order of doubt
    withdrawn_since: Sequence[int]  # as in ListedItem

    @property
    def id(self) -> int:
        return self.decisions.item_id

    @property
    def collection(self) -> str:
        return self.decisions.collection


class CitationChange(NamedTuple):
    """An event in an item's history: its citations were submitted or changed."""

    created_at: datetime
    revision: int
    added: Sequence[Citation]
    removed: Sequence[Citation]


class Grading(NamedTuple):
    """An event in an item's history: a model graded it."""

    created_at: datetime
    job_id: int
    model: str
    trial: bool
    grade: str | None
    confidence: float | None
    reason: str
    cause: str  # how its inputs differ from those of the grading before


Event = CitationChange | Grading | StoredDecision | FindingCorrection


class ItemWatch(NamedTuple):
    """A watch, as seen from an item that it covers."""

    id: int
    whole: bool  # it is on the item's collection
    query: str | None


class RegradedItem(NamedTuple):
    """An item in a job, with the model's grade (or its rating, off SORT) before and after."""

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
