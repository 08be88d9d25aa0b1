"""The built-in reader, which runs each finder over a batch of records and gathers the findings."""

import re
from collections.abc import Iterable, Sequence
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
from evgrade.readers.builtin.classification import choose_candidates
from evgrade.readers.builtin.finders.attrition import attrition_candidates
from evgrade.readers.builtin.finders.certainty import find_certainty
from evgrade.readers.builtin.finders.conclusion import find_conclusion
from evgrade.readers.builtin.finders.design import find_designs
from evgrade.readers.builtin.finders.direction import find_directions
from evgrade.readers.builtin.finders.effect import effect_mentions, find_effect
from evgrade.readers.builtin.finders.methods import find_follow_up, find_methods
from evgrade.readers.builtin.finders.outcomes import (
    find_topics,
)
from evgrade.readers.builtin.finders.phrases import passages_to_search, score_phrases
from evgrade.readers.builtin.finders.publication_types import find_notice
from evgrade.readers.builtin.finders.review_verdicts import find_verdicts
from evgrade.readers.builtin.finders.reviews import (
    find_review_kind,
    find_reviewed_designs,
)
from evgrade.readers.builtin.finders.sample_size import (
    sample_size_candidates,
    study_count_candidates,
)
from evgrade.readers.builtin.finders.study_quality import (
    find_study_qualities,
    is_open_to_judgement,
)
from evgrade.readers.builtin.linear_model import Models, packaged_models
from evgrade.readers.builtin.phrase_network import packaged_network
from evgrade.readers.builtin.text.counts import find_counts
from evgrade.readers.builtin.text.passages import (
    Finding,
    Findings,
    Passage,
    PassageBatch,
    first_with_cue,
    read_passages,
)
from evgrade.sentences.sentence import TAGGER_VERSION, Sentence

FINDERS_VERSION = 6
CHECKER_VERSION = 2

FOLLOWED_UP = (Design.RCT, Design.NONRANDOMISED_TRIAL, Design.COHORT)
_LETTERS_A_COMMON_WORD = 200
_REGISTRY_ID = re.compile(r"(NCT|ISRCTN|ACTRN) ?([0-9]{8,14})\b")
_LONG_FIGURE = re.compile("[0-9][0-9]{7}")  # a quick look, which spares most texts that search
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
        return _appraise(
            [_Record(one, read_passages(one, own)) for one, own in pairs], packaged_models()
        )

    def judge_claim(self, claim: str, publication: Publication) -> ClaimJudgement:
        # Imported here, so that items without wording never load ONNX Runtime.
        from evgrade.readers.builtin.claims.checker import packaged_checker
        from evgrade.readers.builtin.claims.study_text import study_text

        if not publication.sections or _is_foreign(publication.abstract):
            return UNREAD
        return packaged_checker().judge(claim, study_text(publication))


class _Record:
    """A record that is being read, and what has been found in it so far."""

    def __init__(
        self,
        publication: Publication,
        passages: Sequence[Passage],
        given_design: Finding | None = None,
    ) -> None:
        self.publication, self.given_design = publication, given_design
        self.study = _bare_appraisal(publication, has_abstract=len(passages) > 1)
        self.passages = (
            passages[:1] if self.study.not_english else passages
        )  # PubMed translates titles
        self.own = [each for each in self.passages if each.own]
        self.counts = find_counts(self.passages)
        self.found: Findings = {}

    def value(self, name: str) -> Any:
        finding = self.found.get(name)
        return finding.value if finding else None


def appraise_passages(
    publication: Publication,
    passages: Sequence[Passage],
    models: Models,
    given_design: Finding | None = None,
) -> Appraisal:
    """Find everything in one record whose text is already split into passages."""
    return _appraise([_Record(publication, passages, given_design)], models)[0]


def _appraise(records: Sequence[_Record], models: Models) -> list[Appraisal]:
    """Run each finder over the records whose design it applies to."""
    batch = PassageBatch([each.passages for each in records])
    _add_designs(records, batch, models)
    topics = find_topics(batch, [each.study.design for each in records], models)
    studies = [each for each in records if not each.study.excluded]
    for record, topic in zip(records, topics, strict=True):
        if not record.study.excluded:
            record.found = {"conclusion": find_conclusion(record.passages)} | topic
    _add_directions(studies, models)

    of_people = [each for each in studies if each.study.design in STUDIES_OF_PEOPLE]
    _add(of_people, "follow_up_months", (find_follow_up(each.own) for each in of_people))
    _add_phrases_and_effects(of_people)
    _add_sample_sizes(of_people, models)
    _add_review_findings(
        [each for each in of_people if each.study.design == Design.SYSTEMATIC_REVIEW], models
    )
    for record in of_people:
        if record.study.design != Design.SYSTEMATIC_REVIEW:
            record.found |= find_methods(record.publication, record.own)
    _add_attritions([each for each in of_people if each.study.design in FOLLOWED_UP], models)
    for record in studies:
        record.study = with_findings(record.study, record.found)
    _add_qualities([each for each in of_people if is_open_to_judgement(each.study)], models)
    return [each.study for each in records]


def _bare_appraisal(publication: Publication, *, has_abstract: bool) -> Appraisal:
    """Start an appraisal with what needs no finder."""
    cochrane_doi = _COCHRANE_DOI.match(publication.doi or "")
    return Appraisal(
        pmid=publication.pmid,
        has_abstract=has_abstract,
        not_english=_is_foreign(publication.abstract),
        preprint=publication_status.is_preprint(publication),
        year=publication.year,
        registry_ids=_registry_ids(publication),
        review_id=cochrane_doi[1].upper() if cochrane_doi else None,
        updates=_linked_pmids(publication, "UpdateOf")
        + publication_status.republication_of(publication),
        updated_by=_linked_pmids(publication, "UpdateIn")
        + publication_status.republished_in(publication),
    )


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


def _add(records: Sequence[_Record], name: str, findings: Iterable[Finding | None]) -> None:
    for record, finding in zip(records, findings, strict=True):
        record.found[name] = finding


def _add_designs(records: Sequence[_Record], batch: PassageBatch, models: Models) -> None:
    publications, counts = [each.publication for each in records], [each.counts for each in records]
    designs = find_designs(publications, batch, counts, models["design"])
    for record, design in zip(records, designs, strict=True):
        study = record.study.changed(
            text_design=design.by_text, design_scores=_rounded(design.scores)
        )
        chosen = record.given_design or design.finding
        record.study = with_findings(
            study, {"design": chosen} | _find_status(record.publication, chosen)
        )


def _add_directions(studies: Sequence[_Record], models: Models) -> None:
    records = [
        each
        for each in studies
        if each.value("question_type") != QuestionType.DIAGNOSIS or each.study.design == Design.RCT
    ]
    designs = [each.study.design for each in records]
    found = find_directions([each.own for each in records], designs, models["direction"])
    for record, (direction, scores) in zip(records, found, strict=True):
        record.found["direction"] = direction
        record.study = record.study.changed(direction_scores=_rounded(scores))


def _add_phrases_and_effects(records: Sequence[_Record]) -> None:
    mentions = [effect_mentions(each.own) for each in records]
    searched = (
        passages_to_search(record.own, also=[each.passage for each in effects])
        for record, effects in zip(records, mentions, strict=True)
    )
    scored = score_phrases(searched, packaged_network())
    for record, effects, phrases in zip(records, mentions, scored, strict=True):
        record.found |= phrases.findings
        record.found |= find_effect(effects, phrases, record.found)


def _add_sample_sizes(of_people: Sequence[_Record], models: Models) -> None:
    # A decision analysis has a "cohort of 1,000 patients" who never lived.
    records = [
        each
        for each in of_people
        if each.study.design != Design.OTHER or not first_with_cue(each.own, "simulated")
    ]
    candidates = (sample_size_candidates(each.counts, each.study.design) for each in records)
    _add(records, "sample_size", choose_candidates(candidates, models["sample_size"]))


def _add_review_findings(reviews: Sequence[_Record], models: Models) -> None:
    candidates = (study_count_candidates(each.passages, each.counts) for each in reviews)
    _add(reviews, "study_count", choose_candidates(candidates, models["study_count"]))
    texts = [each.passages for each in reviews]
    questions = [each.value("question_type") for each in reviews]
    designs = find_reviewed_designs(texts, questions, models["reviewed_design"])
    verdicts = find_verdicts(texts, [each.value("study_count") for each in reviews], models)
    for review, design, verdict in zip(reviews, designs, verdicts, strict=True):
        review.found |= find_review_kind(review.publication, review.own)
        review.found |= {"reviewed_design": design} | verdict
        review.found["certainty"] = find_certainty(review.own, review.publication.abstract)
        if review.value("study_count") == 0:
            del review.found["sample_size"]


def _add_attritions(records: Sequence[_Record], models: Models) -> None:
    candidates = (
        attrition_candidates(each.own, each.counts, each.value("sample_size"), each.study.design)
        for each in records
    )
    _add(records, "attrition", choose_candidates(candidates, models["attrition"]))


def _add_qualities(records: Sequence[_Record], models: Models) -> None:
    texts, studies = [each.own for each in records], [each.study for each in records]
    judged = find_study_qualities(texts, studies, models["study_quality"])
    for record, quality in zip(records, judged, strict=True):
        record.study = with_findings(record.study, {"study_quality": quality})


def _rounded(scores: Sequence[float]) -> tuple[float, ...]:
    return tuple(round(score, 3) for score in scores)


def _is_foreign(abstract: str) -> bool:
    """Whether the abstract is not in English. Counting common words spares most the full test."""
    common = abstract.count(" the ") + abstract.count(" and ") + abstract.count(" with ")
    return _LETTERS_A_COMMON_WORD * common < len(abstract) and is_foreign(abstract)


def _registry_ids(publication: Publication) -> tuple[str, ...]:
    """Collect the trial and review registration numbers from the record's fields and abstract."""
    text = publication.abstract.upper()
    in_text = map("".join, _REGISTRY_ID.findall(text) if _LONG_FIGURE.search(text) else ())
    of_reviews = publication_status.review_numbers(publication) if "CRD" in text else ()
    listed = map(str.upper, publication.registry_ids)
    return tuple(sorted({*listed, *in_text, *of_reviews}))


def _linked_pmids(publication: Publication, kind: str) -> tuple[int, ...]:
    return tuple(link.pmid for link in publication.corrections if link.kind == kind and link.pmid)
