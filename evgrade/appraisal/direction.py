"""Which way the main finding points."""

from collections.abc import Sequence
from itertools import pairwise

from evgrade.appraisal.cues import NEGATORS
from evgrade.appraisal.lexicon import FINDINGS
from evgrade.appraisal.reading import Finding, Passage
from evgrade.appraisal.study import DIRECTIONS

_CLAIMS = frozenset({*FINDINGS, *(f"no_{cue}" for cue in FINDINGS)})
_CONTRASTS = frozenset({"but", "however", "although", "though", "despite", "whereas", "while"})
_LEAST_PROBABILITY = 0.5


def main_finding(own: Sequence[Passage]) -> Passage | None:
    """The first concluding sentence that makes a claim, or else the last result that does."""
    conclusions = [each for each in own if each.part == "conclusion"]
    if conclusions and not conclusions[0].heading:
        conclusions.sort(key=lambda each: "concluding" not in each.cues)
    results = [each for each in reversed(own) if each.part == "results"]
    claims = (
        each
        for each in conclusions + results
        if "insufficient" in each.cues or not _CLAIMS.isdisjoint(each.cues)
    )
    return next(claims, conclusions[0] if conclusions else None)


def direction_terms(passage: Passage) -> set[str]:
    words = ["0" if "0" <= word[0] <= "9" else word for word in passage.tokens]
    terms = {*words, *map(" ".join, pairwise(words))}
    claims = sorted(
        (start, cue) for cue, starts in passage.cues.items() if cue in _CLAIMS for start in starts
    )
    terms.update(f"#{cue}" for _, cue in claims)
    terms.update(f"#first:{cue}" for _, cue in claims[:1])
    for start, cue in claims:
        if cue in ("more", "less"):
            terms.update(f"#{cue} {word}" for word in words[start + 1 : start + 4])
    negated = False
    for word in words:
        negated = word in NEGATORS or (negated and word not in _CONTRASTS and word != ",")
        if negated:
            terms.update((f"not:{word}", "#negation"))
    for number in passage.numbers:
        match passage.words_before(number.start, 2):
            case ["p", "=" | "<" | ">" as sign]:
                terms.add(f"#significant:{sign != '>' and number.value <= 0.05}")
    return terms


def find_direction(passage: Passage, scores: Sequence[float]) -> Finding | None:
    """Nothing, where the authors call the evidence insufficient or the model is unsure."""
    if "insufficient" in passage.cues or max(scores) < _LEAST_PROBABILITY:
        return None
    return Finding(DIRECTIONS[scores.index(max(scores))], passage.support)
