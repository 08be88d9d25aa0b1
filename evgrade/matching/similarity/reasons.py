"""The reasons given for a suggested study, and the alerts that it raises."""

from collections.abc import Iterable, Iterator, Sequence

from evgrade.domain.findings.appraisal import Appraisal, Direction, QuestionType
from evgrade.domain.same_study import trial_or_review
from evgrade.domain.watches import Alert
from evgrade.matching.similarity.ranking import RankedStudy
from evgrade.matching.words.terms import stem
from evgrade.matching.words.text_vectors import record_terms
from evgrade.pubmed.publication import Publication

KEY_WORDS = 16
_NAMED_WORDS = 4


def reasons(ranked: RankedStudy, record: Publication, key_words: Iterable[str]) -> Iterator[str]:
    """Yield the phrases that tell a person why a study is put before them."""
    if ranked.updates:
        yield f"a newer version of the cited PMID {ranked.updates}"
    if ranked.outdated:
        yield "an older version of a cited review"
    if ranked.same_trial_as:
        kind = trial_or_review(ranked.study)
        yield f"a further report of the {kind} in PMID {ranked.same_trial_as}"
    terms = record_terms(record, headings=False)
    shared = [word for word in key_words if stem(word) in terms][:_NAMED_WORDS]
    words = "word" if len(shared) == 1 else "words"
    yield f"shares the {words} {', '.join(shared)}" if shared else "shares no key word"
    yield _level_and_size_text(ranked.study)


def alerts(
    ranked: RankedStudy, deciding: Sequence[Appraisal], *, on_topic: bool, changes_grade: bool
) -> Iterator[Alert]:
    """Yield the alerts that a study raises. A weaker one that tips a close call raises none."""
    level = ranked.study.level
    weighty = level is not None and all(level <= (each.level or 0) for each in deciding)
    if on_topic and weighty and changes_grade:
        yield Alert.CHANGES_GRADE
    is_another_study = not (ranked.outdated or ranked.same_trial_as)
    if on_topic and weighty and is_another_study and contradicts(ranked.study, deciding):
        yield Alert.CONTRADICTS
    if ranked.updates:
        yield Alert.UPDATES_REVIEW


def contradicts(study: Appraisal, deciding: Sequence[Appraisal]) -> bool:
    """Whether a study found a benefit where none of the deciding ones did, or the reverse."""
    found = {_found_benefit(each) for each in deciding} - {None}
    return bool(found) and _found_benefit(study) not in {None, *found}


def _found_benefit(study: Appraisal) -> bool | None:
    """Whether a study of treatment found a benefit. None for other studies, or if not known."""
    if study.question_type != QuestionType.TREATMENT or study.direction is None:
        return None
    return study.direction == Direction.BENEFIT


def _level_and_size_text(study: Appraisal) -> str:
    if study.level is None:
        return f"not evidence ({study.excluded})"
    size = f", {study.sample_size:,} patients" if (study.sample_size or 0) > 1 else ""
    return f"SORT level {study.level}{size}"
