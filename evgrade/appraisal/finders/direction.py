"""Which way the main finding points."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from evgrade.appraisal.linear import LinearModel, softmax
from evgrade.appraisal.text.cues import NEGATORS
from evgrade.appraisal.text.lexicon import word_set
from evgrade.appraisal.text.passages import Finding, Passage
from evgrade.domain.findings import DIRECTIONS

_AFFIRMED = word_set("better worse more less differs same")
_CLAIMS = _AFFIRMED | {f"no_{cue}" for cue in _AFFIRMED}
_CONTRASTS = word_set("but however although though despite whereas while")
_CONCESSIONS = word_set("although though despite whereas while")
_QUALIFIERS = _CONCESSIONS | {"but", "without", ";"}
_DOUBTS = {"#negation", "#same", "#significant:False", "trend", *(f"#no_{c}" for c in _AFFIRMED)}
_PLAIN = 0.45  # the weight of a plain statement of good or bad news, beside the model's view
_OUTCOME_REACH = 6
_LEAST_SCORE = 0.5


def main_finding(own: Sequence[Passage]) -> Passage | None:
    """The first concluding sentence that makes a claim, or else the last result that does."""
    conclusions = [each for each in own if each.part == "conclusion"]
    if conclusions and not conclusions[0].heading:
        conclusions.sort(key=lambda each: ("concluding" not in each.cues, "%" in each.tokens))
    results = [each for each in reversed(own) if each.part == "results"]
    claims = [
        each
        for each in conclusions + results
        if "insufficient" in each.cues or not _CLAIMS.isdisjoint(each.cues)
    ]
    # Side effects are the main finding only where the conclusions have nothing else.
    return min(claims, key=lambda p: (p.part == "results", _is_on_safety(p)), default=None)


def _is_on_safety(passage: Passage) -> bool:
    return "better" not in passage.cues and not passage.cues.keys().isdisjoint(
        ("safety", "no_safety")
    )


def direction_scores(passage: Passage, model: LinearModel) -> list[float]:
    """In the order of DIRECTIONS, adding up to 1."""
    terms = direction_terms(passage)
    margins = model.margins(terms)
    (same, differs), (harm, benefit) = softmax(margins[:2]), softmax(margins[2:])
    scores = [differs * benefit, same, differs * harm]
    # The model knows few diseases, and takes "stroke" for harm even in "it reduced stroke".
    good, bad = "##good:True" in terms, "##good:False" in terms
    if good != bad and _DOUBTS.isdisjoint(terms):
        plain = (good, False, bad)
        return [_PLAIN * p + (1 - _PLAIN) * s for p, s in zip(plain, scores, strict=True)]
    return scores


def direction_terms(passage: Passage) -> set[str]:
    clause = _main_clause(passage)
    words = ["0" if t[0].isdigit() else t for t in passage.tokens[clause.start : clause.stop]]
    terms = {*words, *map(" ".join, pairwise(words))}
    claims = _claims(passage, clause)
    terms.update(f"#{cue}" for _, cue in claims)
    terms.update(f"#first:{cue}" for _, cue in claims[:1])
    for start, cue in claims:
        if cue in ("more", "less"):
            terms.update(f"#{cue} {word}" for word in passage.tokens[start + 1 : start + 4])
    negated = False
    for word in words:
        negated = word in NEGATORS or (negated and word not in _CONTRASTS and word != ",")
        if negated:
            terms.update((f"not:{word}", "#negation"))
    terms.update(f"##good:{good}" for good in _valences(passage, claims))
    for number in passage.numbers:
        match passage.words_before(number.start, 2):
            case ["p", "=" | "<" | ">" as sign]:
                terms.add(f"#significant:{sign != '>' and number.value <= 0.05}")
    return terms


def _claims(passage: Passage, clause: range) -> list[tuple[int, str]]:
    found = _CLAIMS.intersection(passage.cues)
    return sorted((at, cue) for cue in found for at in passage.cues[cue] if at in clause)


def _valences(passage: Passage, claims: Sequence[tuple[int, str]]) -> Iterator[bool]:
    """Whether each change is good news. Most outcomes are ills, of which less is better."""
    welcome = set(passage.cues.get("welcome", ()))
    ills = {*passage.cues.get("patient", ()), *passage.cues.get("disease", ())}
    ills.update(at for at, word in enumerate(passage.tokens) if word in ("risk", "incidence"))
    for start, cue in claims:
        if cue in ("better", "worse"):
            yield cue == "better"
        elif cue in ("more", "less"):
            after = range(start + 1, start + _OUTCOME_REACH)
            before = range(start - 1, start - _OUTCOME_REACH, -1)
            outcome = next((at for at in (*after, *before) if at in welcome or at in ills), None)
            if outcome is not None:
                yield (outcome in welcome) == (cue == "more")


def _main_clause(passage: Passage) -> range:
    """A conclusion less its qualifications: "it prevented strokes, without more bleeding"."""
    words = passage.tokens
    whole = range(len(words))
    claims = _claims(passage, whole)
    if passage.part != "conclusion" or not claims or words[0] in _CONCESSIONS:
        return whole
    for index in range(claims[0][0] + 1, len(words)):
        if words[index] in _QUALIFIERS or (
            words[index] in ("with", "and") and passage.token(index + 1) == "no"
        ):
            return range(index)
    return whole


def find_direction(passage: Passage, scores: Sequence[float], of_trials: bool) -> Finding | None:
    """Nothing, where the authors call the evidence insufficient or the model is unsure."""
    if "insufficient" in passage.cues or max(scores) < _LEAST_SCORE:
        return None
    direction = DIRECTIONS[scores.index(max(scores))]
    # The model learnt harm from studies of risk factors, and sees it in any association.
    if of_trials and direction == "harm":
        bad_news = not all(_valences(passage, _claims(passage, _main_clause(passage))))
        return Finding(direction, passage.support) if bad_news else None
    return Finding(direction, passage.support)
