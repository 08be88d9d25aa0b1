"""What each finder learns from. A finder that reads other findings is taught with the true ones."""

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
from evgrade.readers.builtin.choosing import Description, Option
from evgrade.readers.builtin.finders import reviews, verdicts
from evgrade.readers.builtin.finders.attrition import attrition_options
from evgrade.readers.builtin.finders.direction import VERDICTS, describe_direction
from evgrade.readers.builtin.finders.methods import find_methods
from evgrade.readers.builtin.finders.outcomes import OUTCOMES, QUESTIONS, describe_topic
from evgrade.readers.builtin.finders.quality import JUDGEMENTS, describe_quality
from evgrade.readers.builtin.finders.size import size_options, study_count_options
from evgrade.readers.builtin.reader import FOLLOWED_UP, with_findings
from evgrade.readers.builtin.training.corpora import Corpora, Record
from evgrade.readers.builtin.training.designs import design_samples
from evgrade.readers.builtin.training.fitting import Sample, Settings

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


class Course(NamedTuple):
    samples: Callable[[Corpora], Iterable[Sample]]
    settings: Settings


def _classed(
    record: Record,
    description: Description,
    classes: Sequence[Any],
    right: Collection[Any],
) -> Iterator[Sample]:
    if any(flags := [each in right for each in classes]):
        yield Sample(record.publication.pmid, [description.terms], [flags])


def _ranked(record: Record, options: Sequence[Option], right: Collection[Any]) -> Iterator[Sample]:
    if any(flags := [option.value in right for option in options]):
        rows = [option.terms for option in options]
        yield Sample(record.publication.pmid, rows, [[flag] for flag in flags])


def _of_designs(corpora: Corpora, designs: Collection[Design]) -> Iterator[tuple[Record, Design]]:
    for record in corpora.model_labelled:
        if record.truth["design"] in designs:
            yield record, Design(record.truth["design"])


def _question(record: Record) -> QuestionType:
    """Questions of prevalence or mechanism, which SORT does not rank, are nearest to prognosis."""
    return QuestionType(record.truth["question_type"].replace("other", "prognosis"))


def _questions(corpora: Corpora) -> Iterator[Sample]:
    for record, design in _of_designs(corpora, DESIGNS):
        topic = describe_topic(record.passages, design)
        yield from _classed(record, topic, QUESTIONS, [record.truth["question_type"]])


def _outcomes(corpora: Corpora) -> Iterator[Sample]:
    for record, design in _of_designs(corpora, DESIGNS):
        outcome = record.truth["outcome_type"]
        if outcome is None and design not in CLINICAL_STUDIES:
            continue
        # A study that measured nothing of use to patients is level 3 as a surrogate's is.
        if outcome is None and record.truth["level"] == 3 and record.truth["study_count"] != 0:
            outcome = DISEASE_ORIENTED
        yield from _classed(record, describe_topic(record.passages, design), OUTCOMES, [outcome])


def _directions(corpora: Corpora) -> Iterator[Sample]:
    for record, design in _of_designs(corpora, DESIGNS):
        if direction := record.truth["direction"]:
            yield from _classed(
                record, describe_direction(record.own, design), VERDICTS, [direction]
            )
    for corpus, directions in HUMAN_DIRECTIONS.items():
        whole = corpus == "trial_results"
        for record in getattr(corpora, corpus):
            description = describe_direction(record.own, Design.RCT if whole else Design.OTHER)
            yield from _classed(record, description, VERDICTS, directions[record.truth])


def _sizes(corpora: Corpora) -> Iterator[Sample]:
    for record, design in _of_designs(corpora, STUDIES_OF_PEOPLE):
        yield from _ranked(
            record, size_options(record.counts, design), [record.truth["sample_size"]]
        )
    for record in corpora.sized_trials:
        totals, arms = record.truth
        yield from _ranked(record, size_options(record.counts, Design.RCT), totals or [sum(arms)])


def _study_counts(corpora: Corpora) -> Iterator[Sample]:
    for record, _ in _of_designs(corpora, [Design.SYSTEMATIC_REVIEW]):
        options = study_count_options(record.passages, record.counts)
        yield from _ranked(record, options, [record.truth["study_count"]])


def _attritions(corpora: Corpora) -> Iterator[Sample]:
    for record, design in _of_designs(corpora, FOLLOWED_UP):
        options = attrition_options(record.own, record.counts, record.truth["sample_size"], design)
        yield from _ranked(record, options, [record.truth["attrition"] or NOT_REPORTED])


def _reviewed_designs(corpora: Corpora) -> Iterator[Sample]:
    for record, _ in _of_designs(corpora, [Design.SYSTEMATIC_REVIEW]):
        scope = reviews.describe_scope(record.passages, _question(record))
        yield from _classed(record, scope, reviews.REVIEWED, [record.truth["reviewed_design"]])


def _verdicts(name: str, classes: Sequence[Any]) -> Callable[[Corpora], Iterator[Sample]]:
    def samples(corpora: Corpora) -> Iterator[Sample]:
        for record, _ in _of_designs(corpora, [Design.SYSTEMATIC_REVIEW]):
            said = verdicts.describe_verdicts(record.passages, record.truth["study_count"])
            yield from _classed(record, said, classes, [record.truth[name]])

    return samples


def _qualities(corpora: Corpora) -> Iterator[Sample]:
    """Level 1 or 2, among the studies whose design and size leave both open."""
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
        yield from _classed(record, describe_quality(record.own, study), JUDGEMENTS, [judgement])


COURSES: Mapping[str, Course] = {
    "design": Course(
        design_samples, Settings(10, 0.04, 0.5, True, fewest_records=6, iterations=60)
    ),
    "question_type": Course(_questions, Settings(15, 0.04, balance=0.3)),
    "outcome_type": Course(_outcomes, Settings(10, 0.04)),
    "direction": Course(_directions, Settings(8, 0.05)),
    "sample_size": Course(_sizes, Settings(1.5, 0.35, iterations=150)),
    "study_count": Course(_study_counts, Settings(1.5, 0.35)),
    "attrition": Course(_attritions, Settings(6, 0.3)),
    "reviewed_design": Course(_reviewed_designs, Settings(6, 0.1)),
    "heterogeneity": Course(
        _verdicts("heterogeneity", verdicts.HETEROGENEITIES), Settings(10, 0.05)
    ),
    "review_quality": Course(_verdicts("review_quality", verdicts.QUALITIES), Settings(10, 0.05)),
    "study_quality": Course(_qualities, Settings(5, 0.05)),
}
