"""Suggestions, watches, the news that they find, and what people decide about it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum, auto
from typing import NamedTuple

from evgrade.domain.claims import Support
from evgrade.domain.errors import InputError
from evgrade.domain.findings.appraisal import Design
from evgrade.domain.review.decisions import ItemVersion
from evgrade.domain.review.history import ItemDecisions, StudyDecision

MAX_QUERY = 2000  # characters
_TOKEN = re.compile(r"(.*)\.([0-9]{1,18})\.([0-9]{1,18})")
DEFAULT_LIMIT = 20
MAX_LIMIT = 10_000


@dataclass(frozen=True, slots=True)
class Watch:
    id: int
    collection: str
    item: str | None  # None: all that the collection has, now or later
    query: str | None
    added_by: str
    added_at: datetime
    looked_at: datetime | None  # at the stored records
    searched_on: date | None  # PubMed, for every item and the query
    problem: str | None  # with the query, when it was last run


class Alert(StrEnum):
    """Why a study is more than quiet news."""

    CHANGES_GRADE = "would change the grade"
    CHANGES_RATING = "would change the rating"
    CONTRADICTS = "contradicts the deciding studies"
    UPDATES_REVIEW = "updates a cited review"


class NewsStatus(StrEnum):
    OPEN = auto()
    ACCEPTED = auto()
    DISMISSED = auto()
    MISSING = auto()  # accepted, and a later draft lacks it
    CITED = auto()  # a later draft cites it anyway
    WITHDRAWN = auto()  # retracted or deleted since

    @property
    def awaits_person(self) -> bool:
        return self in (NewsStatus.OPEN, NewsStatus.MISSING)


class SeenStudy(NamedTuple):
    """An item, and a study beside it, as a person saw them."""

    item: ItemVersion
    content_id: int
    decision_id: int  # the latest about the two, or 0

    @classmethod
    def of(cls, item: ItemDecisions, pmid: int, content_id: int) -> "SeenStudy":
        earlier = item.studies.get(pmid)
        return cls(item.now, content_id, earlier.id if earlier else 0)

    @property
    def token(self) -> str:
        return f"{self.item.token}.{self.content_id}.{self.decision_id}"

    @classmethod
    def from_token(cls, token: str) -> "SeenStudy":
        if not (parts := _TOKEN.fullmatch(token.strip())):
            raise InputError("`seen` was altered, so it is not known what the person saw.")
        return cls(ItemVersion.from_token(parts[1]), int(parts[2]), int(parts[3]))


@dataclass(frozen=True, slots=True)
class News:
    """A study that a watch found for an item. Its assessment is frozen once a person decides."""

    collection: str
    item: str
    item_id: int
    pmid: int
    title: str
    year: int | None
    design: Design
    level: int | None
    status: NewsStatus
    alerts: Sequence[Alert]
    grade: str | None  # the model's, without the study
    grade_if_added: str | None
    why: Sequence[str]
    outdated: bool  # the item, record or model has changed since the last four were worked out
    found_at: datetime
    decision: StudyDecision | None  # the latest
    seen: SeenStudy
    label_set_aside: str | None  # a person's grade, which accepting the study would set aside
    rating: str | None = None  # on the collection's scale, unless that is SORT
    rating_if_added: str | None = None
    support: Support | None = None  # of the item's claim today, without the study


class Withdrawal(NamedTuple):
    """A retracted or deleted record that a watched item cites."""

    collection: str
    item: str
    pmid: int
    title: str
    state: str  # "retracted" or "deleted"


class StudyDecisionResult(NamedTuple):
    """What accepting or dismissing a study did."""

    collection: str
    replaced: StudyDecision | None
    decision_id: str | None  # with which it can be undone
    job_id: int | None = None  # that regraded the item, if the study was accepted
    previous_grade: str | None = None  # the model's
    grade: str | None = None
    label_set_aside: str | None = None  # a person's grade, which was for the earlier citations
    queued: bool = False  # the workers regrade it, once they have fetched its records


class WatchRunSummary(NamedTuple):
    """What one run of the watches did."""

    items: int
    records: int  # that had arrived
    news: int
    alerts: int  # among the news
    notes: Sequence[str] = ()
    failures: Sequence[str] = ()  # what a later run will make up


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A study that an item does not cite, with its score and the grade that it would give."""

    pmid: int
    title: str
    year: int | None
    design: Design
    level: int | None  # None: it is not evidence, as a protocol is not
    score: float  # from 0 to 1, and comparable only within one list
    grade: str | None  # the active model's, without the study. None is ungradable
    grade_if_added: str | None
    why: tuple[str, ...]
    updates: int | None  # the cited review of which it is a newer version
    same_trial_as: int | None  # the cited report of the same trial
    seen: SeenStudy  # to go with a decision about it
    label_set_aside: str | None  # a person's grade, which accepting the study would set aside
    author_year: str | None = None
    rating: str | None = None  # on the collection's scale, unless that is SORT
    rating_if_added: str | None = None
