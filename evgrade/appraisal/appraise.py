"""Appraising publications, each on its own."""

import re
from collections.abc import Sequence
from typing import Any

from evgrade.appraisal.finders.design import design_scores, find_design, find_notice, text_design
from evgrade.appraisal.finders.direction import direction_scores, find_direction, main_finding
from evgrade.appraisal.finders.methods import find_follow_up, find_methods
from evgrade.appraisal.finders.outcomes import find_outcome_type, find_question
from evgrade.appraisal.finders.reviews import find_review
from evgrade.appraisal.finders.size import find_sample_size
from evgrade.appraisal.linear import packaged
from evgrade.appraisal.text.passages import Finding, Findings, Passage, first_with, read
from evgrade.domain.findings import CHOICES, Appraisal, Design
from evgrade.pubmed.publication import Publication
from evgrade.sentences.sentence import Sentence
from evgrade.sort.levels import STUDIES_OF_PEOPLE, with_level

APPRAISAL_VERSION = 1

_REGISTRY_ID = re.compile(r"(NCT|ISRCTN|ACTRN) ?([0-9]{8,14})\b")
_COCHRANE_DOI = re.compile(r"10\.1002/14651858\.([a-z]{2}[0-9]+)", re.IGNORECASE)


def appraise(
    publications: Sequence[Publication], sentences: Sequence[Sequence[Sentence]]
) -> list[Appraisal]:
    return [_appraise(*pair) for pair in zip(publications, sentences, strict=True)]


def _appraise(publication: Publication, sentences: Sequence[Sentence]) -> Appraisal:
    passages = read(publication, sentences)
    scores = design_scores(passages, packaged("design"))
    by_text = text_design(passages, scores)
    design = find_design(publication, passages, by_text, scores, packaged("design"))
    excluded = find_notice(publication) or (design if design.value == "protocol" else None)
    found: Findings = {"design": design, "excluded": excluded}
    if publication.title.startswith("WITHDRAWN"):
        found["withdrawn"] = Finding(True, {"title": True})
    if any(link.kind == "ExpressionOfConcernIn" for link in publication.corrections):
        found["expression_of_concern"] = Finding(True, {"tag": "ExpressionOfConcernIn"})

    leaning: list[float] = []
    if not excluded:
        found |= _study_findings(publication, passages, design.value)
        claim = main_finding([each for each in passages if each.own])
        if claim and _value(found, "question_type") != "diagnosis":
            leaning = direction_scores(claim, packaged("direction"))
            of_trials = "rct" in (design.value, _value(found, "reviewed_design"))
            found["direction"] = find_direction(claim, leaning, of_trials)

    cochrane_doi = _COCHRANE_DOI.match(publication.doi or "")
    appraisal = Appraisal(
        pmid=publication.pmid,
        has_abstract=bool(sentences),
        year=publication.year,
        text_design=Design(by_text),
        design_scores=tuple(round(score, 3) for score in scores),
        direction_scores=tuple(round(score, 3) for score in leaning),
        registry_ids=_registry_ids(publication),
        review_id=cochrane_doi[1].upper() if cochrane_doi else None,
        updates=_linked(publication, "UpdateOf"),
        updated_by=_linked(publication, "UpdateIn"),
        support={name: each.support for name, each in found.items() if each},
        **{name: _typed(name, each.value) for name, each in found.items() if each},
    )
    return with_level(appraisal)


def _typed(name: str, value: Any) -> Any:
    return CHOICES[name](value) if name in CHOICES else value


def _study_findings(publication: Publication, passages: Sequence[Passage], design: str) -> Findings:
    own = [each for each in passages if each.own]
    found: Findings = {"question_type": find_question(publication, own, design)}
    # A test's accuracy is neither kind of outcome, and SORT ranks such studies by their methods.
    if _value(found, "question_type") != "diagnosis":
        found["outcome_type"] = find_outcome_type(own)
    if design not in STUDIES_OF_PEOPLE:
        return found
    found["follow_up_months"] = find_follow_up(own)
    if design == "systematic_review":
        return found | find_review(publication, own)
    # A decision analysis has a "cohort of 1,000 patients" who never lived.
    if design == "rct" or not first_with(own, "simulated"):
        found["sample_size"] = find_sample_size(passages, packaged("size"))
    return found | find_methods(publication, own, _value(found, "sample_size"))


def _value(found: Findings, name: str) -> Any:
    finding = found.get(name)
    return finding.value if finding else None


def _registry_ids(publication: Publication) -> tuple[str, ...]:
    in_text = map("".join, _REGISTRY_ID.findall(publication.abstract.upper()))
    return tuple(sorted({*map(str.upper, publication.registry_ids), *in_text}))


def _linked(publication: Publication, kind: str) -> tuple[int, ...]:
    return tuple(link.pmid for link in publication.corrections if link.kind == kind and link.pmid)
