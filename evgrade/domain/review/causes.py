"""Why a person should look at an item, the review queue's entries, and labelled items."""

from collections.abc import Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from evgrade.domain.grading.items import Citation
from evgrade.domain.ratings import Rating
from evgrade.domain.review.decisions import ItemVersion
from evgrade.domain.review.history import Label

if TYPE_CHECKING:
    from evgrade.domain.claims import Support
    from evgrade.domain.grading.results import InputChange


class ReviewCause(StrEnum):
    """Why an item needs a person. The values are stored and shown."""

    CLOSE_CALL = "close call"
    MODEL_AND_RULES_DISAGREE = "model and rules disagree"
    CLAIM_DISPUTED = "claimed grade disputed"
    RATING_DISPUTED = "claimed rating disputed"

    NO_EVIDENCE = "no usable evidence"
    RETRACTED_CITATION = "retracted citation"
    MISSING_CITATION = "missing citation"
    UNDER_CONCERN = "citation under an expression of concern"
    NO_ABSTRACT = "evidence without an abstract"
    NEWER_VERSION = "newer version exists"
    PREPRINT = "preprint cited"
    NOT_ENGLISH = "abstract not in English"
    OFF_TOPIC = "citations off topic"
    FINDINGS_OPPOSE = "findings oppose the recommendation"
    CLAIM_NOT_SHOWN = "claim not shown by the citations"
    REWORDED_SINCE_EXCLUSION = "recommendation changed since the exclusion"
    CORRECTION_IN_QUESTION = "study changed since its correction"
    OUT_OF_DATE = "grade out of date"
    NEW_EVIDENCE = "new evidence"
    ACCEPTED_STUDY_MISSING = "accepted study missing"

    CITATIONS_CHANGED = "citations changed since the label"
    WITHDRAWN_SINCE_LABEL = "citation retracted or deleted since the label"
    RECOMMENDATION_CHANGED = "recommendation changed since the label"
    EXCLUSION_SINCE_LABEL = "citation excluded or restored since the label"
    JUDGEMENT_LAPSED = "evidence changed since the certainty was judged"
    REVIEWERS_DISAGREE = "reviewers disagree"
    AWAITS_SECOND = "awaits a second reviewer"


class ReviewEntry(NamedTuple):
    """An item that awaits a person."""

    collection: str
    id: str
    revision: int
    citations: Sequence[Citation]
    question: str | None
    recommendation: str | None
    model_grade: str | None
    grade_range: str | None
    claimed_grade: str | None
    human_grade: str | None
    confidence: float | None
    review_causes: Sequence[ReviewCause]
    reason: str | None
    labels: Sequence[Label]  # what people have decided so far
    seen: ItemVersion
    out_of_date: Sequence["InputChange"]
    support: "Support | None" = None
    support_reason: str | None = None
    rating: Rating | None = None


class LabelledItem(NamedTuple):
    """An item with the label that stands, for training. One from a file has no ids."""

    label_id: int
    item_id: int
    name: str
    grade: str
    citations: Sequence[Citation]
    question: str | None
    recommendation: str | None
