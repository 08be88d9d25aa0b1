"""Turning a model's probabilities into a finding, with its source and its runner-up.

A finder either describes the record, which a model puts in one of a few classes, or lists
candidates, such as the numbers in the text, which a model ranks.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from evgrade.domain.findings.appraisal import WHOLE_RECORD, Source
from evgrade.learning.calibration import softmax
from evgrade.readers.builtin.linear_model import FACT, ClassScores, LinearModel, Terms
from evgrade.readers.builtin.text.passages import Finding, Passage

SURE = 0.7  # a finding that is less probable than this is unsure


class RecordFeatures:
    """The terms that a classifier reads in a record, and the passages that it may quote."""

    def __init__(self, passages: Sequence[tuple[Passage, Terms]], overall: Terms) -> None:
        self.passages = passages
        overall.update(*(terms for _, terms in passages))
        self.terms = overall

    def best_source(self, scored: ClassScores, target: int) -> Source:
        """Choose the passage whose terms speak most for the target class."""
        if not self.passages:
            return WHOLE_RECORD
        strongest = scored.strongest_row([terms for _, terms in self.passages], target)
        return self.passages[strongest][0].source


class Candidate(NamedTuple):
    """One possible value of a finding, with its source and the terms that describe it."""

    value: Any
    source: Source
    terms: Terms


def classify(
    description: RecordFeatures,
    model: LinearModel,
    classes: Sequence[Any],
    leaning: Mapping[Any, float] | None = None,
) -> Finding:
    """Put a record in one of the classes. `leaning` multiplies the odds of some of them."""
    scored = model.score(description.terms)
    chances = dict(zip(classes, softmax(scored.margins).tolist(), strict=True))
    for value, factor in (leaning or {}).items():
        chances[value] *= factor
    value, runner_up = likeliest_value(chances)
    source = (
        WHOLE_RECORD if value is None else description.best_source(scored, classes.index(value))
    )
    return Finding(value, source, runner_up)


def choose_candidate(candidates: Sequence[Candidate], model: LinearModel) -> Finding:
    """Choose the likeliest value. Candidates with the same value add their probabilities."""
    ranked = list(
        zip(model.rank([each.terms for each in candidates]).tolist(), candidates, strict=True)
    )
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


def prefixed(mark: str, words: Iterable[str]) -> Iterator[str]:
    return map(mark.__add__, words)


def count_features(tallies: Counter[str], mark: str = FACT) -> Terms:
    """Turn each count into terms for 1, 2, 4... mentions: one of mice says less than six."""
    return {f"{mark}{name}:{step}" for name, n in tallies.items() for step in range(n.bit_length())}
