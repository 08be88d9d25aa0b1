"""Lays a model's verified findings over the built-in reader's, and marks where they disagree."""

from collections.abc import Collection, Sequence
from typing import Any

import msgspec

from evgrade.domain.findings.appraisal import (
    CHOICES,
    DEFAULT_READER,
    LLM_READER,
    NOT_REPORTED,
    TRIAL_CRITERIA,
    WHOLE_RECORD,
    Appraisal,
    Design,
    Source,
)
from evgrade.domain.findings.limitations import LARGE_TRIAL, STUDIES_OF_PEOPLE, flaws, gaps
from evgrade.pubmed.publication import Publication
from evgrade.readers.builtin.finders.phrases import PHRASE_FINDINGS
from evgrade.readers.builtin.finders.study_quality import find_study_qualities, is_open_to_judgement
from evgrade.readers.builtin.linear_model import Models
from evgrade.readers.builtin.reader import FOLLOWED_UP, appraise_passages, with_findings
from evgrade.readers.builtin.text.passages import Findings, Passage

_OF_ANY_RECORD = ("question_type", "outcome_type", "direction")
_OF_PEOPLE = ("sample_size", "follow_up_months", *PHRASE_FINDINGS, "effect")
_OF_REVIEWS = (
    *("study_count", "reviewed_design", "heterogeneity", "i_squared", "review_quality"),
    *("certainty", "meta_analysis"),
)
_OF_PRIMARY_STUDIES = (
    *(name for name in TRIAL_CRITERIA if name != "attrition"),
    *("double_blind", "placebo_controlled", "multicentre", "timing"),
    *("reference_standard", "validated_rule"),
)
_UNSTATED = Appraisal(0)


def merge(
    record: Publication, passages: Sequence[Passage], stated: Findings, models: Models
) -> Appraisal:
    """Combine both readings. `stated` has None for a finding whose quotation failed."""
    builtin = study = appraise_passages(record, passages, models)
    if design := stated.get("design"):
        # The built-in findings that fill the model's gaps must be those of the model's design.
        differs = design.value != builtin.design
        design = design._replace(runner_up=(builtin.design,) if differs else ())
        builtin = study = appraise_passages(record, passages, models, design)
    names = () if study.excluded else _applicable(study.design)
    held: Findings = {name: each for name in names if (each := stated.get(name))}
    study = with_findings(_without(study, [*held, "study_quality"]), held)
    unsure = {}
    for name in names:
        if name in held:
            other = getattr(builtin, name)
        elif name in stated or name == "question_type":  # which always has a value
            continue
        else:
            other = getattr(_UNSTATED, name)
        if _matters(study, name, other):
            unsure[name] = other
    study = study.changed(unsure=unsure | study.unsure)
    if "main_outcome" in held and "effect" not in held:
        study = _with_effect_named(study, builtin.main_outcome)
    if not study.excluded and is_open_to_judgement(study):
        own = [each for each in passages if each.own]
        [quality] = find_study_qualities([own], [study], models["study_quality"])
        study = with_findings(study, {"study_quality": quality})
    return attributed(study, [*held, "design"] if design else held)


def attributed(study: Appraisal, by_model: Collection[str] = ()) -> Appraisal:
    """Mark each finding with the reader that gave it."""
    sources: dict[str, Source] = dict.fromkeys(study.unsure, WHOLE_RECORD) | study.sources
    return study.changed(
        sources={
            name: msgspec.structs.replace(
                source, reader=LLM_READER if name in by_model else DEFAULT_READER
            )
            for name, source in sources.items()
        }
    )


def _applicable(design: Design) -> tuple[str, ...]:
    if design not in STUDIES_OF_PEOPLE:
        return _OF_ANY_RECORD
    own = _OF_REVIEWS if design == Design.SYSTEMATIC_REVIEW else _OF_PRIMARY_STUDIES
    return (*_OF_ANY_RECORD, *_OF_PEOPLE, *own, *["attrition"] * (design in FOLLOWED_UP))


def _without(study: Appraisal, names: Collection[str]) -> Appraisal:
    return study.changed(
        **{name: getattr(_UNSTATED, name) for name in names},
        sources={name: each for name, each in study.sources.items() if name not in names},
        unsure={name: each for name, each in study.unsure.items() if name not in names},
    )


def _matters(study: Appraisal, name: str, other: Any) -> bool:
    """Whether the other reader's value contradicts this one, or could change a grade."""
    value = getattr(study, name)
    if value == other or name in (*PHRASE_FINDINGS, "effect"):
        return False
    contradicts = name in CHOICES and {value, other}.isdisjoint((None, NOT_REPORTED))
    return contradicts or _bearing(study) != _bearing(study.changed(**{name: other}))


def _bearing(study: Appraisal) -> tuple[object, ...]:
    """What the scales' rules depend on."""
    large = (study.sample_size or 0) >= LARGE_TRIAL
    limits = [*flaws(study), *gaps(study)] if study.design in STUDIES_OF_PEOPLE else []
    return limits, large, study.study_count == 0, study.outcome_type, study.direction


def _with_effect_named(study: Appraisal, outcome: str | None) -> Appraisal:
    """Name the outcome of a built-in effect, if the model chose another main outcome."""
    effect, main = study.effect, (study.main_outcome or "").lower()
    if (
        not effect
        or effect.outcome
        or not outcome
        or outcome.lower() in main
        or main in outcome.lower()
    ):
        return study
    return study.changed(effect=msgspec.structs.replace(effect, outcome=outcome))
