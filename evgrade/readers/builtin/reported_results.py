"""Finds each result in a review's abstract, with the GRADE certainty that is stated for it.

Only GRADE's scale asks for these, so they are read when it does and are not stored as findings.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evgrade.domain.findings.appraisal import WHOLE_RECORD
from evgrade.domain.ratings import CERTAINTIES, ReportedResult
from evgrade.pubmed.publication import Publication
from evgrade.readers.builtin.finders.certainty import uses_grade
from evgrade.readers.builtin.finders.phrases import score_phrases
from evgrade.readers.builtin.finders.review_verdicts import i_squared_in
from evgrade.readers.builtin.phrase_network import packaged_network
from evgrade.readers.builtin.text.effects import LONGEST_SENTENCE, StatedEffect, effects_in
from evgrade.readers.builtin.text.passages import make_passage, read_passages
from evgrade.sentences.sentence import Sentence

Span = tuple[int, int]
_LEVEL = r"very[ -]low|low|moderate|high"
_LEVELS = rf"(?P<level>{_LEVEL})(?:(?:-?,? (?:to|or|and) |-to-|/)(?P<other>{_LEVEL}))?"
_CERTAINTIES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b{_LEVELS}[ -]+(?:certainty|quality(?: of)?(?: the)? evidence|quality(?=[);,\]]))",
        r"(?:\bcertainty|quality of (?:the )?(?:overall )?evidence|evidence quality|(?-i:GRADE))\b"
        rf"(?:[^.;()]{{0,200}}?\b(?:was|were|is|as|be|from)\b|\)?[:=,]|) ?"
        rf"(?:\w+ly |rated |overall )?\b{_LEVELS}\b(?![ -](?:risk|dose))",
        rf"\bevidence [^.;()]{{0,40}}?\bof {_LEVELS}[ -]quality",
    )
]
_GRADES_OWN_WORDS = re.compile(r"(?:moderate|very[ ‐-]low)[ ‐-]quality", re.IGNORECASE)
_BEFORE_A_LEVEL = re.compile(rf"(?:,? (?:and|but|while|whereas)|[;,]) (?=(?:{_LEVEL})\b)")
_DENIED = re.compile(r"\b(?:no|lack of|need for|without|absence of|more|further) $", re.IGNORECASE)
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNT = rf"([0-9]{{1,3}}(?:,[0-9]{{3}}){{1,2}}|[0-9]{{1,8}}|{'|'.join(_NUMBERS)})"
_STUDIES = re.compile(
    rf"(?<![\w./]){_COUNT} (?:randomi[sz]ed (?:controlled )?)?(?:stud(?:y|ies)|trials?|RCTs?)\b"
    rf"|\b(?:studies|trials) ?= ?{_COUNT}",
    re.IGNORECASE,
)
_PARTICIPANTS = re.compile(
    rf"(?<![\w./]){_COUNT} (?:participants|patients|people|women|men|adults|children|infants)\b"
    rf"|\b(?:participants|n) ?= ?{_COUNT}",
    re.IGNORECASE,
)
_MOST_SENTENCES = 60


class _Rating(NamedTuple):
    """A phrase such as "low-certainty evidence"."""

    start: int
    end: int
    levels: list[str]  # one, or the ends of a range with the lower first


class LocatedResult(NamedTuple):
    """A result in one sentence, before its outcome is named."""

    result: ReportedResult
    clause: Span


def reported_results(
    publication: Publication, sentences: Sequence[Sentence]
) -> tuple[ReportedResult, ...]:
    """List a review's results that have an effect or a certainty, in its abstract's order."""
    graded = states_certainty(publication.abstract)
    title, *passages = read_passages(publication, sentences)
    found = [
        (passage, located)
        for passage in passages[:_MOST_SENTENCES]
        if passage.part not in ("background", "aim", "notes") and "wished" not in passage.cues
        if (located := list(results_in(passage.text, graded)))
    ]
    if not found:
        return ()
    [phrases] = score_phrases([[title, *(passage for passage, _ in found)]], packaged_network())
    return tuple(
        each.result._replace(outcome=phrases.outcome_within(passage, [each.clause]))
        for passage, located in found
        for each in located
    )


def states_certainty(abstract: str) -> bool:
    """Whether an abstract names GRADE, or uses words that only GRADE does."""
    return uses_grade(abstract) or bool(_GRADES_OWN_WORDS.search(abstract))


def results_in(sentence: str, graded: bool = True) -> Iterator[LocatedResult]:
    """Pair a sentence's effects with its ratings. A rating of no effect is a result of its own."""
    text = sentence[:LONGEST_SENTENCE].replace("‐", "-").replace("‑", "-")
    effects, brackets = list(effects_in(text)), _brackets(text)
    ratings = _ratings(text) if graded else []
    in_the_open = [each for each in ratings if not _around(each.start, brackets)]
    located, used, previous = [], set(), 0
    for effect in effects:
        if effect.named_at < previous:
            continue  # a second measure of the same outcome
        start, end = _own_span(effect, effects, brackets, text)
        inside = [each for each in ratings if max(start, previous) <= each.start < end]
        before = [each for each in in_the_open if each.start < start]
        after = in_the_open if effect is effects[-1] and len(ratings) == 1 else []
        rating = next(iter(inside or before[-1:] or after), None)
        used.add(rating and rating.start)
        certainty = rating.levels[0] if rating and len(rating.levels) == 1 else None
        clause = (
            previous,
            max(effect.start if not text[previous:start].strip() else start, previous),
        )
        result = _result(sentence, clause, text[previous:end], certainty)._replace(
            effect=effect.effect
        )
        located.append(LocatedResult(result, clause))
        previous = end
    for rating in ratings:
        if rating.start not in used:
            bracket = _around(rating.start, brackets)
            start = max((end for _, end in brackets if bracket and end <= bracket[0]), default=0)
            clause = (start, bracket[0]) if bracket else _own_clause(rating, ratings, text)
            figures = text[slice(*bracket)] if bracket else ""
            located += (
                LocatedResult(_result(sentence, clause, figures, level), clause)
                for level in rating.levels
            )
    yield from sorted(located, key=lambda each: each.clause)


def _own_clause(rating: _Rating, ratings: Sequence[_Rating], text: str) -> Span:
    """Find a rating's part of "certainty was high for pain, and low for fever"."""
    cuts = [
        cut.start()
        for cut in _BEFORE_A_LEVEL.finditer(text)
        if not any(each.start <= cut.start() < each.end for each in ratings)
    ]
    start = max((cut for cut in cuts if cut < rating.end), default=0)
    return start, min((cut for cut in cuts if cut >= rating.end), default=len(text))


def _own_span(
    effect: StatedEffect, effects: Sequence[StatedEffect], brackets: Sequence[Span], text: str
) -> Span:
    """Find the text that belongs to an effect: its brackets, up to another outcome's effect."""
    start, end = _around(effect.end - 1, brackets) or (effect.named_at, effect.end)
    for opening, closing in brackets:
        if opening >= end and not text[end:opening].strip(" ,;"):
            end = closing  # "(RR 0.6, 0.4 to 0.8) (low-certainty evidence)"
    for other in effects:
        if other is not effect and other.effect.measure == effect.effect.measure:
            if effect.end <= other.named_at < end:
                end = max(text.rfind(";", effect.end, other.named_at), effect.end)
            elif start < other.end <= effect.named_at:
                start = effect.named_at
    return start, end


def _result(sentence: str, clause: Span, figures: str, certainty: str | None) -> ReportedResult:
    passage = make_passage(figures, "results", WHOLE_RECORD)
    return ReportedResult(
        sentence,
        sentence[slice(*clause)],
        certainty,
        studies=_last_count(_STUDIES, figures),
        participants=_last_count(_PARTICIPANTS, figures),
        i_squared=next((each for each in i_squared_in(passage) if each <= 100), None),
    )


def _last_count(pattern: re.Pattern[str], text: str) -> int | None:
    """Read the count that stands nearest the end, since an earlier one may be of one arm."""
    for first, second in pattern.findall(text)[-1:]:
        count = (first or second).lower()
        return _NUMBERS.index(count) + 1 if count in _NUMBERS else int(count.replace(",", ""))
    return None


def _ratings(text: str) -> list[_Rating]:
    """List the phrases that rate certainty, in order and without overlaps."""
    found = sorted(
        (each for pattern in _CERTAINTIES for each in pattern.finditer(text)), key=re.Match.start
    )
    ratings: list[_Rating] = []
    for each in found:
        if ratings and each.start() < ratings[-1].end:
            continue
        denied = _DENIED.search(text[max(each.start() - 12, 0) : each.start()])
        named = {word.lower().replace("-", " ") for word in each.group("level", "other") if word}
        levels = [] if denied else [level for level in reversed(CERTAINTIES) if level in named]
        ratings.append(_Rating(each.start(), each.end(), levels))
    return ratings


def _brackets(text: str) -> list[Span]:
    """List the outermost brackets. One that is never closed ends with the sentence."""
    spans, depth, start = [], 0, 0
    for mark in re.finditer(r"[(\[]|([)\]])", text):
        if not mark[1]:
            start, depth = start if depth else mark.start(), depth + 1
        elif depth and not (depth := depth - 1):
            spans.append((start, mark.end()))
    return [*spans, (start, len(text))] if depth else spans


def _around(offset: int, brackets: Sequence[Span]) -> Span | None:
    return next(((start, end) for start, end in brackets if start <= offset < end), None)
