"""GRADE's standard plain statements (Santesso et al., J Clin Epidemiol 2020;119:126-35)."""

import re

from evgrade.domain.findings.appraisal import RATIOS, Direction, Effect, Measure

_TRIVIAL = (0.9, 1.1)  # ratios
_TIME_TO_FAILURE = re.compile(r"survival|\b(?:OS|PFS|DFS)\b|time to", re.IGNORECASE)
# "Increases free of pain" is no sentence.
_NO_NOUN = re.compile(
    r"^(?:free|dry|improve|reduce|achieve|ha[dv]e?|their|an unnamed|of|times)\b|mean difference",
    re.IGNORECASE,
)
# Outcomes of which a study that found a benefit may well report more.
_MAY_RISE = re.compile(
    r"relief|remission|respon|improvement|surviv|\bcure|heal|success|recover|cessation|abstinen"
    r"|\bfree\b|adverse|side.effect|bleeding",
    re.IGNORECASE,
)
# A capital that only began a sentence: not that of "Crohn's", "Apgar score" or "Vitamin D".
_SENTENCE_CASE = re.compile(r"[A-Z][a-z-]+\b(?!['’]| [A-Z]| (?:score|scale|index|syndrome))")
_PLURAL = re.compile(
    r"(?:(?! (?:of|for|with|in|to|using) ).)*?(?: and |[^sui]s(?:$| (?:of|for|with|in|to) ))"
)


def plain_statement(
    certainty: str,
    intervention: str | None,
    outcome: str | None,
    effect: Effect | None,
    direction: str | None = None,
) -> str | None:
    """Write "Aspirin probably reduces stroke", if enough of that is known.

    `direction` is what the study found as a whole.
    """
    if not outcome or _NO_NOUN.search(outcome):
        return None
    treatment, outcome = (
        _within_sentence(intervention or "the intervention"),
        _within_sentence(outcome),
    )
    if treatment == outcome:
        return None
    if certainty == "very low":
        return f"The evidence is very uncertain about the effect of {treatment} on {outcome}."
    if not effect:
        return None
    verb, rest = _change(effect, outcome)
    # A ratio over 1 "for symptoms" is then of their relief, which the outcome's name has lost.
    if verb == "increase" and direction == Direction.BENEFIT and not _MAY_RISE.search(outcome):
        return None
    does = verb if _PLURAL.match(treatment) else f"{verb}s"
    said = {"high": does, "moderate": f"probably {does}", "low": f"may {verb}"}[certainty]
    return f"{treatment[0].upper()}{treatment[1:]} {said} {rest}{outcome}."


def _within_sentence(phrase: str) -> str:
    return phrase[0].lower() + phrase[1:] if _SENTENCE_CASE.match(phrase) else phrase


def _change(effect: Effect, outcome: str) -> tuple[str, str]:
    """Give the verb for an effect, and the words between it and the outcome."""
    trivial = effect.measure not in RATIOS or _TRIVIAL[0] <= effect.estimate <= _TRIVIAL[1]
    if effect.estimate == effect.no_effect or (effect.includes_no_effect and trivial):
        return "result", "in little to no difference in "
    if effect.measure not in RATIOS:
        return "affect", ""  # a score may run either way
    lower = effect.estimate < effect.no_effect
    # The hazard behind "survival" is that of dying.
    if effect.measure == Measure.HAZARD_RATIO and _TIME_TO_FAILURE.search(outcome):
        return "lengthen" if lower else "shorten", ""
    return "reduce" if lower else "increase", ""
