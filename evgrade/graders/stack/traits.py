"""Appraisals as numbers. A saved stack names the traits that it reads, so add and never change."""

from collections.abc import Callable, Mapping, Sequence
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
from evgrade.scales.sort.rules import Verdict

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


def _small_surrogate(studies: Sequence[Appraisal]) -> bool:
    """Whether level 3 studies have surrogate outcomes, few participants and no review."""
    return (
        any(s.outcome_type == DISEASE_ORIENTED and s.sample_size for s in studies)
        and not any(map(_is_review, studies))
        and sum(s.sample_size or 0 for s in studies) < _FEW_PARTICIPANTS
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


class VerdictArrays:
    """The rules' verdicts on some items, as an array for each aspect."""

    def __init__(self, verdicts: Sequence[Verdict]) -> None:
        grades, _, consistency, _, counted, level_counts, _ = zip(*verdicts, strict=True)
        self.grades, self.consistency = np.array(grades, object), np.array(consistency, object)
        self.studies = np.array(list(map(len, counted)))
        self.good_studies = np.array([counts[0] for counts in level_counts])
        self.small_surrogate = np.array(
            [
                grade == "C" and _small_surrogate(its)
                for grade, its in zip(grades, counted, strict=True)
            ]
        )


BODY_TRAITS: Mapping[str, Callable[[VerdictArrays], Array]] = {
    "rules say A": lambda b: b.grades == "A",
    "rules say C": lambda b: b.grades == "C",
    "small surrogate studies": lambda b: b.small_surrogate,
    "consistent": lambda b: b.consistency == "consistent",
    "inconsistent": lambda b: b.consistency == "inconsistent",
    "single study": lambda b: b.studies == 1,
    "several good studies": lambda b: b.good_studies > 1,
    "studies": lambda b: np.minimum(np.log10(1 + b.studies), 1),
}
