"""The shapes of a model's answers, which give the JSON schemas and validate each reply.

Every field is required and none is unknown, as OpenAI's strict mode demands. A quotation comes
before its value, so that a model has copied the words by the time that it decides.
"""

from typing import Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict

from evgrade.domain.claims import Stance
from evgrade.domain.findings.appraisal import (
    Certainty,
    Design,
    Direction,
    Heterogeneity,
    Measure,
    OutcomeType,
    QuestionType,
    ReviewedDesign,
    ReviewQuality,
    Timing,
)

Value = TypeVar("Value")


class Answer(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Quoted(Answer, Generic[Value]):
    quote: str
    value: Value


class SampleSize(Quoted[int]):
    arms: list[Quoted[int]]


class FollowUp(Quoted[float]):
    unit: Literal["days", "weeks", "months", "years"]


class QuotedEffect(Answer):
    quote: str
    measure: Measure
    estimate: float
    low: float | None
    high: float | None
    confidence: float | None
    unit: str | None
    outcome: str | None


class QuotedCriterion(Answer):
    quote: str
    value: Literal["met", "not_met"]


class FindingsAnswer(Answer):
    design: Quoted[Design] | None
    question_type: Quoted[QuestionType] | None
    outcome_type: Quoted[OutcomeType] | None
    direction: Quoted[Direction] | None
    blinding: QuotedCriterion | None
    concealment: QuotedCriterion | None
    intention_to_treat: QuotedCriterion | None
    attrition: QuotedCriterion | None
    timing: Quoted[Timing] | None
    reviewed_design: Quoted[ReviewedDesign] | None
    heterogeneity: Quoted[Heterogeneity] | None
    review_quality: Quoted[ReviewQuality] | None
    certainty: Quoted[Certainty] | None
    sample_size: SampleSize | None
    study_count: Quoted[int] | None
    i_squared: Quoted[float] | None
    follow_up: FollowUp | None
    effect: QuotedEffect | None
    double_blind: str | None
    placebo_controlled: str | None
    multicentre: str | None
    reference_standard: str | None
    validated_rule: str | None
    meta_analysis: str | None
    population: str | None
    intervention: str | None
    comparator: str | None
    main_outcome: str | None


class Difference(Answer):
    kind: Literal["population", "intervention", "outcome"]
    phrase: str


class ClaimAnswer(Answer):
    quote: str | None
    difference: Difference | None
    stance: Stance
    sure: bool
