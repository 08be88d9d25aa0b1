"""People's decisions about items."""

from datetime import datetime

from pydantic import Field

from evgrade.domain.ratings import Domain
from evgrade.domain.review.history import Outcome
from evgrade.web.api.schemas.common import Grade, Next, Reply, RequestBody, Why
from evgrade.web.api.schemas.grading import Item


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


class Decision(RequestBody):
    grade: Grade | None
    """Null withdraws the label."""
    seen: str = Field(max_length=300_000)
    """From the item, as you saw it."""
    why: Why = None


class Exclusion(RequestBody):
    pmid: int = Field(ge=1, le=2**31 - 1, strict=True)
    excluded: bool = Field(True, strict=True)
    """False restores the study."""
    seen: str = Field(max_length=300_000)
    """From the item, as you saw it."""
    why: Why = None


class DomainDecision(RequestBody):
    domain: Domain
    judgement: str | None = Field(max_length=40, examples=["serious"])
    """`not serious`, `serious` or `very serious`; for `rating_up`, `none`, `one level` or `two
    levels`. Null withdraws it."""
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


class Undo(RequestBody):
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
