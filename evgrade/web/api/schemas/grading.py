"""Jobs and their results."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field, StrictBool

from evgrade.domain.claims import Stance, Support
from evgrade.domain.grading.results import ChangeCause, CitationStatus, ResultStatus
from evgrade.domain.jobs import JobStatus
from evgrade.scales.registry import scale_names
from evgrade.web.api.schemas.common import STORABLE, Grade, Next, Reply, RequestBody

CollectionName = Annotated[str | None, Field(max_length=255, pattern=STORABLE)]
ScaleName = Annotated[str, Field(json_schema_extra={"enum": [*scale_names()]})]
_ITEM = {"id": "stroke", "pmids": [900000101, 900000102], "recommendation": "Offer the drug."}
ReaderName = Literal["builtin", "llm"]


class JobOfItems(RequestBody):
    items: list[dict[str, Any]] = Field(min_length=1, fail_fast=True, examples=[[_ITEM]])
    """As in JSON lines: `id` and `pmids`, and perhaps `grade`, `claimed_rating`, `question`,
    `recommendation` and keys of your own, which come back in `extra`."""
    collection: CollectionName = None
    """It is made if it is new. By default `adhoc`."""
    offline: StrictBool = False
    """Use only stored records, and ask NCBI nothing."""
    reader: ReaderName = "builtin"
    """`llm` sends the abstracts and recommendations to the language model of `GET reader`."""
    claim_check: StrictBool = True
    """Check whether the studies support each recommendation."""
    scale: ScaleName | None = None
    """The collection remembers it."""


class JobOfFile(RequestBody):
    file: Any = Field(json_schema_extra={"type": "string", "format": "binary"})
    """A table, a reference list, a manuscript or a PDF: any file that `evgrade grade` takes."""
    records: Any = Field(None, json_schema_extra={"type": "string", "format": "binary"})
    """PubMed records, as XML or MEDLINE, to store first."""
    collection: CollectionName = None
    """It is made if it is new. By default the file's name."""
    offline: bool = False
    """Use only stored records, and ask NCBI nothing."""
    each: bool = False
    """Grade a list's references one by one."""
    reader: ReaderName = "builtin"
    """`llm` sends the abstracts and recommendations to the language model of `GET reader`."""
    claim_check: bool = True
    """Check whether the studies support each recommendation."""
    scale: ScaleName | None = None
    """The collection remembers it. By default the file's own."""


class Job(Reply):
    id: int
    status: JobStatus
    """It has ended unless this is `queued` or `running`."""
    collection: str
    model: str
    trial: bool
    """Its model was not the active one."""
    total: int
    graded: int
    ungradable: int
    failed: int
    pending: int
    created_at: datetime
    finished_at: datetime | None
    claims: int
    """Of the items graded so far, those with a claim to check. It ends when all are checked."""
    claims_checked: int
    claims_failed: int
    reader: str
    reader_model: str | None
    requests_needed: int | None
    """The most requests to the language model that it needs, as counted beforehand."""
    requests: int
    tokens: int


class ExplainedJob(Job):
    explanation: list[str]
    """Warnings about the input, what the job waits for, and what went wrong."""


class Jobs(Reply):
    jobs: list[Job]
    next: Next


class Driver(Reply):
    text: str
    effect: float
    """A positive one leans to A."""


class Publication(Reply):
    citation: str
    """As it was given."""
    pmid: int | None
    status: CitationStatus
    author_year: str | None
    url: str | None
    level: int | None
    """From 1, the best, to 3."""
    deciding: bool
    """It is among the best studies, which decide by the rules."""
    stance: Stance | None
    """On the item's recommendation."""
    quote: str | None
    """The abstract's words behind the stance."""
    cause: str | None = None
    """Why it was not used."""
    warning: str | None = None


class InputChange(Reply):
    pmid: int | None
    cause: ChangeCause


class DomainJudgement(Reply):
    judgement: str
    """Such as `serious`, or `not assessed`."""
    reason: str
    by: str | None
    """The person who judged it. Null if it was read from the abstracts."""


class Rating(Reply):
    scale: ScaleName
    value: str | None
    """Null if it could not be checked."""
    range: list[str]
    """The values that the evidence can bear, best first."""
    claimed: str | None
    reason: str
    domains: dict[str, DomainJudgement] | None = None
    """This and the rest are GRADE's."""
    stated_by: int | None = None
    """The PMID of the review whose own certainty leads."""
    outcome: str | None = None
    studies: int | None = None
    participants: int | None = None
    effect: str | None = None
    statement: str | None = None


class Graded(Reply):
    id: str
    """The item's own id, unique in its collection."""
    grade: Grade | None
    """The one to use: a person's, or else the model's."""
    model_grade: Grade | None
    human_grade: Grade | None
    claimed_grade: str | None
    grade_range: list[Grade] | None
    """The letters that the evidence can bear, best first. A claim above them is disputed."""
    reason: str | None
    needs_review: bool
    review_causes: list[str]
    out_of_date: list[InputChange]
    """What has changed since the model's grade was made. Empty if that is current."""
    question: str | None
    recommendation: str | None
    support: Support | None
    """Whether the studies show what is recommended. Null without wording, or until checked."""
    support_reason: str | None
    rating: Rating | None
    """On the collection's scale. Null for SORT."""


class Detailed(Graded):
    probabilities: dict[str, float] | None
    """Of A, B and C."""
    claimed_rating: str | None
    """The input's level of evidence, on another scale than SORT."""
    model: str
    votes: dict[str, str]
    extra: dict[str, str]
    publications: list[Publication]
    """What became of each citation."""
    error: str | None
    appraiser: str | None
    reader: str
    rules_grade: Grade | None
    drivers: list[Driver]
    labelled_by: str | None
    why: str | None
    """The reason for the human grade."""


class Result(Detailed):
    status: ResultStatus


class Results(Reply):
    results: list[Result]
    next: Next


ItemStatus = Literal["graded", "ungradable", "failed", "pending"]
WithdrawnSince = Annotated[
    list[int],
    Field(description="Cited PMIDs that are retracted or deleted, which its grade does not know."),
]


class RatingCount(Reply):
    claimed: str | None
    found: str | None
    items: int
    disputed: int


class Collection(Reply):
    name: str
    created_at: datetime
    items: int
    grades: dict[str, int]
    """The number of items that are A, B, C and ungradable."""
    pending: int
    to_review: int
    two_reviewers: bool
    scale: ScaleName
    ratings: list[RatingCount]
    """Claimed against found. Empty for SORT."""
    inactive_models: dict[str, int]
    """The models that are no longer active, each with the number of items that it graded last."""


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
    """So many records have this author that only some were looked at. Add the year."""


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
