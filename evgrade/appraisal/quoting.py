"""Findings with the words that they rest on."""

from collections.abc import Sequence
from dataclasses import fields
from enum import StrEnum

from evgrade.domain.findings import TRIAL_CRITERIA, Appraisal, Design, QuotedFinding, Support
from evgrade.pubmed.publication import Publication
from evgrade.sentences.sentence import Sentence


def quote_findings(
    appraisal: Appraisal, publication: Publication, sentences: Sequence[Sentence]
) -> list[QuotedFinding]:
    """What was found, and a trial's criteria even where it does not report them."""
    shown = {"design", "level", *appraisal.support}
    if appraisal.design in (Design.RCT, Design.NONRANDOMISED_TRIAL):
        shown.update(TRIAL_CRITERIA)
    quoted = []
    for name in (each.name for each in fields(appraisal) if each.name in shown):
        value = getattr(appraisal, name)
        source, text = _quote(appraisal.support.get(name, {}), publication, sentences)
        plain = value.value if isinstance(value, StrEnum) else value
        quoted.append(QuotedFinding(name, plain, source, text))
    return quoted


def _quote(
    support: Support, publication: Publication, sentences: Sequence[Sentence]
) -> tuple[str | None, str | None]:
    if "tag" in support:
        return "tag", support["tag"]
    if "title" in support:
        return "title", publication.title
    if "sentence" in support:
        return "sentence", sentences[support["sentence"]].text
    return None, None
