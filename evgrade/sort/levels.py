"""SORT's level of evidence for one study: 1 is good, 2 is limited, 3 is all else."""

from dataclasses import replace

from evgrade.domain.findings import (
    DISEASE_ORIENTED,
    MET,
    NOT_MET,
    PATIENT_ORIENTED,
    TRIAL_CRITERIA,
    Appraisal,
)

# SORT asks for "enough power" and gives no figure, and an abstract seldom allows the calculation.
ADEQUATE_SIZE = 100
LARGE_TRIAL = 1000
SMALLEST_SERIES = 5
CLINICAL_STUDIES = frozenset(
    {"systematic_review", "rct", "nonrandomised_trial", "cohort", "case_control", "cross_sectional"}
)
STUDIES_OF_PEOPLE = CLINICAL_STUDIES | {"case_report", "other"}


def with_level(findings: Appraisal) -> Appraisal:
    """The findings with the level that follows from them."""
    return replace(findings, level=study_level(findings))


def study_level(study: Appraisal) -> int | None:
    if study.excluded:
        return None
    if study.outcome_type == DISEASE_ORIENTED or study.study_count == 0:
        return 3
    if study.design not in CLINICAL_STUDIES:
        return 2 if _is_prognostic_series(study) or _is_unclassified_study(study) else 3
    relevant = study.outcome_type == PATIENT_ORIENTED or study.question_type == "diagnosis"
    return 1 if relevant and _is_good(study) else 2


def _is_good(study: Appraisal) -> bool:
    if study.design == "systematic_review":
        return _is_good_review(study)
    if study.design == "rct":
        return _is_good_trial(study)
    if study.question_type == "diagnosis":
        return _is_good_diagnostic_study(study)
    return study.question_type == "prognosis" and _is_good_cohort(study)


def _is_good_review(review: Appraisal) -> bool:
    if review.heterogeneity == "inconsistent" or review.review_quality == "poor":
        return False
    if review.study_count == 1 or is_small(review):
        return False
    if review.question_type == "treatment":
        return review.reviewed_design in ("rct", "trials")
    return review.review_quality == "good"


def _is_good_trial(trial: Appraisal) -> bool:
    """Abstracts seldom report every criterion: one must be met, and none may be failed."""
    criteria = [getattr(trial, name) for name in TRIAL_CRITERIA]
    # The largest trials' abstracts often leave blinding to be understood from the placebo.
    implied = trial.placebo_controlled and (trial.sample_size or 0) >= LARGE_TRIAL
    return _is_adequate(trial) and (MET in criteria or implied) and NOT_MET not in criteria


def _is_good_diagnostic_study(study: Appraisal) -> bool:
    if study.design == "case_control" or not _is_adequate(study):
        return False
    return study.validated_rule or (study.reference_standard and study.timing == "prospective")


def _is_good_cohort(study: Appraisal) -> bool:
    return (
        study.design == "cohort"
        and study.timing == "prospective"
        and study.attrition != NOT_MET
        and _is_adequate(study)
    )


def _is_prognostic_series(study: Appraisal) -> bool:
    return (
        study.design == "case_report"
        and study.question_type == "prognosis"
        and (study.sample_size or 0) >= SMALLEST_SERIES
    )


def _is_unclassified_study(study: Appraisal) -> bool:
    """A study of many patients is more than a case series, even if its design is unclear."""
    return study.design == "other" and _is_adequate(study)


def _is_adequate(study: Appraisal) -> bool:
    return (study.sample_size or 0) >= ADEQUATE_SIZE


def is_small(study: Appraisal) -> bool:
    return study.sample_size is not None and study.sample_size < ADEQUATE_SIZE
