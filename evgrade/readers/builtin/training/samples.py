"""Each finder's training samples and settings. One that reads other findings gets the true ones."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from evgrade.domain.findings.appraisal import (
    DESIGNS,
    DISEASE_ORIENTED,
    NOT_REPORTED,
    Appraisal,
    Design,
    QuestionType,
    StudyQuality,
)
from evgrade.domain.findings.limitations import CLINICAL_STUDIES, STUDIES_OF_PEOPLE, flaws
from evgrade.readers.builtin.classification import Candidate
from evgrade.readers.builtin.finders import review_verdicts, reviews
from evgrade.readers.builtin.finders.attrition import attrition_candidates
from evgrade.readers.builtin.finders.direction import VERDICTS, describe_direction
from evgrade.readers.builtin.finders.methods import find_methods
from evgrade.readers.builtin.finders.outcomes import OUTCOMES, QUESTIONS, describe_topics
from evgrade.readers.builtin.finders.sample_size import (
    sample_size_candidates,
    study_count_candidates,
)
from evgrade.readers.builtin.finders.study_quality import JUDGEMENTS, describe_quality
from evgrade.readers.builtin.linear_model import Terms
from evgrade.readers.builtin.reader import FOLLOWED_UP, with_findings
from evgrade.readers.builtin.text.passages import PassageBatch
from evgrade.readers.builtin.training.corpora import Corpora, LabelledRecord
from evgrade.readers.builtin.training.designs import design_samples
from evgrade.readers.builtin.training.fitting import FitSettings, Sample

# The classes that people gave in three corpora, as the directions that each allows.
HUMAN_DIRECTIONS: Mapping[str, Mapping[str, tuple[str, ...]]] = {
    "review_claims": {
        "positive": ("benefit",),
        "no effect": ("no_difference",),
        "negative": ("harm",),
    },
    "result_sentences": {
        "significantly increased": ("benefit", "harm"),
        "significantly decreased": ("benefit", "harm"),
        "no significant difference": ("no_difference",),
    },
    "trial_results": {"positive": ("benefit",), "negative": ("no_difference", "harm")},
}


class FinderRecipe(NamedTuple):
    samples: Callable[[Corpora], Iterable[Sample]]
    settings: FitSettings


def _class_sample(
    record: LabelledRecord,
    terms: Terms,
    classes: Sequence[Any],
    right: Collection[Any],
) -> Iterator[Sample]:
    """Make a classifier's sample, unless none of the classes is right."""
    if any(flags := [each in right for each in classes]):
        yield Sample(record.publication.pmid, [terms], [flags])


def _ranking_sample(
    record: LabelledRecord, candidates: Sequence[Candidate], right: Collection[Any]
) -> Iterator[Sample]:
    """Make a ranker's sample, unless none of the candidates is right."""
    if any(flags := [candidate.value in right for candidate in candidates]):
        rows = [candidate.terms for candidate in candidates]
        yield Sample(record.publication.pmid, rows, [[flag] for flag in flags])


def _of_designs(
    corpora: Corpora, designs: Collection[Design]
) -> Iterator[tuple[LabelledRecord, Design]]:
    for record in corpora.model_labelled:
        if record.truth["design"] in designs:
            yield record, Design(record.truth["design"])


def _question(record: LabelledRecord) -> QuestionType:
    """Return the labelled question type, with prevalence and mechanism counted as prognosis."""
    return QuestionType(record.truth["question_type"].replace("other", "prognosis"))


def _topic_terms(record: LabelledRecord, design: Design) -> Terms:
    return describe_topics(PassageBatch([record.passages]), [design]).terms()[0]


def _questions(corpora: Corpora) -> Iterator[Sample]:
    for record, design in _of_designs(corpora, DESIGNS):
        topic = _topic_terms(record, design)
        yield from _class_sample(record, topic, QUESTIONS, [record.truth["question_type"]])


def _outcomes(corpora: Corpora) -> Iterator[Sample]:
    for record, design in _of_designs(corpora, DESIGNS):
        outcome = record.truth["outcome_type"]
        if outcome is None and design not in CLINICAL_STUDIES:
            continue
        # A study that measured nothing of use to patients is level 3 as a surrogate's is.
        if outcome is None and record.truth["level"] == 3 and record.truth["study_count"] != 0:
            outcome = DISEASE_ORIENTED
        yield from _class_sample(record, _topic_terms(record, design), OUTCOMES, [outcome])


def _directions(corpora: Corpora) -> Iterator[Sample]:
    for record, design in _of_designs(corpora, DESIGNS):
        if direction := record.truth["direction"]:
            yield from _class_sample(
                record, describe_direction(record.own, design), VERDICTS, [direction]
            )
    for corpus, directions in HUMAN_DIRECTIONS.items():
        whole = corpus == "trial_results"
        for record in getattr(corpora, corpus):
            terms = describe_direction(record.own, Design.RCT if whole else Design.OTHER)
            yield from _class_sample(record, terms, VERDICTS, directions[record.truth])


def _sizes(corpora: Corpora) -> Iterator[Sample]:
    for record, design in _of_designs(corpora, STUDIES_OF_PEOPLE):
        yield from _ranking_sample(
            record, sample_size_candidates(record.counts, design), [record.truth["sample_size"]]
        )
    for record in corpora.sized_trials:
        totals, arms = record.truth
        yield from _ranking_sample(
            record, sample_size_candidates(record.counts, Design.RCT), totals or [sum(arms)]
        )


def _study_counts(corpora: Corpora) -> Iterator[Sample]:
    for record, _ in _of_designs(corpora, [Design.SYSTEMATIC_REVIEW]):
        candidates = study_count_candidates(record.passages, record.counts)
        yield from _ranking_sample(record, candidates, [record.truth["study_count"]])


def _attritions(corpora: Corpora) -> Iterator[Sample]:
    for record, design in _of_designs(corpora, FOLLOWED_UP):
        candidates = attrition_candidates(
            record.own, record.counts, record.truth["sample_size"], design
        )
        yield from _ranking_sample(record, candidates, [record.truth["attrition"] or NOT_REPORTED])


def _reviewed_designs(corpora: Corpora) -> Iterator[Sample]:
    for record, _ in _of_designs(corpora, [Design.SYSTEMATIC_REVIEW]):
        scope = reviews.describe_scope(record.passages, _question(record))
        yield from _class_sample(
            record, scope.terms, reviews.REVIEWED, [record.truth["reviewed_design"]]
        )


def _verdicts(name: str, classes: Sequence[Any]) -> Callable[[Corpora], Iterator[Sample]]:
    def samples(corpora: Corpora) -> Iterator[Sample]:
        for record, _ in _of_designs(corpora, [Design.SYSTEMATIC_REVIEW]):
            said = review_verdicts.describe_verdicts(record.passages, record.truth["study_count"])
            yield from _class_sample(record, said.terms, classes, [record.truth[name]])

    return samples


def _qualities(corpora: Corpora) -> Iterator[Sample]:
    """Make samples of good or limited quality, from studies without a flaw that would settle it."""
    for record, design in _of_designs(corpora, CLINICAL_STUDIES):
        publication, truth = record.publication, record.truth
        known = {name: truth[name] for name in ("sample_size", "study_count", "reviewed_design")}
        study = Appraisal(publication.pmid, design, question_type=_question(record), **known)
        if truth["level"] == 3 or any(flaws(study)):
            continue
        if design == Design.SYSTEMATIC_REVIEW:
            study = with_findings(study, reviews.find_review_kind(publication, record.own))
        else:
            study = with_findings(study, find_methods(publication, record.own))
        judgement = StudyQuality.GOOD if truth["level"] == 1 else StudyQuality.LIMITED
        yield from _class_sample(
            record, describe_quality(record.own, study).terms, JUDGEMENTS, [judgement]
        )


FINDER_RECIPES: Mapping[str, FinderRecipe] = {
    "design": FinderRecipe(
        design_samples, FitSettings(10, 0.04, 0.5, True, fewest_records=6, iterations=60)
    ),
    "question_type": FinderRecipe(_questions, FitSettings(15, 0.04, balance=0.3)),
    "outcome_type": FinderRecipe(_outcomes, FitSettings(10, 0.04)),
    "direction": FinderRecipe(_directions, FitSettings(8, 0.05)),
    "sample_size": FinderRecipe(_sizes, FitSettings(1.5, 0.35, iterations=150)),
    "study_count": FinderRecipe(_study_counts, FitSettings(1.5, 0.35)),
    "attrition": FinderRecipe(_attritions, FitSettings(6, 0.3)),
    "reviewed_design": FinderRecipe(_reviewed_designs, FitSettings(6, 0.1)),
    "heterogeneity": FinderRecipe(
        _verdicts("heterogeneity", review_verdicts.HETEROGENEITIES), FitSettings(10, 0.05)
    ),
    "review_quality": FinderRecipe(
        _verdicts("review_quality", review_verdicts.QUALITIES), FitSettings(10, 0.05)
    ),
    "study_quality": FinderRecipe(_qualities, FitSettings(5, 0.05)),
}
