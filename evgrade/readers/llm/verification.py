"""Turns a model's answer into findings, keeping only those that the record bears out."""

import re
from collections.abc import Iterator

from evgrade.domain.findings.appraisal import CHOICES, RATIOS, Effect, Source
from evgrade.pubmed.publication import Publication
from evgrade.readers.builtin.finders.phrases import PHRASE_FINDINGS
from evgrade.readers.builtin.text.passages import Finding, Findings
from evgrade.readers.llm.answers import (
    FindingsAnswer,
    FollowUp,
    Quoted,
    QuotedCriterion,
    QuotedEffect,
    SampleSize,
)
from evgrade.readers.llm.quotations import (
    counts_in,
    locate,
    own_words,
    signed_figures_in,
    whole_sentences,
)

_MONTHS = {"days": 12 / 365, "weeks": 12 / 52, "months": 1, "years": 12}
_UNIT_WORDS = {
    "days": "days?|d",
    "weeks": "weeks?|wks?|w",
    "months": "months?|mos?",
    "years": "years?|yrs?|y",
}
_NO_STUDIES = re.compile(r"\b(?:no|none|not|zero|0)\b", re.IGNORECASE)
_MOST_ARMS = 12
_LONGEST_PHRASE = 200


def verified_findings(answer: FindingsAnswer, record: Publication) -> Findings:
    """Give each finding that the model stated, with None for one that fails its check."""
    found: Findings = {}
    for key, stated in answer:
        if stated is not None:
            name = "follow_up_months" if key == "follow_up" else key
            quotation = stated if isinstance(stated, str) else stated.quote
            source, words = locate(quotation, record), own_words(quotation, record)
            finding = _verify(name, stated, source, words, record) if source and words else None
            found[name] = finding and finding._replace(
                source=whole_sentences(finding.source, record)
            )
    return found


def _verify(
    name: str, stated: object, source: Source, words: str, record: Publication
) -> Finding | None:
    value: object
    match stated:
        case str() if name in PHRASE_FINDINGS:
            value = words if len(words) <= _LONGEST_PHRASE and source.kind != "tag" else None
        case str():
            value = True
        case SampleSize() if stated.arms and stated.value not in counts_in(words):
            return _sum_of_arms(stated, record)
        case FollowUp():
            has_unit = re.search(rf"(?<![a-z])(?:{_UNIT_WORDS[stated.unit]})\b", words.lower())
            holds = has_unit and stated.value in counts_in(words)
            value = round(stated.value * _MONTHS[stated.unit], 2) if holds else None
        case QuotedEffect():
            value = _effect(stated, words, record)
        case Quoted() | QuotedCriterion() if name in CHOICES:
            value = CHOICES[name](stated.value)
        case Quoted(value=0) if name == "study_count":
            value = 0 if _NO_STUDIES.search(words) else None
        case Quoted(value=number) if name == "i_squared":
            value = number if number in counts_in(words) and number <= 100 else None
        case Quoted(value=number):
            value = number if number and number in counts_in(words) else None
    return None if value is None else Finding(value, source)


def _sum_of_arms(size: SampleSize, record: Publication) -> Finding | None:
    """Accept a total whose arms are all quoted. Its source spans those in the first's section."""
    sources = list(_arm_sources(size, record)) if len(size.arms) <= _MOST_ARMS else []
    if len(sources) < len(size.arms) or not 0 < size.value == sum(arm.value for arm in size.arms):
        return None
    first = sources[0]
    near = [each for each in sources if (each.kind, each.section) == (first.kind, first.section)]
    start, end = min(each.start for each in near), max(each.end for each in near)
    return Finding(size.value, Source(first.kind, first.section, start, end))


def _arm_sources(size: SampleSize, record: Publication) -> Iterator[Source]:
    for arm in size.arms:
        source = locate(arm.quote, record)
        if source and arm.value in counts_in(own_words(arm.quote, record) or ""):
            yield source


def _effect(stated: QuotedEffect, words: str, record: Publication) -> Effect | None:
    figures, low, high = signed_figures_in(words), stated.low, stated.high
    if stated.estimate not in figures or (stated.measure in RATIOS and stated.estimate <= 0):
        return None
    if (low, high) != (None, None) and not (
        low in figures and high in figures and (low or 0) <= stated.estimate <= (high or 0)
    ):
        return None
    outcome = stated.outcome and own_words(stated.outcome, record)
    if stated.outcome and not outcome:
        return None
    # An abstract often says "95% CI" once, before the estimate that is quoted.
    confidence = stated.confidence if stated.confidence in counts_in(record.abstract) else None
    unit = stated.unit if stated.unit and stated.unit in words else None
    return Effect(stated.measure, stated.estimate, low, high, confidence, unit, outcome or None)
