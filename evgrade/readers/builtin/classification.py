"""Turning a model's probabilities into a finding, with its source and its runner-up.

A finder either describes the record, which a model puts in one of a few classes, or lists
candidates, such as the numbers in the text, which a model ranks. Models score a batch of
records at once, as NumPy's cost for each call would otherwise outweigh the arithmetic.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from more_itertools import chunked

from evgrade.domain.findings.appraisal import WHOLE_RECORD, Source
from evgrade.groups import Groups
from evgrade.learning.calibration import softmax
from evgrade.readers.builtin.linear_model import FACT, RECORDS_AT_ONCE, LinearModel, Terms
from evgrade.readers.builtin.text.passages import Finding, Passage
from evgrade.tokens import Tokens, by_row

SURE = 0.7  # a finding that is less probable than this is unsure


class RecordFeatures(NamedTuple):
    """The terms that a classifier reads in a record, and the passages that it may quote."""

    passages: Sequence[tuple[Passage, Terms]]
    overall: Terms

    @property
    def terms(self) -> Terms:
        return self.overall.union(*(terms for _, terms in self.passages))


class BatchFeatures(NamedTuple):
    """The same for many records, as families of terms."""

    passages: Sequence[Sequence[Passage]]  # of each record, those that may be quoted
    of_passages: Sequence[Tokens]  # with a row for each of those
    overall: Sequence[Tokens]  # with a row for each record

    @classmethod
    def of(cls, records: Sequence[RecordFeatures]) -> "BatchFeatures":
        return cls(
            [[passage for passage, _ in each.passages] for each in records],
            [Tokens.listed([terms for each in records for _, terms in each.passages])],
            [Tokens.listed([each.overall for each in records])],
        )

    def families(self) -> list[Tokens]:
        """Give all terms, with a row for each record."""
        record = Groups.of(self.passages).owner
        return [*self.overall, *(each.regrouped(record) for each in self.of_passages)]

    def terms(self) -> list[Terms]:
        """Spell out each record's terms, for training."""
        return list(map(set, by_row(self.families(), len(self.passages))))


class Classified:
    """A model's probabilities for a batch of records, and the passages that speak for a class."""

    def __init__(self, features: BatchFeatures, model: LinearModel, classes: Sequence[Any]) -> None:
        self._passages, self._classes = features.passages, classes
        self.scores = model.score(features.families(), len(features.passages))
        self.chances: list[list[float]] = softmax(self.scores.margins).tolist()
        rows, self._columns = model.vocabulary.find(features.of_passages)
        of_records = Groups.of(features.passages)
        self._entries = of_records.owner[rows].searchsorted(np.arange(len(of_records) + 1)).tolist()
        self._places = rows - of_records.starts[of_records.owner[rows]]

    def finding(self, record: int, leaning: Mapping[Any, float] | None = None) -> Finding:
        """Put a record in one of the classes. `leaning` multiplies the odds of some of them."""
        chances = dict(zip(self._classes, self.chances[record], strict=True))
        for value, factor in (leaning or {}).items():
            chances[value] *= factor
        value, runner_up = likeliest_value(chances)
        source = WHOLE_RECORD if value is None else self.best_source(record, value)
        return Finding(value, source, runner_up)

    def best_source(self, record: int, value: Any) -> Source:
        """Choose the passage whose terms speak most for a class."""
        if not (passages := self._passages[record]):
            return WHOLE_RECORD
        own = slice(self._entries[record], self._entries[record + 1])
        shares = self.scores.telling_shares(record, self._classes.index(value), self._columns[own])
        return passages[int(np.bincount(self._places[own], shares, len(passages)).argmax())].source


class Candidate(NamedTuple):
    """One possible value of a finding, with its source and the terms that describe it."""

    value: Any
    source: Source
    terms: Terms


def choose_candidates(
    choices: Iterable[Sequence[Candidate]], model: LinearModel
) -> Iterator[Finding]:
    """Choose the likeliest value from each list of candidates."""
    for some in chunked(choices, RECORDS_AT_ONCE):
        chances = model.rank([[each.terms for each in candidates] for candidates in some])
        yield from map(_likeliest_candidate, chances, some)


def _likeliest_candidate(
    probabilities: Sequence[float], candidates: Sequence[Candidate]
) -> Finding:
    """Choose the likeliest value. Candidates with the same value add their probabilities."""
    ranked = list(zip(probabilities, candidates, strict=True))
    chances: defaultdict[Any, float] = defaultdict(float)
    for chance, candidate in ranked:
        chances[candidate.value] += chance
    value, runner_up = likeliest_value(chances)
    _, best = max((pair for pair in ranked if pair[1].value == value), key=lambda pair: pair[0])
    return Finding(value, best.source, runner_up)


def likeliest_value(chances: Mapping[Any, float]) -> tuple[Any, tuple[Any, ...]]:
    """Return the likeliest value, and a tuple that holds the runner-up if it is unsure."""
    best, *others = sorted(chances, key=chances.__getitem__, reverse=True)
    return best, () if chances[best] >= SURE * sum(chances.values()) else tuple(others[:1])


def count_features(tallies: Mapping[str, int], mark: str = FACT) -> Terms:
    """Turn each count into terms for 1, 2, 4... mentions: one of mice says less than six."""
    return set().union(*map(_count_terms, tallies, tallies.values(), repeat(mark)))


@lru_cache(maxsize=1 << 13)
def _count_terms(name: str, count: int, mark: str) -> tuple[str, ...]:
    return tuple(f"{mark}{name}:{step}" for step in range(count.bit_length()))
