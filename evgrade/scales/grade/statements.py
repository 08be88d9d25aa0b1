"""GRADE's standard plain statements (Santesso et al., J Clin Epidemiol 2020;119:126-35)."""

import re

from evgrade.domain.findings.appraisal import RATIOS, Effect, Measure

_TRIVIAL = (0.9, 1.1)  # ratios
_TIME_TO_FAILURE = re.compile(r"survival|\b(?:OS|PFS|DFS)\b|time to", re.IGNORECASE)
# "Increases free of pain" is no sentence.
_NO_NOUN = re.compile(r"(?:free|improve|reduce|achieve|ha[dv]e?|their|an unnamed)\b", re.IGNORECASE)
_PLURAL = re.compile(
    r"(?:(?! (?:of|for|with|in|to|using) ).)*?(?: and |[^sui]s(?:$| (?:of|for|with|in|to) ))"
)


def plain_statement(
    certainty: str, intervention: str | None, outcome: str | None, effect: Effect | None
) -> str | None:
    """Write "Aspirin probably reduces stroke", if enough of that is known."""
    if not outcome or _NO_NOUN.match(outcome):
        return None
    treatment = intervention or "the intervention"
    if certainty == "very low":
        return f"The evidence is very uncertain about the effect of {treatment} on {outcome}."
    if not effect:
        return None
    verb, rest = _change(effect, outcome)
    does = verb if _PLURAL.match(treatment) else f"{verb}s"
    said = {"high": does, "moderate": f"probably {does}", "low": f"may {verb}"}[certainty]
    return f"{treatment[0].upper()}{treatment[1:]} {said} {rest}{outcome}."


def _change(effect: Effect, outcome: str) -> tuple[str, str]:
    """Give the verb for an effect, and the words between it and the outcome."""
    trivial = effect.measure not in RATIOS or _TRIVIAL[0] <= effect.estimate <= _TRIVIAL[1]
    if effect.estimate == effect.no_effect or (effect.includes_no_effect and trivial):
        return "result", "in little to no difference in "
    if effect.measure not in RATIOS:
        return "change", ""  # a score may run either way
    lower = effect.estimate < effect.no_effect
    # The hazard behind "survival" is that of dying.
    if effect.measure == Measure.HAZARD_RATIO and _TIME_TO_FAILURE.search(outcome):
        return "lengthen" if lower else "shorten", ""
    return "reduce" if lower else "increase", ""
