"""The limitations of a study's methods, which readers and scales both refer to.

A flaw is a weakness that the record shows. A gap is a strength that it leaves unshown.
"""

from collections.abc import Iterator
from enum import StrEnum

from evgrade.domain.findings.appraisal import (
    MET,
    NOT_MET,
    TRIAL_CRITERIA,
    Appraisal,
    Design,
    Heterogeneity,
    QuestionType,
    ReviewedDesign,
    ReviewQuality,
    Timing,
)

# Stands in for "enough power", which an abstract seldom allows to be calculated.
ADEQUATE_SIZE = 100
LARGE_TRIAL = 1000
CLINICAL_STUDIES = frozenset(
    {
        Design.SYSTEMATIC_REVIEW,
        Design.RCT,
        Design.NONRANDOMISED_TRIAL,
        Design.COHORT,
        Design.CASE_CONTROL,
        Design.CROSS_SECTIONAL,
    }
)
STUDIES_OF_PEOPLE = CLINICAL_STUDIES | {Design.CASE_REPORT, Design.OTHER}


class Shortfall(StrEnum):
    """One thing that limits a study as evidence, worded for people."""

    DISEASE_ORIENTED = "only disease-oriented outcomes"
    NO_STUDIES = "found no studies"
    NOT_CLINICAL = "no comparative clinical study"

    DESIGN_UNCLEAR = "design unclear"
    CASE_SERIES = "case series"
    CASE_CONTROL = "case-control design"
    NOT_RANDOMISED = "not randomised"
    NOT_COHORT = "no cohort followed up"
    CONFLICTING = "heterogeneous or conflicting results"
    WEAK_STUDIES = "reviewers call the evidence weak"
    SINGLE_STUDY = "only one study included"
    NOT_ONLY_TRIALS = "not limited to randomised trials"
    SMALL = "small sample"
    NOT_BLINDED = "not blinded"
    NOT_CONCEALED = "allocation not concealed"
    NO_INTENTION_TO_TREAT = "no intention-to-treat analysis"
    HIGH_ATTRITION = "high loss to follow-up"
    OUTCOME_UNCLEAR = "type of outcome unclear"

    NO_ABSTRACT = "no abstract"
    NOT_ENGLISH = "abstract not in English"
    SIZE_UNKNOWN = "size not found"
    NO_SAFEGUARDS = "no quality safeguards reported"
    REVIEWED_DESIGN_UNKNOWN = "design of the included studies not found"
    REVIEWED_QUALITY_UNKNOWN = "quality of the included studies not reported"
    NO_REFERENCE_STANDARD = "no reference standard named as such"
    NOT_PROSPECTIVE = "not reported as prospective"
    LIMITED_OVERALL = "abstract does not show all that level 1 asks for"


_FAILED = {
    "blinding": Shortfall.NOT_BLINDED,
    "concealment": Shortfall.NOT_CONCEALED,
    "intention_to_treat": Shortfall.NO_INTENTION_TO_TREAT,
    "attrition": Shortfall.HIGH_ATTRITION,
}


def flaws(study: Appraisal) -> Iterator[Shortfall]:
    """List the weaknesses that the record shows in the study's methods."""
    if study.design == Design.SYSTEMATIC_REVIEW:
        yield from _review_flaws(study)
    elif cause := _unsuited_design(study):
        yield cause
    if is_small(study):
        yield Shortfall.SMALL
    if study.design == Design.RCT:
        yield from (_FAILED[name] for name in TRIAL_CRITERIA if getattr(study, name) == NOT_MET)
    elif study.question_type == QuestionType.PROGNOSIS and study.attrition == NOT_MET:
        yield Shortfall.HIGH_ATTRITION


def _review_flaws(review: Appraisal) -> Iterator[Shortfall]:
    if review.heterogeneity == Heterogeneity.INCONSISTENT:
        yield Shortfall.CONFLICTING
    if review.review_quality == ReviewQuality.POOR:
        yield Shortfall.WEAK_STUDIES
    if review.study_count == 1:
        yield Shortfall.SINGLE_STUDY
    observed = review.reviewed_design in (ReviewedDesign.OBSERVATIONAL, ReviewedDesign.MIXED)
    if observed and review.question_type == QuestionType.TREATMENT:
        yield Shortfall.NOT_ONLY_TRIALS


def _unsuited_design(study: Appraisal) -> Shortfall | None:
    """Why a primary study's design cannot give the best answer to its question."""
    match study.design, study.question_type:
        case Design.OTHER, _:
            return Shortfall.DESIGN_UNCLEAR
        case Design.CASE_REPORT, _:
            return Shortfall.CASE_SERIES
        case Design.CASE_CONTROL, _:
            return Shortfall.CASE_CONTROL
        case design, QuestionType.TREATMENT if design != Design.RCT:
            return Shortfall.NOT_RANDOMISED
        case design, QuestionType.PROGNOSIS if design not in (Design.RCT, Design.COHORT):
            return Shortfall.NOT_COHORT
    return None


def gaps(study: Appraisal) -> Iterator[Shortfall]:
    """List what a good study of its design would report, and this abstract does not."""
    if study.design == Design.SYSTEMATIC_REVIEW:
        if study.question_type != QuestionType.TREATMENT:
            if study.review_quality is None:
                yield Shortfall.REVIEWED_QUALITY_UNKNOWN
        elif study.reviewed_design is None:
            yield Shortfall.REVIEWED_DESIGN_UNKNOWN
        return
    if _unsuited_design(study):
        return
    if study.sample_size is None:
        yield Shortfall.SIZE_UNKNOWN
    if study.design == Design.RCT:
        if not _reports_safeguards(study):
            yield Shortfall.NO_SAFEGUARDS
    elif not (study.question_type == QuestionType.DIAGNOSIS and study.validated_rule):
        if study.question_type == QuestionType.DIAGNOSIS and not study.reference_standard:
            yield Shortfall.NO_REFERENCE_STANDARD
        if study.timing != Timing.PROSPECTIVE:
            yield Shortfall.NOT_PROSPECTIVE


def _reports_safeguards(trial: Appraisal) -> bool:
    """Abstracts seldom report every criterion, so one is enough."""
    # The largest trials' abstracts often leave blinding to be understood from the placebo.
    implied = trial.placebo_controlled and (trial.sample_size or 0) >= LARGE_TRIAL
    return implied or any(getattr(trial, name) == MET for name in TRIAL_CRITERIA)


def is_small(study: Appraisal) -> bool:
    return study.sample_size is not None and study.sample_size < ADEQUATE_SIZE
