"""Which way the main finding points."""

from collections.abc import Sequence
from itertools import pairwise

from evgrade.appraisal.cues import NEGATORS
from evgrade.appraisal.lexicon import FINDINGS
from evgrade.appraisal.reading import Finding, Passage, first_with
from evgrade.appraisal.study import DIRECTIONS

_CLAIMS = frozenset({*FINDINGS, *(f"no_{cue}" for cue in FINDINGS)})
_CONTRASTS = frozenset({"but", "however", "although", "though", "despite", "whereas", "while"})
_QUALIFIERS = frozenset({"but", "although", "though", "without", "despite"})
_LEAST_SCORE = 0.5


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
    tokens = _main_clause(passage) if passage.part == "conclusion" else passage.tokens
    words = ["0" if token[0].isdigit() else token for token in tokens]
    terms = {*words, *map(" ".join, pairwise(words))}
    claims = sorted(
        (start, cue)
        for cue, starts in passage.cues.items()
        if cue in _CLAIMS
        for start in starts
        if start < len(words)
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


def _main_clause(passage: Passage) -> list[str]:
    """The words up to a qualification: "it prevented strokes, without more bleeding"."""
    words = passage.tokens
    claimed = min(
        (passage.cues[cue][0] for cue in _CLAIMS & passage.cues.keys()), default=len(words)
    )
    for index in range(claimed + 1, len(words)):
        if words[index] in _QUALIFIERS or words[index : index + 2] in (
            ["with", "no"],
            ["and", "no"],
        ):
            return words if words[0] in _CONTRASTS - {"however"} else words[:index]
    return words


def find_direction(passage: Passage, scores: Sequence[float], of_trials: bool) -> Finding | None:
    """Nothing, where the authors call the evidence insufficient or the model is unsure."""
    if "insufficient" in passage.cues or max(scores) < _LEAST_SCORE:
        return None
    direction = DIRECTIONS[scores.index(max(scores))]
    # The model learnt harm from studies of risk factors, and sees it in any association.
    if of_trials and direction == "harm" and not first_with([passage], "worse", "more", "less"):
        return None
    return Finding(direction, passage.support)
