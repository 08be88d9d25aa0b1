"""Whether studies found the opposite of what a recommendation advises."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from evgrade.domain.findings.appraisal import Appraisal, Direction, QuestionType
from evgrade.matching.topic.stance import Stance, clause_stances
from evgrade.matching.words.terms import terms
from evgrade.matching.words.text_vectors import TextVector, record_terms, text_vector
from evgrade.pubmed.publication import Publication
from evgrade.sentences.sentence import Sentence

# Most abstracts end on good news, and good advice often rests on a trial that found two
# treatments alike. So it takes more to oppose advice for a thing than advice against it.
LEAST_LEANING = {Stance.FOR: 0.42, Stance.AGAINST: 0.15}
DIRECTION_WEIGHT = 0.75
RESULT_WEIGHT = 0.3  # of a result, beside a conclusion
LESSER_STUDY_WEIGHT = 0.5
DOUBT = 1.0  # the weight of an abstention, so that a faint sign decides nothing
_CORRECTED_WEIGHT = 3.0
_CLOSING_SENTENCES = 3


class Statement(NamedTuple):
    """A result or conclusion that takes a side."""

    terms: frozenset[str]
    leaning: float  # from -1, against, to 1, for
    weight: float


class StudyText:
    """A record's text, read when first needed and then only once."""

    def __init__(self, publication: Publication, sentences: Sequence[Sentence]) -> None:
        self._publication = publication
        self._telling = list(_telling(publication, sentences))

    @cached_property
    def gist(self) -> TextVector:
        return text_vector(record_terms(self._publication))

    @cached_property
    def statements(self) -> list[Statement]:
        found = []
        for text, weight in self._telling:
            if sides := [1 if s is Stance.FOR else -1 for s in clause_stances(text)]:
                leaning = (sides[0] + sum(sides)) / (1 + len(sides))  # the first counts twice
                found.append(Statement(frozenset(terms(text)), leaning, weight))
        return found


def _telling(record: Publication, sentences: Sequence[Sentence]) -> Iterator[tuple[str, float]]:
    """The conclusions and results, with their weights."""
    headings = [section.heading.lower() for section in record.sections]
    closing = [i for i, name in enumerate(headings) if "conclu" in name or "interpret" in name]
    conclusions = [each for each in sentences if each.section in closing]
    conclusions = conclusions or list(sentences[-_CLOSING_SENTENCES:])
    for sentence in sentences:
        if sentence in conclusions:
            yield sentence.text, 1
        elif "outcome" in sentence.labels:
            yield sentence.text, RESULT_WEIGHT


Study = tuple[Appraisal, StudyText]


def opposed(
    side: Stance, advice: TextVector, deciding: Sequence[Study], lesser: Sequence[Study]
) -> bool:
    """The deciding studies must lean the other way. Lesser ones can only add doubt."""
    away = -1 if side is Stance.FOR else 1
    lean, weight = _votes(advice, deciding)
    if away * lean < LEAST_LEANING[side] * (weight + DOUBT):
        return False
    lesser_lean, lesser_weight = _votes(advice, lesser)
    # However many they are, they weigh only so much beside the deciding ones.
    share = LESSER_STUDY_WEIGHT * min(1.0, weight / (lesser_weight or 1))
    lean, weight = lean + share * lesser_lean, weight + share * lesser_weight
    return away * lean >= LEAST_LEANING[side] * (weight + DOUBT)


def _votes(advice: TextVector, studies: Sequence[Study]) -> tuple[float, float]:
    """The weighted sum of the leanings, and the sum of the weights."""
    votes: list[tuple[float, float]] = []
    whole = sum(advice.weights.values())
    for study, text in studies:
        found = 1 if study.direction == Direction.BENEFIT else -1
        if study.by_person("direction"):
            votes += [(found, _CORRECTED_WEIGHT)] if study.direction else []
            continue
        if study.direction and study.question_type == QuestionType.TREATMENT:
            votes.append((found, DIRECTION_WEIGHT))
        for statement in text.statements:
            # A study makes several statements. Those in the advice's own words count most.
            shared = sum(w for term, w in advice.weights.items() if term in statement.terms) / whole
            votes.append((statement.leaning, statement.weight * (0.25 + 2.5 * shared)))
    return sum(lean * weight for lean, weight in votes), sum(weight for _, weight in votes)
