"""For evidence tables: who was studied, what was done and measured, and with what result."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from evgrade.domain.findings.appraisal import (
    Certainty,
    Effect,
    Measure,
)
from evgrade.readers.builtin.finders.outcomes import zone_of
from evgrade.readers.builtin.text.lexicon import word_set
from evgrade.readers.builtin.text.passages import Finding, Findings, Passage, first_with_cue

_LEAST_LIKELY = 0.2
_LONGEST_SENTENCE = 3000  # characters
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
_MEASURE_WORDS = word_set("ratio ratios relative difference differences absolute")
_RATIOS = (Measure.HAZARD_RATIO, Measure.ODDS_RATIO, Measure.RISK_RATIO)
_FIGURE = r"-?(?:[0-9]{1,6}(?:\.[0-9]{1,6})?|\.[0-9]{1,6})(?![0-9]|\.[0-9])"
_CONFIDENCE = r"(?:9[0-9](?:\.[0-9]{1,2})?|80) ?(?:%|per ?cent)"
_INTERVAL_NAME = r"(?:C\.?r?[IL]\.?s?|(?i:(?:confidence|credible) (?:interval|limit)s?))"
_ESTIMATE = re.compile(rf"(?<![\w.-])(?!{_CONFIDENCE} ?{_INTERVAL_NAME})({_FIGURE})(?!-?[a-zA-Z])")
_INTERVAL = re.compile(
    rf"[^0-9]{{0,35}}?(?:({_CONFIDENCE})[^0-9]{{0,40}}?)?"
    rf"({_FIGURE})%? ?(?:to|-|,|;|and|[~∼]) ?\+?({_FIGURE})"
)
_UNITS = (
    r"%|(?:percentage[ -])?points?|(?:year|month|week|day|hour|minute|second)s?|min|mm ?Hg"
    r"|kg/m[2²]|k?g|[cm]m|m?[Ll]|(?:[mµμnp]?(?:g|mol)|I?U)/[dm]?[Ll]"
)
_UNIT = re.compile(rf" ?({_UNITS})(?![\w/]| per\b)")
_OWN_INTERVAL = re.compile(rf" ?(?:{_UNITS})?[ ,;(\[]+{_CONFIDENCE}")
_RANGED = re.compile(r"\b(?:rang|var)(?:ed|ied|y?ing) (?:from|between) $")
_IN_AN_INTERVAL = re.compile(
    rf"\b{_INTERVAL_NAME}[ \]),:=(\[]*(?:{_FIGURE}%? ?(?:to|[-,;]|and) ?)?$"
)
_SPLIT_FIGURE = re.compile(r"(?<![\w.])0\. (?=[0-9])")  # "0. 60", as older records have it
_LEADS_ON = re.compile(r"(?:[=:,;(\[\])]|\b(?:was|were|of|is|to|at))\s*$|^\s*$")
_NOT_AN_ESTIMATE = re.compile(r"\s*(?:year|month|week|day|hour|mg\b(?!/)|trial|stud|patient)")
_P_VALUE = re.compile(r"\b[PpNn] ?[=<>]")
_SIGNS = str.maketrans({"·": ".", "−": "-", "–": "-", "—": "-", "\u2009": " ", "\xa0": " "})
_NAME_REACH = 150

_GRADES = r"very[ -]low|low|moderate|high"
_RANGE = rf"(?P<first>{_GRADES})(?:-?,? (?:to|or|and) |-to-)?(?P<second>{_GRADES})?"
_CERTAINTIES = (
    re.compile(rf"\b{_RANGE}[ -](?:certainty|(?:grade[ -])?quality (?:of )?(?:the )?evidence)"),
    re.compile(
        r"(?:certainty|quality of (?:the )?(?:overall )?evidence|evidence quality|grade)\b"
        r"[^.;]{0,60}?(?:\b(?:was|were|is|as|be|from)|[:=,]) "
        rf"(?:\w+ly |rated |overall )?{_RANGE}\b(?! risk)"
    ),
    re.compile(rf"evidence [^.;]{{0,40}}?\b{_RANGE}[ -]quality"),
)
_USES_GRADE = re.compile(r"GRADE|[Cc]ertainty|Grading of Recommendations")


def find_summary(own: Sequence[Passage]) -> Findings:
    framing = [each for each in own if each.part != "conclusion"]
    declared = [each for each in framing if zone_of(each) == "primary"]
    results = [each for each in own if each.part == "results"]
    effect = _main_effect(own)
    # A table prints the two side by side, so they must not tell of different outcomes.
    measured = [each for each in own if effect and each.source == effect.source]
    main = next(iter(declared + measured), None)
    main = main or first_with_cue(results, "p_value", "differs", "less", "more")
    return {
        "population": _likeliest(framing, "population"),
        "intervention": _likeliest(framing, "intervention"),
        "main_outcome": Finding(main.text, main.source) if main else None,
        "effect": effect,
    }


def _likeliest(passages: Sequence[Passage], role: str) -> Finding | None:
    best = max(passages, key=lambda each: each.chances.get(role, 0), default=None)
    if best is None or best.chances.get(role, 0) < _LEAST_LIKELY:
        return None
    return Finding(best.text, best.source)


def _main_effect(own: Sequence[Passage]) -> Finding | None:
    """The effect on the primary outcome if that is named, or else the first with an interval."""
    found = [
        (passage, effect)
        for passage in own[1:]
        if passage.numbers and passage.part != "aim" and _may_name_measure(passage)
        for effect in effects_in(passage.text)
        if effect.low is not None or passage.part != "methods"  # "powered for a ratio of 0.8"
    ]
    if not found:
        return None
    passage, effect = min(found, key=lambda f: ("primary" not in f[0].cues, f[1].low is None))
    return Finding(effect, passage.source)


def _may_name_measure(passage: Passage) -> bool:
    """A glance, which spares most sentences the search."""
    return not _MEASURE_WORDS.isdisjoint(passage.tokens) or any(
        map(passage.text.__contains__, ("OR", "HR", "RR", "MD", "RD", "ETD"))
    )


def effects_in(sentence: str) -> Iterator[Effect]:
    text = _SPLIT_FIGURE.sub("0.", sentence[:_LONGEST_SENTENCE].translate(_SIGNS))
    names = list(_MEASURE.finditer(text))
    for name, end in zip(names, [*(each.start() for each in names[1:]), len(text)], strict=False):
        if effect := _effect_after(Measure(name.lastgroup or ""), text[name.end() : end]):
            yield effect


def _effect_after(measure: Measure, text: str) -> Effect | None:
    """The first figure that its own interval follows, or that the words lead up to."""
    for figure in _ESTIMATE.finditer(text):
        lead, rest, estimate = text[: figure.start()], text[figure.end() :], float(figure[1])
        if figure.start() > _NAME_REACH or _P_VALUE.search(lead) or _RANGED.search(lead):
            break
        effect = _with_interval(Effect(measure, estimate), rest)
        if effect.low is None and _IN_AN_INTERVAL.search(lead):
            continue
        vouched_for = effect.confidence and _OWN_INTERVAL.match(rest)
        if not vouched_for and (not _LEADS_ON.search(lead) or _NOT_AN_ESTIMATE.match(rest)):
            continue
        # "No difference" is everywhere, so the bare word counts only with an interval.
        is_vague = measure == Measure.DIFFERENCE
        if not (effect.confidence if is_vague else effect.low is not None or "." in figure[1]):
            continue
        if measure not in _RATIOS:
            unit = _UNIT.match(rest)
            return replace(effect, unit=unit[1] if unit else None)
        if estimate > 0 and not rest.lstrip().startswith("%"):
            return effect
    return None


def _with_interval(effect: Effect, rest: str) -> Effect:
    found = _INTERVAL.match(rest)
    if not found or _P_VALUE.search(rest, 0, found.start(2)):
        return effect
    low, high = float(found[2]), float(found[3])
    low, high = sorted((low, abs(high) if effect.measure in _RATIOS else high))  # "2.1--5.2"
    if low == high or not low <= effect.estimate <= high:
        return effect
    confidence = float(found[1].rstrip("% percnt")) if found[1] else None
    return replace(effect, low=low, high=high, confidence=confidence)


def find_certainty(own: Sequence[Passage], abstract: str) -> Finding | None:
    """The conclusion's rating, or else the first. Of a range, the lower end."""
    if not _USES_GRADE.search(abstract) and "quality evidence)" not in abstract:
        return None
    findings = [each for each in own if each.part in ("results", "conclusion")]
    for passage in sorted(findings, key=lambda each: each.part != "conclusion"):
        if certainty := certainty_in(passage):
            return Finding(certainty, passage.source)
    return None


def certainty_in(passage: Passage) -> Certainty | None:
    text = passage.text[:_LONGEST_SENTENCE].lower().replace("‐", "-")
    ratings = [found for pattern in _CERTAINTIES if (found := pattern.search(text))]
    if not ratings or "no_good_quality" in passage.cues:
        return None
    first = min(ratings, key=re.Match.start)
    named = [Certainty(re.sub("[ -]", "_", word)) for word in first.groups() if word]
    return max(named, key=list(Certainty).index)
