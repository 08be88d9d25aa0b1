"""How a reason speaks of one study. This is worked out once, however many items cite it.

Only sure findings are stated. What a study found is told in its abstract's own words.
"""

from typing import Any, NamedTuple

from evgrade.domain.findings.appraisal import (
    DESIGNS,
    WHOLE_RECORD,
    Appraisal,
    Design,
    QuestionType,
    ReviewedDesign,
)
from evgrade.domain.findings.limitations import ADEQUATE_SIZE, STUDIES_OF_PEOPLE, Shortfall
from evgrade.scales.sort.levels import shortfalls
from evgrade.wording import clipped, counted

SURROGATE_OUTCOMES = "has disease-oriented (surrogate) main outcomes"
_SURE_DESIGN = 0.85  # the probability from which a design, or a group of designs, is named
_LONGEST_QUOTE = 400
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
_NOT_RANDOMISED = (
    *(Design.NONRANDOMISED_TRIAL, Design.COHORT, Design.CASE_CONTROL, Design.CROSS_SECTIONAL),
    Design.CASE_REPORT,
)
_EXPERT_OPINION = (Design.GUIDELINE, Design.NARRATIVE_REVIEW, Design.OPINION)
_STUDIES = ("study", "studies")
_REVIEWED = {
    ReviewedDesign.RCT: ("RCT", "RCTs"),
    ReviewedDesign.TRIALS: ("trial", "trials"),
    ReviewedDesign.OBSERVATIONAL: ("observational study", "observational studies"),
}
# What is said of a shortfall, if the finding that it rests on is sure.
_SHORTFALLS = {
    Shortfall.NO_ABSTRACT: ("has_abstract", "has no abstract to appraise"),
    Shortfall.NOT_ENGLISH: ("not_english", "has no English abstract to appraise"),
    Shortfall.NO_STUDIES: ("study_count", "found no studies to include"),
    Shortfall.CASE_SERIES: ("design", "is a case series"),
    Shortfall.CASE_CONTROL: ("design", "has a case-control design"),
    Shortfall.CONFLICTING: ("heterogeneity", "reports variation between its studies"),
    Shortfall.WEAK_STUDIES: ("review_quality", "reports weaknesses in its evidence"),
    Shortfall.SINGLE_STUDY: ("study_count", "includes only one study"),
    Shortfall.NOT_ONLY_TRIALS: ("reviewed_design", "is not limited to randomised trials"),
    Shortfall.SMALL: ("sample_size", f"has under {ADEQUATE_SIZE} participants"),
    Shortfall.NOT_BLINDED: ("blinding", "was not blinded"),
    Shortfall.NOT_CONCEALED: ("concealment", "did not conceal allocation"),
    Shortfall.NO_INTENTION_TO_TREAT: ("intention_to_treat", "has no intention-to-treat analysis"),
    Shortfall.HIGH_ATTRITION: ("attrition", "lost a fifth or more of its participants"),
}
_ALTERNATIVES = {
    ("outcome_type", "patient_oriented"): "has patient-oriented outcomes",
    ("outcome_type", "disease_oriented"): "has only disease-oriented outcomes",
    ("outcome_type", None): "measures only a test's accuracy",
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
    ("review_quality", "good"): "rests on good studies",
    ("review_quality", "poor"): "rests on weak studies",
    ("review_quality", None): "rests on sound studies after all",
    ("attrition", "met"): "followed up over 80%",
    ("attrition", "not_met"): "lost 20% or more to follow-up",
    ("attrition", "not_reported"): "does not report its loss to follow-up",
    ("reviewed_design", None): "does not say what designs it reviews",
    ("sample_size", None): "does not state its size",
    ("study_count", None): "does not say how many studies it reviews",
}


class StudyDescription(NamedTuple):
    """The phrases that a reason uses for one study."""

    name: str  # "Smith 2004", or "PMID 123 from 2004"
    summary: str  # follows the name: ' (RCT, 620 participants) concluded: “It works.”'
    ground: str  # why it has its level, following the name: "was not blinded"
    outcomes_unsure: bool  # whether that level rests on an unsure reading of its outcomes


def describe_study(study: Appraisal, author_year: str | None) -> StudyDescription:
    """Describe a study for a reason: what it is, what it found, and why it has its level."""
    name = author_year or f"PMID {study.pmid}" + (f" from {study.year}" if study.year else "")
    facts = ", ".join(filter(None, (_design(study), _size(study), _corrections(study))))
    said = "is cited."
    if study.conclusion:
        words = study.conclusion.partition("(ABSTRACT TRUNCATED")[0]
        said = f"states: “{clipped(words, _LONGEST_QUOTE)}”"
    summary = f" ({facts}) {said}" if facts else f" {said}"
    return StudyDescription(name, summary, _ground(study), _outcomes_unsure(study))


def describe_alternative(finding: str, value: Any) -> str:
    """Say what would be true of a study if a finding had this value: "is a cohort study"."""
    if finding == "design":
        return f"is {_with_article(_DESIGNS.get(value, 'study of another design'))}"
    if finding == "sample_size" and value:
        return f"has {value:,} participants"
    if finding == "study_count" and value is not None:
        return f"reviews {value:,} {_STUDIES[value != 1]}"
    words = "not stated" if value is None else str(value).replace("_", " ")
    return _ALTERNATIVES.get((finding, value), f"has {words} as its {finding.replace('_', ' ')}")


def _with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aoR' else 'a'} {noun}"


def _is_surely(study: Appraisal, *designs: Design) -> bool:
    """Whether the study has one of these designs, beyond much doubt."""
    if study.design not in designs:
        return False
    tagged = study.sources.get("design", WHOLE_RECORD).kind == "tag"  # the scores are the text's
    if tagged and "design" not in study.unsure:
        return True
    if study.by_person("design") or not study.design_scores:
        return "design" not in study.unsure or study.unsure["design"] in designs
    return sum(study.design_scores[DESIGNS.index(each)] for each in designs) >= _SURE_DESIGN


def _is_sure(study: Appraisal, finding: str) -> bool:
    """Whether a finding is sure enough to state."""
    if finding == "design":
        return _is_surely(study, study.design)
    if finding == "sample_size" and not study.by_person(finding):
        # In a review that was taken for a study, the size may be its number of studies.
        kinds = (Design.SYSTEMATIC_REVIEW,), (Design.RCT, Design.OTHER, *_NOT_RANDOMISED)
        return finding not in study.unsure and any(_is_surely(study, *each) for each in kinds)
    return finding not in study.unsure


def _outcomes_unsure(study: Appraisal) -> bool:
    """Whether the study's level rests on a doubtful reading of what kind its outcomes are."""
    if study.by_person("level") or study.by_person("outcome_type"):
        return False
    # A test's accuracy is easily taken for a disease-oriented outcome.
    diagnosis = study.question_type == QuestionType.DIAGNOSIS
    if study.level == 3:
        doubted = diagnosis or "outcome_type" in study.unsure
        return doubted and Shortfall.DISEASE_ORIENTED in shortfalls(study)
    return "outcome_type" in study.unsure and not diagnosis


def _design(study: Appraisal) -> str:
    """Name a study's design, as exactly as is sure: "cohort study", "non-randomised study"."""
    if _is_surely(study, Design.SYSTEMATIC_REVIEW):
        return _review(study)
    # Never "double-blind", which may hold for only some arms, or come from a wrong tag.
    if _is_sure(study, "design"):
        return _DESIGNS.get(study.design, "")
    return "non-randomised study" if _is_surely(study, *_NOT_RANDOMISED) else ""


def _review(review: Appraisal) -> str:
    """Name a review with what it includes, such as "meta-analysis of 7 RCTs"."""
    kind = "meta-analysis" if review.meta_analysis else "systematic review"
    kind = "Cochrane review" if review.cochrane else kind
    one, many = _STUDIES
    if review.reviewed_design and _is_sure(review, "reviewed_design"):
        one, many = _REVIEWED.get(review.reviewed_design, _STUDIES)
    if review.study_count and _is_sure(review, "study_count"):
        return f"{kind} of {review.study_count:,} {one if review.study_count == 1 else many}"
    return kind


def _size(study: Appraisal) -> str:
    """Say how many participants a study had, if that is sure."""
    known = study.design in STUDIES_OF_PEOPLE and _is_sure(study, "sample_size")
    return counted(study.sample_size, "participant") if known and study.sample_size else ""


def _corrections(study: Appraisal) -> str:
    """Say which of a study's findings a person set."""
    names = [name for name in study.sources if study.by_person(name)]
    return f"{' and '.join(names).replace('_', ' ')} set by a person" if names else ""


def _ground(study: Appraisal) -> str:
    """Say why a study has its level, by the first cause that is sure."""
    if study.by_person("level"):
        return "was given that level by a person"
    if not (found := shortfalls(study)):
        return _strengths(study)
    for shortfall in found:
        finding, words = _SHORTFALLS.get(shortfall, (None, ""))
        if finding and _is_sure(study, finding):
            return words
        if shortfall is Shortfall.NOT_RANDOMISED and _is_surely(study, *_NOT_RANDOMISED):
            return "is not a randomised trial"
    if Shortfall.DISEASE_ORIENTED in found:
        return SURROGATE_OUTCOMES
    if study.level == 2:
        return f"is not shown by its abstract to {_level_1_criteria(study)}"
    if _is_surely(study, *_EXPERT_OPINION):
        return "counts as expert opinion"
    if _is_sure(study, "design") and study.design in _DESIGNS and study.study_count != 0:
        return f"is {_with_article(_DESIGNS[study.design])}"
    return "is not shown by its abstract to be a comparative clinical study"


def _strengths(study: Appraisal) -> str:
    """Say what makes a study level 1."""
    if study.validated_rule:
        return "counts as a validated decision rule"
    if study.question_type == QuestionType.DIAGNOSIS:
        return "counts as good-quality evidence on diagnosis"
    if _outcomes_unsure(study):
        return "counts as good-quality evidence"
    return "counts as good-quality evidence on patient-oriented outcomes"


def _level_1_criteria(study: Appraisal) -> str:
    """Say what level 1 asks of a study of this kind."""
    if study.design == Design.SYSTEMATIC_REVIEW:
        return "rest on studies that are both good and consistent"
    if study.design == Design.RCT:
        return (
            "meet all the criteria of a high-quality trial (concealment, blinding, power, "
            "intention to treat, follow-up)"
        )
    if study.question_type == QuestionType.DIAGNOSIS:
        return "be a large, prospective, blind comparison with a reference standard"
    if study.question_type == QuestionType.PROGNOSIS:
        return "be a prospective cohort with over 80% follow-up"
    return "be a randomised trial of high quality"
