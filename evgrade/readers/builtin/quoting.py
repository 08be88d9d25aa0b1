"""Findings with the words that they rest on."""

from collections.abc import Sequence
from dataclasses import fields
from enum import StrEnum

from evgrade.domain.findings.appraisal import (
    TRIAL_CRITERIA,
    Appraisal,
    Design,
    Effect,
    QuotedFinding,
    Support,
)
from evgrade.pubmed.publication import Publication
from evgrade.sentences.sentence import Sentence


def quote_findings(
    appraisal: Appraisal, publication: Publication, sentences: Sequence[Sentence]
) -> list[QuotedFinding]:
    """What was found, and a trial's criteria even where it does not report them."""
    shown = {"design", "level", *appraisal.support, *appraisal.unsure}
    if appraisal.design in (Design.RCT, Design.NONRANDOMISED_TRIAL):
        shown.update(TRIAL_CRITERIA)
    quoted = []
    for name in (each.name for each in fields(appraisal) if each.name in shown):
        value = getattr(appraisal, name)
        source, text = _quote(appraisal.support.get(name, {}), publication, sentences)
        text = appraisal.corrected_by.get(name, text)
        doubt = name in appraisal.unsure, _plain(appraisal.unsure.get(name))
        quoted.append(QuotedFinding(name, _plain(value), source, text, *doubt))
    return quoted


def _plain(value: object) -> object:
    return str(value) if isinstance(value, StrEnum | Effect) else value


def _quote(
    support: Support, publication: Publication, sentences: Sequence[Sentence]
) -> tuple[str | None, str | None]:
    if "tag" in support:
        return "tag", support["tag"]
    if "title" in support:
        return "title", publication.title
    if "sentence" in support:
        return "sentence", sentences[support["sentence"]].text
    return "person" if "person" in support else None, None
