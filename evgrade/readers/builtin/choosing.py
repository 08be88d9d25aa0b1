"""From a model's probabilities to a finding, with its quotation and its doubt.

A finder either describes the record, which a model puts in one of a few classes, or lists options,
such as the numbers in the text, which a model ranks.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from evgrade.domain.findings.appraisal import WHOLE_RECORD, Source
from evgrade.readers.builtin.linear import FACT, LinearModel, Terms, Weighing, softmax
from evgrade.readers.builtin.text.passages import Finding, Passage

SURE = 0.7  # a finding that is less probable than this is unsure


class Description:
    """What a classifier reads. Only the passages can be quoted."""

    def __init__(self, passages: Sequence[tuple[Passage, Terms]], overall: Terms) -> None:
        self.passages = passages
        overall.update(*(terms for _, terms in passages))
        self.terms = overall

    def quotation(self, weighing: Weighing, target: int) -> Source:
        if not self.passages:
            return WHOLE_RECORD
        strongest = weighing.strongest([terms for _, terms in self.passages], target)
        return self.passages[strongest][0].source


class Option(NamedTuple):
    value: Any
    source: Source
    terms: Terms


def classify(
    description: Description,
    model: LinearModel,
    classes: Sequence[Any],
    leaning: Mapping[Any, float] | None = None,
) -> Finding:
    """`leaning` multiplies the odds of some classes, where missing them costs more."""
    weighing = model.weigh(description.terms)
    chances = dict(zip(classes, softmax(weighing.margins).tolist(), strict=True))
    for value, factor in (leaning or {}).items():
        chances[value] *= factor
    value, runner_up = decide(chances)
    source = (
        WHOLE_RECORD if value is None else description.quotation(weighing, classes.index(value))
    )
    return Finding(value, source, runner_up)


def choose(options: Sequence[Option], model: LinearModel) -> Finding:
    """Options of one value add up, as a total that is stated twice is the likelier for it."""
    ranked = list(zip(model.rank([each.terms for each in options]).tolist(), options, strict=True))
    chances: defaultdict[Any, float] = defaultdict(float)
    for chance, option in ranked:
        chances[option.value] += chance
    value, runner_up = decide(chances)
    _, best = max((pair for pair in ranked if pair[1].value == value), key=lambda pair: pair[0])
    return Finding(value, best.source, runner_up)


def decide(chances: Mapping[Any, float]) -> tuple[Any, tuple[Any, ...]]:
    """The likeliest value, and the runner-up if it is unsure."""
    best, *others = sorted(chances, key=chances.__getitem__, reverse=True)
    return best, () if chances[best] >= SURE * sum(chances.values()) else tuple(others[:1])


def marked(mark: str, words: Iterable[str]) -> Iterator[str]:
    return map(mark.__add__, words)


def steps(tallies: Counter[str], mark: str = FACT) -> Terms:
    """Facts for 1, 2, 4... mentions, as one mention of mice says less than six."""
    return {f"{mark}{name}:{step}" for name, n in tallies.items() for step in range(n.bit_length())}
