"""Judges a study's methods overall, for the many abstracts that leave the criteria unsaid."""

from collections.abc import Iterator, Sequence

from evgrade.domain.findings.appraisal import (
    MET,
    TRIAL_CRITERIA,
    WHOLE_RECORD,
    Appraisal,
    Heterogeneity,
    ReviewQuality,
    StudyQuality,
)
from evgrade.domain.findings.limitations import CLINICAL_STUDIES, flaws, gaps
from evgrade.readers.builtin.classification import (
    BatchFeatures,
    Classified,
    RecordFeatures,
)
from evgrade.readers.builtin.linear_model import LinearModel
from evgrade.readers.builtin.text.passages import Finding, Passage

JUDGEMENTS = tuple(StudyQuality)
_SIZES = (100, 150, 200, 300, 500, 1000, 2000, 5000, 20_000)
_STUDY_COUNTS = (3, 5, 8, 15, 30)
_READ = (
    *("blinding", "concealment", "intention_to_treat"),
    *("double_blind", "placebo_controlled", "multicentre", "timing", "reference_standard"),
    *("validated_rule", "reviewed_design", "meta_analysis", "cochrane"),
)


def describe_quality(own: Sequence[Passage], study: Appraisal) -> RecordFeatures:
    """Describe a study's text and its other findings to the quality model."""
    described = [(each, {*each.stems, *(f"#{cue}" for cue in each.cues)}) for each in own]
    facts = {f"{name}:{getattr(study, name)}" for name in _READ}
    facts.update(f"over {size}" for size in _SIZES if (study.sample_size or 0) >= size)
    facts.update(f"{count} studies" for count in _STUDY_COUNTS if (study.study_count or 0) >= count)
    facts.update((f"{study.question_type}", f"sized:{study.sample_size is not None}"))
    overall = {f"##{fact}{design}" for fact in facts for design in ("", f" in {study.design}")}
    overall.update(f"#{cue} in {each.part}" for each in own for cue in each.cues)
    return RecordFeatures(described, overall)


def is_open_to_judgement(study: Appraisal) -> bool:
    """Whether a study's stated methods leave its quality for the model to judge."""
    if study.design not in CLINICAL_STUDIES or not study.abstract_read or any(flaws(study)):
        return False
    return not _states_good_methods(study)


def find_study_qualities(
    records: Sequence[Sequence[Passage]], studies: Sequence[Appraisal], model: LinearModel
) -> Iterator[Finding]:
    """Judge each study good or limited. A value is given only where it overrules the criteria."""
    described = BatchFeatures.of(list(map(describe_quality, records, studies)))
    classified = Classified(described, model, JUDGEMENTS)
    for at, study in enumerate(studies):
        judged = classified.finding(at)
        by_criteria = StudyQuality.LIMITED if any(gaps(study)) else StudyQuality.GOOD
        agrees = judged.value == by_criteria
        yield judged._replace(value=None, source=WHOLE_RECORD) if agrees else judged


def _states_good_methods(study: Appraisal) -> bool:
    """Whether the abstract states enough good methods that no model should overrule them."""
    if any(gaps(study)):
        return False
    if study.reference_standard and study.blinding == MET:
        return True
    verdicts = study.review_quality, study.heterogeneity
    praised = verdicts == (ReviewQuality.GOOD, Heterogeneity.CONSISTENT)
    return praised or sum(getattr(study, name) == MET for name in TRIAL_CRITERIA) >= 3
