"""How a reason speaks of one study. This is worked out once, however many items cite it."""

from typing import Any, NamedTuple

from evgrade.domain.findings.appraisal import (
    Appraisal,
    Design,
    OutcomeType,
    QuestionType,
    ReviewedDesign,
)
from evgrade.domain.findings.limitations import CLINICAL_STUDIES, STUDIES_OF_PEOPLE, Shortfall
from evgrade.scales.sort.levels import shortfalls

_DESIGNS = {
    Design.SYSTEMATIC_REVIEW: "systematic review",
    Design.RCT: "RCT",
    Design.NONRANDOMISED_TRIAL: "non-randomised trial",
    Design.COHORT: "cohort study",
    Design.CASE_CONTROL: "case-control study",
    Design.CROSS_SECTIONAL: "cross-sectional study",
    Design.CASE_REPORT: "case report or series",
    Design.GUIDELINE: "guideline",
    Design.NARRATIVE_REVIEW: "narrative review",
    Design.OPINION: "opinion piece",
    Design.ANIMAL: "animal study",
    Design.IN_VITRO: "laboratory study",
}
_REVIEWED = {
    ReviewedDesign.RCT: ("RCT", "RCTs"),
    ReviewedDesign.TRIALS: ("trial", "trials"),
    ReviewedDesign.OBSERVATIONAL: ("observational study", "observational studies"),
}
_STUDIES = ("study", "studies")
_OUTCOMES = {
    OutcomeType.PATIENT_ORIENTED: "patient-oriented outcomes",
    OutcomeType.DISEASE_ORIENTED: "disease-oriented outcomes",
}
_SUPPOSED = {
    ("outcome_type", "patient_oriented"): "has patient-oriented outcomes",
    ("outcome_type", "disease_oriented"): "has only disease-oriented outcomes",
    ("question_type", "treatment"): "is about treatment",
    ("question_type", "diagnosis"): "is about diagnosis",
    ("question_type", "prognosis"): "is about prognosis",
    ("study_quality", "good"): "is of good quality",
    ("study_quality", "limited"): "is of limited quality",
    ("reviewed_design", "rct"): "reviews only RCTs",
    ("reviewed_design", "trials"): "reviews only trials",
    ("reviewed_design", "mixed"): "also reviews observational studies",
    ("reviewed_design", "observational"): "reviews observational studies",
    ("heterogeneity", "consistent"): "has consistent results",
    ("heterogeneity", "inconsistent"): "has conflicting results",
    ("heterogeneity", None): "reports no conflict",
    ("review_quality", "good"): "calls its evidence good",
    ("review_quality", "poor"): "calls its evidence weak",
    ("review_quality", None): "does not call its evidence weak",
    ("attrition", "met"): "followed up over 80%",
    ("attrition", "not_met"): "lost 20% or more to follow-up",
    ("attrition", "not_reported"): "does not report its loss to follow-up",
    ("reviewed_design", None): "does not say what designs it reviews",
    ("sample_size", None): "does not state its size",
    ("study_count", None): "does not say how many studies it reviews",
}

# The finding that a shortfall rests on, where the appraiser can be unsure of it.
_FINDING_BEHIND = {
    Shortfall.DISEASE_ORIENTED: "outcome_type",
    Shortfall.NO_STUDIES: "study_count",
    Shortfall.NOT_CLINICAL: "design",
    Shortfall.CASE_SERIES: "design",
    Shortfall.CASE_CONTROL: "design",
    Shortfall.NOT_RANDOMISED: "design",
    Shortfall.NOT_COHORT: "design",
    Shortfall.CONFLICTING: "heterogeneity",
    Shortfall.WEAK_STUDIES: "review_quality",
    Shortfall.SINGLE_STUDY: "study_count",
    Shortfall.NOT_ONLY_TRIALS: "reviewed_design",
    Shortfall.SMALL: "sample_size",
    Shortfall.HIGH_ATTRITION: "attrition",
}


class StudyDescription(NamedTuple):
    """The phrases that a reason uses for one study."""

    name: str  # "Smith 2004", or "PMID 123 from 2004"
    facts: str  # "double-blind RCT, 620 participants"
    outcomes: str  # empty where there are none to speak of
    shortfalls: tuple[str, ...]  # what keeps it from level 1


def describe_study(study: Appraisal, author_year: str | None) -> StudyDescription:
    """Describe a study for a reason. An unsure design is hedged, and an unsure number left out."""
    name = author_year or f"PMID {study.pmid}" + (f" from {study.year}" if study.year else "")
    facts = ", ".join(filter(None, (_design(study), _size(study), _corrections(study))))
    return StudyDescription(name, facts, _outcomes(study), _shortfalls(study))


def describe_alternative(finding: str, value: Any) -> str:
    """Say what would be true of a study if a finding had this value: "is a cohort study"."""
    if finding == "design":
        words = _DESIGNS.get(value, "study of another design")
        return f"is {'an' if words[0] in 'aoR' else 'a'} {words}"
    if finding == "sample_size" and value:
        return f"has {value:,} participants"
    if finding == "study_count" and value is not None:
        return f"reviews {value:,} {_STUDIES[value != 1]}"
    words = "not stated" if value is None else str(value).replace("_", " ")
    return _SUPPOSED.get((finding, value), f"has {words} as its {finding.replace('_', ' ')}")


def _shortfalls(study: Appraisal) -> tuple[str, ...]:
    """List what keeps a study from level 1, the sure causes first."""
    if study.by_person("level"):
        return ()
    found = shortfalls(study)
    unsure = [each for each in found if _FINDING_BEHIND.get(each) in study.unsure]
    sure = [str(each) for each in found if each not in unsure]
    return (*sure, *(f"apparently {each}" for each in unsure))


def _design(study: Appraisal) -> str:
    """Name a study's design, such as "double-blind RCT"."""
    if study.design == Design.SYSTEMATIC_REVIEW:
        words = _review(study)
    elif study.design not in _DESIGNS:
        return "design unclear"
    else:
        words = f"{_kind(study)} {_DESIGNS[study.design]}".lstrip()
    return f"probable {words}" if "design" in study.unsure else words


def _kind(study: Appraisal) -> str:
    """Give the adjective for a trial or cohort, such as "double-blind" or "prospective"."""
    if study.design == Design.RCT and study.double_blind:
        return "double-blind"
    if study.design == Design.RCT and study.placebo_controlled:
        return "placebo-controlled"
    return (study.timing or "") if study.design == Design.COHORT else ""


def _review(review: Appraisal) -> str:
    """Name a review with what it includes, such as "meta-analysis of 7 RCTs"."""
    kind = "meta-analysis" if review.meta_analysis else "systematic review"
    kind = "Cochrane review" if review.cochrane else kind
    if review.study_count == 0:
        return f"{kind} that found no studies"
    one, many = _STUDIES
    if review.reviewed_design and "reviewed_design" not in review.unsure:
        one, many = _REVIEWED.get(review.reviewed_design, _STUDIES)
    if review.study_count and "study_count" not in review.unsure:
        return f"{kind} of {review.study_count:,} {one if review.study_count == 1 else many}"
    return f"{kind} of {many}" if many not in _STUDIES else kind


def _size(study: Appraisal) -> str:
    """Say how many participants a study had, if that is known for sure."""
    size = study.sample_size
    if not size or study.design not in STUDIES_OF_PEOPLE or "sample_size" in study.unsure:
        return ""
    return f"{size:,} participant{'s' if size > 1 else ''}"


def _outcomes(study: Appraisal) -> str:
    """Say whether a study's outcomes are patient-oriented or disease-oriented."""
    if study.study_count == 0 or (study.design not in CLINICAL_STUDIES and study.level == 3):
        return ""
    if study.outcome_type:
        doubt = "probably " if "outcome_type" in study.unsure else ""
        return doubt + _OUTCOMES[study.outcome_type]
    return "test-accuracy outcomes" if study.question_type == QuestionType.DIAGNOSIS else ""


def _corrections(study: Appraisal) -> str:
    """Say which of a study's findings a person set."""
    names = [name for name in study.sources if study.by_person(name)]
    return f"{' and '.join(names).replace('_', ' ')} set by a person" if names else ""
