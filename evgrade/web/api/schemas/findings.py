"""Studies, their findings, and those that an item lacks."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import Field, StrictBool, StrictFloat, StrictInt

from evgrade.web.api.schemas.common import STORABLE, Grade, Next, Reply, RequestBody, Why

STUDY_SEEN = r"^[0-9]{1,18}-[0-9]{1,18}$"


class Finding(Reply):
    name: str
    value: Any
    source: str | None
    """`title`, `sentence`, `tag` or `person`."""
    text: str | None
    """The words that it rests on. For a person: who, when and why."""
    reader: str | None
    """Who found it: `builtin` or `llm`. Null for a person."""


class Study(Reply):
    """With all the fields of `evgrade show --format jsonl`."""

    pmid: int
    title: str
    abstract: str
    year: int | None
    retracted: bool
    deleted: bool
    design: str
    level: int | None
    """From 1, the best, to 3. Null if it is not evidence."""
    appraisal: list[Finding]
    seen: str
    """Send this back with a correction."""


class Correction(Reply):
    pmid: int
    name: str
    value: Any
    appraiser_value: Any
    by: str
    why: str | None
    corrected_at: datetime
    needs_another_look: bool
    """The title or the abstract has changed since."""


class Corrections(Reply):
    findings: list[Correction]
    next: Next


class NewValue(RequestBody):
    value: (
        Annotated[str, Field(max_length=100, pattern=STORABLE)]
        | StrictBool
        | StrictInt
        | StrictFloat
        | None
    )
    """As the study's findings give it."""
    seen: str = Field(pattern=STUDY_SEEN)
    """From the study, as you saw it."""
    why: Why = None


class Regraded(Reply):
    collection: str
    id: str
    before: Grade | None
    after: Grade | None
    human_grade: Grade | None


class Corrected(Reply):
    level_before: int | None
    level: int | None
    citing: int
    """The number of items that cite the study."""
    job_ids: list[int]
    regraded: list[Regraded]
    """The model's grades. Empty if the jobs were left to the workers."""
