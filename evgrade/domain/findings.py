"""What was found in one publication, and what each finding rests on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from evgrade.pubmed.publication import Publication
from evgrade.sentences.sentence import Sentence

DESIGNS = (
    "systematic_review",
    "rct",
    "nonrandomised_trial",
    "cohort",
    "case_control",
    "cross_sectional",
    "case_report",
    "guideline",
    "narrative_review",
    "opinion",
    "protocol",
    "animal",
    "in_vitro",
    "other",
)
PATIENT_ORIENTED, DISEASE_ORIENTED = "patient_oriented", "disease_oriented"
DIRECTIONS = ("benefit", "no_difference", "harm")
MET, NOT_MET, NOT_REPORTED = "met", "not_met", "not_reported"
TRIAL_CRITERIA = ("blinding", "concealment", "intention_to_treat", "attrition")

# {"sentence": index}, {"title": True} or {"tag": name}
Support = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Appraisal:
    """None, False and "not_reported" all mean that the record does not say."""

    pmid: int
    design: str = "other"
    level: int | None = None  # SORT's 1 to 3; None if excluded
    excluded: str | None = None  # why this is not evidence
    has_abstract: bool = True
    year: int | None = None

    text_design: str = "other"  # the design from title and abstract alone
    design_scores: tuple[float, ...] = ()  # in the order of DESIGNS, adding up to 1
    sample_size: int | None = None
    follow_up_months: float | None = None
    question_type: str = "treatment"  # prevention, screening and harm count as treatment
    outcome_type: str | None = None
    direction: str | None = None
    direction_scores: tuple[float, ...] = ()  # in the order of DIRECTIONS

    blinding: str = NOT_REPORTED
    concealment: str = NOT_REPORTED
    intention_to_treat: str = NOT_REPORTED
    attrition: str = NOT_REPORTED  # met: over 80% were followed up
    double_blind: bool = False
    placebo_controlled: bool = False
    multicentre: bool = False
    timing: str | None = None  # "prospective" or "retrospective"
    reference_standard: bool = False
    validated_rule: bool = False

    study_count: int | None = None  # 0: the review found nothing to include
    reviewed_design: str | None = None  # "rct", "trials", "observational" or "mixed"
    heterogeneity: str | None = None  # "consistent" or "inconsistent"
    review_quality: str | None = None  # its own verdict on its studies: "good" or "poor"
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
        stored = {name: getattr(self, name) for name in _FIELDS}
        return stored | {name: list(stored[name]) for name in _SEQUENCES}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Appraisal":
        values = dict(stored)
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


_FIELDS = tuple(each.name for each in fields(Appraisal))
_SEQUENCES = tuple(each.name for each in fields(Appraisal) if each.default == ())
