"""Finds a study's main effect, says which outcome it is of, and squares the direction with it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from evgrade.domain.findings.appraisal import WHOLE_RECORD, Direction, Effect
from evgrade.readers.builtin.finders.phrases import ScoredPhrases
from evgrade.readers.builtin.text.cues import find_cues
from evgrade.readers.builtin.text.effects import effects_in
from evgrade.readers.builtin.text.lexicon import word_set
from evgrade.readers.builtin.text.passages import Finding, Findings, Passage, tokenise

_MEASURE_WORDS = word_set("ratio ratios relative difference differences absolute")
UNNAMED_OUTCOME = "an unnamed outcome"
_MOST_EFFECTS = 12
_FILLERS = word_set(
    "the a an of in at to for from with or and by on rate rates risk incidence number change score "
    "scores level levels mean total overall all cause time ( ) , - ; / %"
)
_SYNONYMS = {"morta": "death", "died": "death", "dying": "death"}
_PRIMARY = re.compile(
    r"\b(?:primary|main) (?:(?!safety)\w+ ){0,2}(?:outcome|end[ -]?point)\b", re.IGNORECASE
)
_FOLLOWING_OUTCOME = re.compile(r"[)\]]* (?:for|in) [^,;(]*")


class EffectMention(NamedTuple):
    """An effect, and the spans of its passage that may name its outcome, the likeliest first."""

    effect: Effect
    passage: Passage
    spans: tuple[tuple[int, int], ...]

    @property
    def clause(self) -> str:
        return " ".join(self.passage.text[start:end] for start, end in self.spans)


class _Match(NamedTuple):
    mention: EffectMention
    is_primary: bool  # its clause says "the primary outcome"
    overlap: float  # the share of the main outcome's words that its clause has, if half or more


def effect_mentions(own: Sequence[Passage]) -> list[EffectMention]:
    """List the first effects that a study reports."""
    reporting = [each for each in own[1:] if each.numbers and each.part != "aim"]
    return [
        mention
        for passage in filter(_may_name_measure, reporting)
        for mention in _mentions(passage)
        if mention.effect.low is not None or passage.part != "methods"  # "powered for a ratio of"
    ][:_MOST_EFFECTS]


def _may_name_measure(passage: Passage) -> bool:
    """Take a quick look, which spares most sentences the search."""
    return not _MEASURE_WORDS.isdisjoint(passage.tokens) or any(
        map(passage.text.__contains__, ("OR", "HR", "RR", "MD", "RD", "ETD"))
    )


def _mentions(passage: Passage) -> Iterator[EffectMention]:
    previous, before = 0, (0, 0)
    for effect, named_at, start, end in effects_in(passage.text):
        if previous == 0 or re.search("[a-z]{4}", passage.text[previous:named_at]):
            before = previous, named_at  # or else it is a second measure of the same outcome
        following = _FOLLOWING_OUTCOME.match(passage.text, end)
        after = [following.span()] if following else []
        yield EffectMention(effect, passage, ((named_at, start), before, *after))
        previous = following.end() if following else end


def find_effect(
    mentions: Sequence[EffectMention], phrases: ScoredPhrases, found: Findings
) -> Findings:
    """Choose an effect that agrees with the direction: the main outcome's, or else a named one.

    Where the declared primary outcome's effect disagrees, or every effect does and the direction
    was unsure, the effect is given and the direction withheld.
    """
    direction, main = found.get("direction"), found["main_outcome"]
    wanted = _phrase_stems(main)
    treatments = _phrase_stems(found["intervention"]) | _phrase_stems(found["comparator"])
    matches = sorted(
        (_match(mention, wanted) for mention in mentions),
        key=lambda each: (not each.is_primary, -each.overlap, each.mention.effect.low is None),
    )
    usable = [each for each in matches if _agrees(each.mention.effect, direction)]
    changed: Findings = {}
    if direction and matches and matches[:1] != usable[:1]:
        best = matches[0]
        is_declared = main and best.overlap == 1 and phrases.is_declared(main)
        if best.is_primary or is_declared or (direction.runner_up and not usable):
            usable, changed["direction"] = [best], Finding(None, WHOLE_RECORD, (direction.value,))
        elif best.overlap == 1 and best.mention.effect.includes_no_effect:
            changed["direction"] = direction._replace(runner_up=(Direction.NO_DIFFERENCE,))
    expects_harm = direction is not None and direction.value == Direction.HARM
    last_resorts = []
    for mention, is_primary, overlap in usable:
        effect, source = mention.effect, mention.passage.source
        outcome = phrases.outcome_within(mention.passage, mention.spans)
        named = _content_stems(outcome or "") - treatments
        # "Stroke" may stand for "recurrent stroke", but not for a composite that includes it.
        if is_primary or (named <= wanted and (overlap == 1 or (overlap and len(wanted) == 2))):
            return changed | {"effect": Finding(effect, source)}
        other = Finding(replace(effect, outcome=outcome if named else UNNAMED_OUTCOME), source)
        if expects_harm or "safety" not in find_cues(tokenise(mention.clause)):
            if named:
                return changed | {"effect": other}
            last_resorts.append(other)
    return changed | {"effect": next(iter(last_resorts), None)}


def _match(mention: EffectMention, main_outcome: set[str]) -> _Match:
    overlap = len(main_outcome & _content_stems(mention.clause)) / max(len(main_outcome), 1)
    is_primary = bool(_PRIMARY.search(mention.clause))
    return _Match(mention, is_primary, overlap if overlap >= 0.5 else 0)


def _agrees(effect: Effect, direction: Finding | None) -> bool:
    """Whether the interval shows a difference exactly if the direction says that there is one."""
    if direction is None or effect.low is None:
        return True
    if effect.no_effect in (effect.low, effect.high):
        return True  # a limit of 1.00 may have been rounded from either side
    return effect.includes_no_effect == (direction.value == Direction.NO_DIFFERENCE)


def _phrase_stems(phrase: Finding | None) -> set[str]:
    return _content_stems(phrase.value if phrase else "")


def _content_stems(text: str) -> set[str]:
    stems = (token.rstrip("s")[:5] for token in tokenise(text) if token not in _FILLERS)
    return {_SYNONYMS.get(stem, stem) for stem in stems}
