"""Reading effect estimates, with their confidence intervals, out of a sentence."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from evgrade.domain.findings.appraisal import RATIOS, Effect, Measure
from evgrade.readers.builtin.text.numbers import FIGURE, LARGEST, parse_figure, standardise_figures

LONGEST_SENTENCE = 3000  # characters
# Words in any case, but abbreviations in capitals only, or every "or" would be an odds ratio.
_NAMES = {
    Measure.HAZARD_RATIO: r"(?i:hazards? ratios?|relative hazards?)|(?:[acs]|adj|S)?HRs?",
    Measure.ODDS_RATIO: r"(?i:odds[ -]ratios?|relative odds)|(?:[acp]|adj|A|P)?ORs?",
    Measure.RISK_RATIO: r"(?i:relative risks?(?! reduction)|(?:risk|rate) ratios?)"
    r"|(?:a|adj|I)?RRs?",
    Measure.STANDARDISED_MEAN_DIFFERENCE: r"(?i:standardi[sz]ed mean differences?)|SMDs?",
    Measure.RISK_DIFFERENCE: r"(?i:risk differences?|absolute risk reduction)|a?RDs?",
    Measure.MEAN_DIFFERENCE: r"(?i:mean differences?|difference in means?)|[Wa]?MDs?",
    Measure.DIFFERENCE: r"(?i:difference)|ETD",
}
_MEASURE = re.compile("|".join(rf"\b(?P<{m.value}>{names})\b" for m, names in _NAMES.items()))
# A minus sign may stand apart, as in "CI - 1.1 to 0.3".
_FIGURE = rf"(?:- ?)?(?:{FIGURE}|\.[0-9]+)(?![0-9]|\.[0-9]|,[0-9]{{3}}(?![0-9.]))"
_CONFIDENCE = r"(?:9[0-9](?:\.[0-9]{1,2})?|80) ?(?:%|per ?cent)"
_INTERVAL_NAME = r"(?:C\.?r?[IL]\.?s?|(?i:(?:confidence|credible) (?:interval|limit)s?))"
_ESTIMATE = re.compile(rf"(?<![\w.-])(?!{_CONFIDENCE} ?{_INTERVAL_NAME})({_FIGURE})(?!-?[a-zA-Z])")
_UNITS = (
    r"%|(?:percentage[ -])?points?|(?:year|month|week|day|hour|minute|second)s?|min|mm ?Hg"
    r"|kg/m[2²]|k?g|[cm]m|m?[Ll]|(?:[mµμnp]?(?:g|mol)|I?U)/[dm]?[Ll]"
)
_INTERVAL = re.compile(
    rf"[^0-9]{{0,35}}?(?:({_CONFIDENCE})[^0-9]{{0,40}}?){{0,2}}"
    rf"({_FIGURE})(?: ?(?:{_UNITS}))? ?(?:to|-|,|;|and|[~∼]) ?\+? ?({_FIGURE})"
)
_UNIT = re.compile(rf" ?({_UNITS})(?![\w/]| per\b)")
_OWN_INTERVAL = re.compile(rf" ?(?:{_UNITS})?[ ,;(\[]+{_CONFIDENCE}")
_RANGED = re.compile(r"\b(?:rang|var)(?:ed|ied|y?ing) (?:from|between) $")
_IN_AN_INTERVAL = re.compile(
    rf"\b{_INTERVAL_NAME}[ \]),:=(\[]*(?:{_FIGURE}%? ?(?:to|[-,;]|and) ?)?$"
)
_NAMES_INTERVAL = re.compile(rf"{_INTERVAL_NAME}|^ ?[(\[]$")
_LEADS_ON = re.compile(r"(?:[=:,;(\[\])]|\b(?:was|were|of|is|to|at))\s*$|^\s*$")
_NOT_AN_ESTIMATE = re.compile(r"\s*(?:year|month|week|day|hour|mg\b(?!/)|trial|stud|patient)")
_P_VALUE = re.compile(r"\b[PpNn] ?[=<>]")
_NAME_REACH = 150


class StatedEffect(NamedTuple):
    """An effect, and the offsets in its sentence of its measure's name and of its figures."""

    effect: Effect
    named_at: int
    start: int
    end: int


def effects_in(sentence: str) -> Iterator[StatedEffect]:
    """List the effects that a sentence states. One that lies outside its interval is left out."""
    text = standardise_figures(sentence[:LONGEST_SENTENCE])
    names = list(_MEASURE.finditer(text))
    for name, end in zip(names, [*(each.start() for each in names[1:]), len(text)], strict=False):
        if found := _effect_after(Measure(name.lastgroup or ""), text[name.end() : end]):
            effect, start, stop = found
            yield StatedEffect(effect, name.start(), name.end() + start, name.end() + stop)


def _effect_after(measure: Measure, text: str) -> tuple[Effect, int, int] | None:
    """Read the first figure that its own interval follows, or that the words lead up to."""
    for figure in _ESTIMATE.finditer(text):
        lead, rest = text[: figure.start()], text[figure.end() :]
        if figure.start() > _NAME_REACH or _P_VALUE.search(lead) or _RANGED.search(lead):
            break
        estimate, low, high, confidence = _value(measure, figure[1]), None, None, None
        interval = _INTERVAL.match(rest)
        if interval and _is_another_range(rest[: interval.start(2)]):
            interval = None
        if interval:
            low, high = sorted(_value(measure, each) for each in interval.group(2, 3))
            confidence = float(interval[1].rstrip("% percnt")) if interval[1] else None
        holds = low is not None and high is not None and low <= estimate <= high and low < high
        if not holds and _IN_AN_INTERVAL.search(lead):
            continue
        vouched_for = holds and confidence and _OWN_INTERVAL.match(rest)
        if not vouched_for and (not _LEADS_ON.search(lead) or _NOT_AN_ESTIMATE.match(rest)):
            continue
        if measure in RATIOS and (not estimate or rest.lstrip().startswith("%")):
            continue
        if interval and not holds:
            if confidence or _NAMES_INTERVAL.search(rest[: interval.start(2)]):
                return None  # a misprint or a misreading, and there is no telling which figure
            interval, low, high = None, None, None
        # "No difference" is everywhere, so the bare word counts only with an interval.
        is_vague = measure == Measure.DIFFERENCE
        if not (confidence if is_vague else holds or "." in figure[1]):
            continue
        if max(map(abs, (estimate, low or 0, high or 0))) <= LARGEST:
            unit = None if measure in RATIOS else _UNIT.match(rest)
            effect = Effect(measure, estimate, low, high, confidence, unit[1] if unit else None)
            return effect, figure.start(), figure.end() + (interval.end() if interval else 0)
    return None


def _is_another_range(lead: str) -> bool:
    """Whether the words after an estimate lead to something else than its interval."""
    unnamed = not _NAMES_INTERVAL.search(lead) and "%" not in lead
    return bool(_P_VALUE.search(lead)) or (unnamed and len(re.findall("[a-z]{2,}", lead)) > 2)


def _value(measure: Measure, figure: str) -> float:
    """Parse a figure. A ratio is never negative or in the thousands: "2.1--5.2", "OR 1,254"."""
    if measure not in RATIOS:
        return parse_figure(figure)
    return abs(parse_figure(re.sub(r"^([0-9]),([0-9]{3})$", r"\1.\2", figure)))
