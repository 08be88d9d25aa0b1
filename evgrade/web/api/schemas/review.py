"""Collections, items and people's decisions."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from evgrade.domain.review.history import Outcome
from evgrade.web.api.schemas.common import Asked, Grade, Next, Reply, Why
from evgrade.web.api.schemas.grading import Detailed, Graded

ItemStatus = Literal["graded", "ungradable", "failed", "pending"]
WithdrawnSince = Annotated[
    list[int],
    Field(description="Cited PMIDs that are retracted or deleted, which its grade does not know."),
]


class Collection(Reply):
    name: str
    created_at: datetime
    items: int
    grades: dict[str, int]
    """The number of items that are A, B, C and ungradable."""
    pending: int
    to_review: int
    two_reviewers: bool


class Collections(Reply):
    collections: list[Collection]
    next: Next


class ListedItem(Graded):
    item_id: int
    """Its number in addresses."""
    collection: str
    status: ItemStatus
    confidence: float | None
    withdrawn_since: WithdrawnSince


class Items(Reply):
    items: list[ListedItem]
    next: Next
    partial: bool
    """So many items match the search that only some were looked at. Narrow it."""


class OwnDecision(Reply):
    grade: Grade
    why: str | None
    created_at: datetime
    outdated: bool
    """The item has changed since, so decide again."""


class Item(Detailed):
    item_id: int
    collection: str
    status: ItemStatus
    revision: int
    citations: list[str]
    job_id: int | None
    two_reviewers: bool
    disputed: bool
    withdrawn_since: WithdrawnSince
    own_decision: OwnDecision | None
    """Yours, while it awaits a second reviewer. Nobody is shown another's."""
    seen: str
    """Send this back with a decision."""


class Label(Reply):
    id: int
    grade: Grade | None
    """Null is a withdrawal."""
    by: str
    why: str | None
    created_at: datetime
    stands: bool
    """It is about today's citations, and nothing has replaced it."""


class Labels(Reply):
    labels: list[Label]
    next: Next


class Decision(Asked):
    grade: Grade | None
    """Null withdraws the label."""
    seen: str = Field(max_length=300_000)
    """From the item, as you saw it."""
    why: Why = None


class Ruling(Reply):
    outcome: Outcome
    """`held` awaits a second reviewer."""
    remarks: list[str]
    decision_id: str | None
    """Send this to undo it."""
    item: Item


class Undo(Asked):
    decision_id: str | None = Field(None, max_length=100)
    """From the decision's reply. By default your latest."""


class PastDecision(Reply):
    decision_id: str
    by: str
    action: str
    """What they did, in words that may change."""
    why: str | None
    created_at: datetime
    undone_at: datetime | None
    """Null for a label, whose undoing is an entry of its own."""


class PastDecisions(Reply):
    decisions: list[PastDecision]
    next: Next


class Agreement(Reply):
    reviewers: list[str] | None
    """Null for all of them together."""
    items: int
    agreed: int
    share: float | None
    kappa: float | None


class Agreements(Reply):
    agreement: list[Agreement]
