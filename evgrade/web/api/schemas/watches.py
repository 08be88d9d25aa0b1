"""Watches, their news, and people's decisions about a study."""

from datetime import date, datetime

from pydantic import Field

from evgrade.domain.claims import Support
from evgrade.domain.watches import MAX_QUERY, NewsStatus
from evgrade.web.api.schemas.common import STORABLE, Grade, Next, Reply, RequestBody, Why


class NewWatch(RequestBody):
    collection: str = Field(min_length=1, max_length=255, pattern=STORABLE)
    item: str | None = Field(None, min_length=1, max_length=200)
    """An item's own id. By default all that the collection has, now or later."""
    query: str | None = Field(None, max_length=MAX_QUERY)
    """A PubMed query of your own."""


class Watch(Reply):
    id: int
    collection: str
    item: str | None
    query: str | None
    added_by: str
    added_at: datetime
    looked_at: datetime | None
    searched_on: date | None
    problem: str | None
    """With the query, when it was last run."""


class Watches(Reply):
    watches: list[Watch]
    next: Next


class NewStudy(Reply):
    item_id: int
    collection: str
    id: str
    pmid: int
    title: str
    year: int | None
    design: str
    level: int | None
    status: NewsStatus
    alerts: list[str]
    """Why it matters. Empty for quiet news."""
    grade: Grade | None
    """The model's, without the study."""
    grade_if_added: Grade | None
    rating: str | None
    """On the collection's scale, without the study. Null for SORT."""
    rating_if_added: str | None
    support: Support | None
    """Whether the studies that the item cites now support its recommendation."""
    why: str
    outdated: bool
    """The item or the record has changed since this was worked out."""
    found_at: datetime
    decided_by: str | None
    decided_at: datetime | None
    decided_why: str | None
    seen: str
    """Send this back to accept or dismiss it."""
    label_set_aside: Grade | None
    """A person's grade, which accepting the study would set aside."""


class News(Reply):
    news: list[NewStudy]
    next: Next


class StudyDecision(RequestBody):
    seen: str = Field(max_length=300_000)
    """From the news or the suggestion, as you saw it."""
    why: Why = None


class Decided(Reply):
    decision_id: str
    """Send this to undo it."""
    job_id: int | None
    """It regraded the item. This and the grades are null after a dismissal."""
    previous_grade: Grade | None
    grade: Grade | None
    queued: bool
    """The job waits for records that are being fetched, so there is no grade yet."""
    label_set_aside: Grade | None
    """A person's grade, which was for the earlier citations."""


class Suggestion(Reply):
    pmid: int
    title: str
    year: int | None
    design: str
    level: int | None
    score: float
    """From 0 to 1, and comparable only within one list."""
    grade: Grade | None
    """The active model's, without the study."""
    grade_if_added: Grade | None
    rating: str | None
    """On the collection's scale, without the study. Null for SORT."""
    rating_if_added: str | None
    why: str
    updates: int | None
    """The cited review of which it is a newer version."""
    same_trial_as: int | None
    author_year: str | None
    url: str
    seen: str
    """Send this back to accept or dismiss it."""
    label_set_aside: Grade | None
    """A person's grade, which accepting the study would set aside."""


class Suggestions(Reply):
    suggestions: list[Suggestion]
