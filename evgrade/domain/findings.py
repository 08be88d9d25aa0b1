"""What was found in one publication, and what each finding rests on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any, NamedTuple

from evgrade.pubmed.publication import Publication
from evgrade.sentences.sentence import Sentence


class Design(StrEnum):
    SYSTEMATIC_REVIEW = "systematic_review"
    RCT = "rct"
    NONRANDOMISED_TRIAL = "nonrandomised_trial"
    COHORT = "cohort"
    CASE_CONTROL = "case_control"
    CROSS_SECTIONAL = "cross_sectional"
    CASE_REPORT = "case_report"
    GUIDELINE = "guideline"
    NARRATIVE_REVIEW = "narrative_review"
    OPINION = "opinion"
    PROTOCOL = "protocol"
    ANIMAL = "animal"
    IN_VITRO = "in_vitro"
    OTHER = "other"


class QuestionType(StrEnum):
    """Prevention, screening and harm count as treatment."""

    TREATMENT = "treatment"
    DIAGNOSIS = "diagnosis"
    PROGNOSIS = "prognosis"


class OutcomeType(StrEnum):
    PATIENT_ORIENTED = "patient_oriented"
    DISEASE_ORIENTED = "disease_oriented"


class Direction(StrEnum):
    BENEFIT = "benefit"
    NO_DIFFERENCE = "no_difference"
    HARM = "harm"


class Criterion(StrEnum):
    MET = "met"
    NOT_MET = "not_met"
    NOT_REPORTED = "not_reported"


class Timing(StrEnum):
    PROSPECTIVE = "prospective"
    RETROSPECTIVE = "retrospective"


class ReviewedDesign(StrEnum):
    """What a review included. `trials` are not all said to be randomised."""

    RCT = "rct"
    TRIALS = "trials"
    OBSERVATIONAL = "observational"
    MIXED = "mixed"


class Heterogeneity(StrEnum):
    CONSISTENT = "consistent"
    INCONSISTENT = "inconsistent"


class ReviewQuality(StrEnum):
    """A review's own verdict on its studies."""

    GOOD = "good"
    POOR = "poor"


DESIGNS = tuple(Design)
DIRECTIONS = tuple(Direction)
PATIENT_ORIENTED, DISEASE_ORIENTED = OutcomeType.PATIENT_ORIENTED, OutcomeType.DISEASE_ORIENTED
MET, NOT_MET, NOT_REPORTED = Criterion.MET, Criterion.NOT_MET, Criterion.NOT_REPORTED
TRIAL_CRITERIA = ("blinding", "concealment", "intention_to_treat", "attrition")

# {"sentence": index}, {"title": True} or {"tag": name}
Support = Mapping[str, Any]


class QuotedFinding(NamedTuple):
    """A finding with the words that it rests on."""

    name: str
    value: Any
    source: str | None  # "title", "sentence" or "tag"
    text: str | None


@dataclass(frozen=True, slots=True)
class Appraisal:
    """None, False and "not_reported" all mean that the record does not say."""

    pmid: int
    design: Design = Design.OTHER
    level: int | None = None  # SORT's 1 to 3, or None if excluded. Derived, and not stored
    excluded: str | None = None  # why this is not evidence
    has_abstract: bool = True
    year: int | None = None

    text_design: Design = Design.OTHER  # the design from title and abstract alone
    design_scores: tuple[float, ...] = ()  # in the order of DESIGNS, adding up to 1
    sample_size: int | None = None
    follow_up_months: float | None = None
    question_type: QuestionType = QuestionType.TREATMENT
    outcome_type: OutcomeType | None = None
    direction: Direction | None = None
    direction_scores: tuple[float, ...] = ()  # in the order of DIRECTIONS

    blinding: Criterion = NOT_REPORTED
    concealment: Criterion = NOT_REPORTED
    intention_to_treat: Criterion = NOT_REPORTED
    attrition: Criterion = NOT_REPORTED  # met: over 80% were followed up
    double_blind: bool = False
    placebo_controlled: bool = False
    multicentre: bool = False
    timing: Timing | None = None
    reference_standard: bool = False
    validated_rule: bool = False

    study_count: int | None = None  # 0: the review found nothing to include
    reviewed_design: ReviewedDesign | None = None
    heterogeneity: Heterogeneity | None = None
    review_quality: ReviewQuality | None = None
    meta_analysis: bool = False
    cochrane: bool = False
    withdrawn: bool = False
    expression_of_concern: bool = False  # its journal has published one about it

    registry_ids: tuple[str, ...] = ()
    review_id: str | None = None  # Cochrane's number, which all versions of a review share
    updates: tuple[int, ...] = ()
    updated_by: tuple[int, ...] = ()

    support: Mapping[str, Support] = field(default_factory=dict, hash=False)

    def to_json(self) -> dict[str, Any]:
        stored = {name: getattr(self, name) for name in _FIELDS if name != "level"}
        return stored | {name: list(stored[name]) for name in _SEQUENCES}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Appraisal":
        """Only the first appraiser stored a level, which old results go on showing."""
        values = dict(stored)
        for name, members in _MEMBERS.items():
            if value := values.get(name):
                values[name] = members[value]
        for name in _SEQUENCES:
            values[name] = tuple(values.get(name, ()))
        return cls(**values)

    def findings(
        self, publication: Publication, sentences: Sequence[Sentence]
    ) -> list[dict[str, Any]]:
        """Each finding as `name`, `value`, and the `source` and `text` that it rests on."""
        expected = {"design", "level"}
        if self.design in ("rct", "nonrandomised_trial"):
            expected.update(TRIAL_CRITERIA)
        return [
            {"name": name, "value": getattr(self, name)}
            | _quote(self.support.get(name, {}), publication, sentences)
            for name in _FIELDS
            if name in self.support or name in expected
        ]


def _quote(
    support: Support, publication: Publication, sentences: Sequence[Sentence]
) -> dict[str, str | None]:
    if "tag" in support:
        return {"source": "tag", "text": support["tag"]}
    if "title" in support:
        return {"source": "title", "text": publication.title}
    if "sentence" in support:
        return {"source": "sentence", "text": sentences[support["sentence"]].text}
    return {"source": None, "text": None}


CHOICES: Mapping[str, type[StrEnum]] = {
    "design": Design,
    "text_design": Design,
    "question_type": QuestionType,
    "outcome_type": OutcomeType,
    "direction": Direction,
    **dict.fromkeys(TRIAL_CRITERIA, Criterion),
    "timing": Timing,
    "reviewed_design": ReviewedDesign,
    "heterogeneity": Heterogeneity,
    "review_quality": ReviewQuality,
}
# A look-up is ten times quicker than calling the enum, and a job loads many thousands of these.
_MEMBERS = {name: {each.value: each for each in kind} for name, kind in CHOICES.items()}
_FIELDS = tuple(each.name for each in fields(Appraisal))
_SEQUENCES = tuple(each.name for each in fields(Appraisal) if each.default == ())
