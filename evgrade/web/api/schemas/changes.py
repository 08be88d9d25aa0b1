"""What a job changed."""

from evgrade.domain.claims import Support
from evgrade.web.api.schemas.common import Grade, Next, Reply
from evgrade.web.api.schemas.grading import ScaleName


class Change(Reply):
    id: str
    item_id: int
    before: str | None
    """The model's grade or, on another scale, the rating. Null if there was none."""
    after: str | None
    support: Support | None
    cause: str
    """The main cause, such as `model changed` or `records changed`."""
    details: str
    """For people: all that differs, with the PMIDs."""
    scale: ScaleName
    human_grade: Grade | None
    """A person's grade that stands today, whatever the model says."""
    previous_model: str
    model: str
    previous_job: int
    recommendation: str | None


class ChangeCount(Reply):
    before: str | None
    after: str | None
    items: int


class Changes(Reply):
    counts: list[ChangeCount]
    """Before against after, for all of the job's items that had a result before."""
    changes: list[Change]
    next: Next
