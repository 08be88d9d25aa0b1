"""Appraisals as numbers. A saved stack names the traits that it reads, so add and never change."""

from collections.abc import Callable, Mapping
from math import log10

import numpy as np

from evgrade.domain.findings.appraisal import (
    DISEASE_ORIENTED,
    MET,
    NOT_MET,
    PATIENT_ORIENTED,
    Appraisal,
)
from evgrade.learning.calibration import Array
from evgrade.scales.sort.rules import CONSISTENT, INCONSISTENT, REVIEW, A, Verdicts

_OBSERVATIONAL = ("cohort", "case_control", "cross_sectional")
_OPINION = ("guideline", "narrative_review", "opinion")
_BENCH = ("animal", "in_vitro")
_FEW_PARTICIPANTS = 200


def _size(study: Appraisal) -> float:
    """Scale the sample size: -1 for 10 participants, 1 for 1,000, and 0 if it is not stated."""
    return min(max(log10(study.sample_size) - 2, -1), 1.5) if study.sample_size else 0


def _is_review(study: Appraisal) -> bool:
    return study.design == "systematic_review"


def _criteria(study: Appraisal) -> float:
    """Score a trial by the quality criteria that it meets, less those that it fails."""
    found = (study.blinding, study.concealment, study.intention_to_treat, study.attrition)
    return (found.count(MET) - found.count(NOT_MET)) / 2


def _small_surrogate(verdicts: Verdicts) -> Array:
    """Mark level 3 evidence that has surrogate outcomes, few participants and no review."""
    each, study = verdicts.each, verdicts.study
    return (
        (verdicts.best_level == 3)
        & each.any((study.disease_oriented > 0) & (study.sample_size > 0))
        & ~each.any(study.design == REVIEW)
        & (each.total(study.sample_size) < _FEW_PARTICIPANTS)
    )


STUDY_TRAITS: Mapping[str, Callable[[Appraisal], float]] = {
    "review": _is_review,
    "rct": lambda s: s.design == "rct",
    "review or rct": lambda s: s.design == "rct" or _is_review(s),
    "other trial": lambda s: s.design == "nonrandomised_trial",
    "observational": lambda s: s.design in _OBSERVATIONAL,
    "cohort": lambda s: s.design == "cohort",
    "case report": lambda s: s.design == "case_report",
    "guideline": lambda s: s.design == "guideline",
    "opinion": lambda s: s.design in _OPINION,
    "bench": lambda s: s.design in _BENCH,
    "level 1": lambda s: s.level == 1,
    "level 3": lambda s: s.level == 3,
    "size": _size,
    "size stated": lambda s: bool(s.sample_size),
    "rct size": lambda s: _size(s) if s.design == "rct" else 0,
    "review size": lambda s: _size(s) if _is_review(s) else 0,
    "long follow-up": lambda s: (s.follow_up_months or 0) >= 6,
    "patient-oriented": lambda s: s.outcome_type == PATIENT_ORIENTED,
    "disease-oriented": lambda s: s.outcome_type == DISEASE_ORIENTED,
    "diagnosis": lambda s: s.question_type == "diagnosis",
    "prognosis": lambda s: s.question_type == "prognosis",
    "benefit": lambda s: s.direction == "benefit",
    "no difference": lambda s: s.direction == "no_difference",
    "criteria": _criteria,
    "double-blind": lambda s: s.double_blind,
    "placebo": lambda s: s.placebo_controlled,
    "multicentre": lambda s: s.multicentre,
    "prospective": lambda s: s.timing == "prospective",
    "retrospective": lambda s: s.timing == "retrospective",
    "reference standard": lambda s: s.reference_standard or s.validated_rule,
    "studies reviewed": lambda s: min(log10(1 + (s.study_count or 0)), 1.5),
    "review of trials": lambda s: s.reviewed_design == "rct",
    "empty review": lambda s: s.study_count == 0,
    "review consistent": lambda s: s.heterogeneity == "consistent",
    "review inconsistent": lambda s: s.heterogeneity == "inconsistent",
    "review of poor studies": lambda s: s.review_quality == "poor",
    "meta-analysis": lambda s: s.meta_analysis,
    "cochrane": lambda s: s.cochrane,
}


BODY_TRAITS: Mapping[str, Callable[[Verdicts], Array]] = {
    "rules say A": lambda v: v.grades == A,
    "rules say C": lambda v: v.best_level == 3,
    "small surrogate studies": _small_surrogate,
    "consistent": lambda v: v.consistency == CONSISTENT,
    "inconsistent": lambda v: v.consistency == INCONSISTENT,
    "single study": lambda v: v.each.sizes == 1,
    "several good studies": lambda v: v.each.count(v.study.level == 1) > 1,
    "studies": lambda v: np.minimum(np.log10(1 + v.each.sizes), 1),
}
