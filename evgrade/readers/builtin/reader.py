"""The built-in reader, which runs every finder on a record and assembles its findings."""

import re
from collections.abc import Sequence
from typing import Any

from evgrade.domain.claims import UNREAD, ClaimJudgement
from evgrade.domain.findings.appraisal import (
    NOT_REPORTED,
    TITLE,
    Appraisal,
    Design,
    QuestionType,
    Source,
)
from evgrade.domain.findings.limitations import STUDIES_OF_PEOPLE
from evgrade.pubmed import publication_status
from evgrade.pubmed.language import is_foreign
from evgrade.pubmed.publication import Publication
from evgrade.readers.builtin.classification import choose_candidate, classify
from evgrade.readers.builtin.finders.attrition import attrition_candidates
from evgrade.readers.builtin.finders.certainty import find_certainty
from evgrade.readers.builtin.finders.conclusion import find_conclusion
from evgrade.readers.builtin.finders.design import find_design
from evgrade.readers.builtin.finders.direction import find_direction
from evgrade.readers.builtin.finders.effect import effect_mentions, find_effect
from evgrade.readers.builtin.finders.methods import find_follow_up, find_methods
from evgrade.readers.builtin.finders.outcomes import QUESTIONS, describe_topic, find_outcome_type
from evgrade.readers.builtin.finders.phrases import ScoredPhrases, passages_to_search
from evgrade.readers.builtin.finders.publication_types import find_notice
from evgrade.readers.builtin.finders.reviews import find_review
from evgrade.readers.builtin.finders.sample_size import (
    sample_size_candidates,
    study_count_candidates,
)
from evgrade.readers.builtin.finders.study_quality import find_study_quality
from evgrade.readers.builtin.linear_model import Models, packaged_models
from evgrade.readers.builtin.phrase_network import packaged_network
from evgrade.readers.builtin.text.counts import Count, find_counts
from evgrade.readers.builtin.text.passages import (
    Finding,
    Findings,
    Passage,
    first_with_cue,
    read_passages,
)
from evgrade.sentences.sentence import TAGGER_VERSION, Sentence

FINDERS_VERSION = 6
CHECKER_VERSION = 2

FOLLOWED_UP = (Design.RCT, Design.NONRANDOMISED_TRIAL, Design.COHORT)
_LETTERS_A_COMMON_WORD = 200
_REGISTRY_ID = re.compile(r"(NCT|ISRCTN|ACTRN) ?([0-9]{8,14})\b")
_COCHRANE_DOI = re.compile(r"10\.1002/14651858\.([a-z]{2}[0-9]+)", re.IGNORECASE)


class BuiltinReader:
    """Reads with the packaged linear models and phrase lists, and needs no network."""

    name = "builtin"
    version = f"{TAGGER_VERSION}.{FINDERS_VERSION}"
    batch_size = 200
    checker = f"builtin {CHECKER_VERSION}"

    def read(
        self, publications: Sequence[Publication], sentences: Sequence[Sequence[Sentence]]
    ) -> list[Appraisal]:
        pairs = zip(publications, sentences, strict=True)
        return [
            appraise_passages(one, read_passages(one, own), packaged_models()) for one, own in pairs
        ]

    def judge_claim(self, claim: str, publication: Publication) -> ClaimJudgement:
        # Imported here, so that items without wording never load ONNX Runtime.
        from evgrade.readers.builtin.claims.checker import packaged_checker
        from evgrade.readers.builtin.claims.study_text import study_text

        if not publication.sections or _is_foreign(publication.abstract):
            return UNREAD
        return packaged_checker().judge(claim, study_text(publication))


def appraise_passages(
    publication: Publication,
    passages: Sequence[Passage],
    models: Models,
    given_design: Finding | None = None,
) -> Appraisal:
    """Find everything in one record whose text is already split into passages."""
    has_abstract, not_english = len(passages) > 1, _is_foreign(publication.abstract)
    if not_english:
        passages = passages[:1]  # PubMed translates titles
    counts = find_counts(passages)
    design = find_design(publication, passages, counts, models["design"])
    cochrane_doi = _COCHRANE_DOI.match(publication.doi or "")
    study = Appraisal(
        pmid=publication.pmid,
        has_abstract=has_abstract,
        not_english=not_english,
        preprint=publication_status.is_preprint(publication),
        year=publication.year,
        text_design=design.by_text,
        design_scores=tuple(round(score, 3) for score in design.scores),
        registry_ids=_registry_ids(publication),
        review_id=cochrane_doi[1].upper() if cochrane_doi else None,
        updates=_linked_pmids(publication, "UpdateOf")
        + publication_status.republication_of(publication),
        updated_by=_linked_pmids(publication, "UpdateIn")
        + publication_status.republished_in(publication),
    )
    chosen = given_design or design.finding
    study = with_findings(study, {"design": chosen} | _find_status(publication, chosen))
    if not study.excluded:
        study = _add_study_findings(study, publication, passages, counts, models)
    return study


def with_findings(study: Appraisal, findings: Findings) -> Appraisal:
    """Return the appraisal with these findings, their sources and their runners-up added."""
    found = {name: each for name, each in findings.items() if each}
    stated = {name: each for name, each in found.items() if each.value not in (None, NOT_REPORTED)}
    runners_up = {name: each.runner_up[0] for name, each in found.items() if each.runner_up}
    return study.changed(
        **{name: each.value for name, each in stated.items()},
        sources={**study.sources, **{name: each.source for name, each in stated.items()}},
        unsure={**study.unsure, **runners_up},
    )


def _find_status(publication: Publication, design: Finding) -> Findings:
    """Find whether the record is excluded, withdrawn or under an expression of concern."""
    protocol = Finding("protocol", design.source) if design.value == Design.PROTOCOL else None
    found: Findings = {"excluded": find_notice(publication) or protocol}
    if publication.title.startswith("WITHDRAWN"):
        found["withdrawn"] = Finding(True, TITLE)
    if any(link.kind == "ExpressionOfConcernIn" for link in publication.corrections):
        found["expression_of_concern"] = Finding(True, Source("tag", tag="ExpressionOfConcernIn"))
    return found


def _add_study_findings(
    study: Appraisal,
    publication: Publication,
    passages: Sequence[Passage],
    counts: Sequence[Count],
    models: Models,
) -> Appraisal:
    """Run the finders that apply to the study's design."""
    design, own = study.design, [each for each in passages if each.own]
    topic = describe_topic(passages, design)
    question = classify(topic, models["question_type"], QUESTIONS)
    found: Findings = {
        "conclusion": find_conclusion(passages),
        "question_type": question,
        "outcome_type": find_outcome_type(topic, question.value, models["outcome_type"]),
    }
    if question.value != QuestionType.DIAGNOSIS or design == Design.RCT:
        found["direction"], scores = find_direction(own, design, models["direction"])
        study = study.changed(direction_scores=tuple(round(score, 3) for score in scores))
    if design not in STUDIES_OF_PEOPLE:
        return with_findings(study, found)

    found["follow_up_months"] = find_follow_up(own)
    found |= _find_phrases_and_effect(own, found.get("direction"))
    # A decision analysis has a "cohort of 1,000 patients" who never lived.
    if design != Design.OTHER or not first_with_cue(own, "simulated"):
        found["sample_size"] = choose_candidate(
            sample_size_candidates(counts, design), models["sample_size"]
        )
    if design == Design.SYSTEMATIC_REVIEW:
        found["study_count"] = choose_candidate(
            study_count_candidates(passages, counts), models["study_count"]
        )
        found |= find_review(
            publication, passages, question.value, _value(found, "study_count"), models
        )
        found["certainty"] = find_certainty(own, publication.abstract)
        if _value(found, "study_count") == 0:
            del found["sample_size"]
    else:
        found |= find_methods(publication, own)
    if design in FOLLOWED_UP:
        candidates = attrition_candidates(own, counts, _value(found, "sample_size"), design)
        found["attrition"] = choose_candidate(candidates, models["attrition"])
    study = with_findings(study, found)
    judged = find_study_quality(own, study, models["study_quality"])
    return with_findings(study, {"study_quality": judged}) if judged else study


def _find_phrases_and_effect(own: Sequence[Passage], direction: Finding | None) -> Findings:
    mentions = effect_mentions(own)
    searched = passages_to_search(own, also=[each.passage for each in mentions])
    phrases = ScoredPhrases(searched, packaged_network())
    found = phrases.findings()
    return found | find_effect(mentions, phrases, found | {"direction": direction})


def _is_foreign(abstract: str) -> bool:
    """Whether the abstract is not in English. Counting common words spares most the full test."""
    common = abstract.count(" the ") + abstract.count(" and ") + abstract.count(" with ")
    return _LETTERS_A_COMMON_WORD * common < len(abstract) and is_foreign(abstract)


def _value(found: Findings, name: str) -> Any:
    finding = found.get(name)
    return finding.value if finding else None


def _registry_ids(publication: Publication) -> tuple[str, ...]:
    """Collect the trial and review registration numbers from the record's fields and abstract."""
    text = publication.abstract.upper()
    in_text = map("".join, _REGISTRY_ID.findall(text))
    of_reviews = publication_status.review_numbers(publication) if "CRD" in text else ()
    listed = map(str.upper, publication.registry_ids)
    return tuple(sorted({*listed, *in_text, *of_reviews}))


def _linked_pmids(publication: Publication, kind: str) -> tuple[int, ...]:
    return tuple(link.pmid for link in publication.corrections if link.kind == kind and link.pmid)
