"""SORT's level of evidence for one study: 1 is good, 2 is limited, 3 is all else.

A study is level 1 unless it falls short. A flaw always holds it down. A gap, which is something
that the abstract leaves unshown, does so unless the study's overall quality is judged good.
"""

from evgrade.domain.findings.appraisal import (
    DISEASE_ORIENTED,
    Appraisal,
    Design,
    QuestionType,
    StudyQuality,
)
from evgrade.domain.findings.limitations import (
    ADEQUATE_SIZE,
    CLINICAL_STUDIES,
    Shortfall,
    flaws,
    gaps,
)

SMALLEST_SERIES = 5


def with_level(findings: Appraisal) -> Appraisal:
    """The findings with the level that follows from them."""
    return findings.changed(level=study_level(findings))


def study_level(study: Appraisal) -> int | None:
    if study.excluded:
        return None
    if study.by_person("level"):
        return study.level
    if _level_3_cause(study):
        return 3
    return 2 if shortfalls(study) else 1


def shortfalls(study: Appraisal) -> tuple[Shortfall, ...]:
    """Why a study that counts as evidence is not level 1, the weightiest cause first."""
    if study.excluded:
        return ()
    if cause := _level_3_cause(study):
        return (cause,)
    found = list(flaws(study))
    if study.outcome_type is None and study.question_type != QuestionType.DIAGNOSIS:
        found.append(Shortfall.OUTCOME_UNCLEAR)
    if study.study_quality != StudyQuality.GOOD:
        found += gaps(study)
    if study.study_quality == StudyQuality.LIMITED:
        found.append(Shortfall.LIMITED_OVERALL)
    if found and not study.abstract_read:
        found.insert(0, Shortfall.NOT_ENGLISH if study.not_english else Shortfall.NO_ABSTRACT)
    return tuple(found)


def _level_3_cause(study: Appraisal) -> Shortfall | None:
    if study.design not in CLINICAL_STUDIES and not (
        _is_prognostic_series(study) or _is_unclassified_study(study)
    ):
        return Shortfall.NOT_CLINICAL
    if study.study_count == 0:
        return Shortfall.NO_STUDIES
    return Shortfall.DISEASE_ORIENTED if study.outcome_type == DISEASE_ORIENTED else None


def _is_prognostic_series(study: Appraisal) -> bool:
    return (
        study.design == Design.CASE_REPORT
        and study.question_type == QuestionType.PROGNOSIS
        and (study.sample_size or 0) >= SMALLEST_SERIES
    )


def _is_unclassified_study(study: Appraisal) -> bool:
    """A study of many patients is more than a case series, even if its design is unclear."""
    return study.design == Design.OTHER and (study.sample_size or 0) >= ADEQUATE_SIZE
