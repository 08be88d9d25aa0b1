"""Edits that reverse a claim, reword it, or find the phrase by which two claims differ."""

import re
from collections.abc import Container
from random import Random

from evgrade.readers.builtin.claims.thesaurus import (
    WORD,
    Term,
    find_terms,
    stem,
    stems,
    thesaurus,
)

Span = tuple[int, int]

_VERBS = WORD.findall(
    "reduce improve increase decrease prevent lower relieve shorten prolong affect alter cause "
    "enhance predict provide offer produce result protect delay help benefit influence raise"
)
_VERB = "|".join(each.removesuffix("e") for each in _VERBS)
_BASE = {each.removesuffix("e"): each for each in _VERBS}
_QUALITY = (
    "effective|efficacious|beneficial|useful|helpful|associated|superior|recommended|accurate"
    "|reliable|better|more|indicated|related|necessary|sensitive|an? (?:effective|useful|reliable)"
)
_OPPOSITES = (
    ("higher", "lower"),
    ("more", "less"),
    ("better", "worse"),
    ("superior", "inferior"),
    ("increased", "decreased"),
    ("increases", "reduces"),
    ("longer", "shorter"),
    ("improved", "worsened"),
    ("improves", "worsens"),
    ("faster", "slower"),
    ("greater", "smaller"),
)
_OPPOSITE = {a: b for pair in _OPPOSITES for a, b in (pair, pair[::-1])}
_OPPOSITE |= {"reduced": "increased", "decreases": "increases", "fewer": "more"}
_NEGATION = re.compile(r"\b(?:no|not|neither|nor|little|ineffective|insufficient|fail\w*)\b|n't")
_COMPARISON = re.compile(
    r"((?:[\w-]+ ){0,4}?[\w-]+) "
    rf"((?:is|are|was|were|(?:{_VERB})e?[sd])\b[^,]*? (?:than|superior to|preferred over)) "
    r"(?!in |with |for |those |that |on )((?:[\w-]+ ){0,3}?[\w-]+)((?: (?:in|for|at|when) .*)?\.)"
)
_AFFIRMATIONS = (
    (rf"\bdoes not (?:\w+ly )?({_VERB})e?\b", lambda m: f"{_BASE[m[1]]}s"),
    (rf"\bdid not (?:\w+ly )?({_VERB})e?\b", lambda m: f"{m[1]}ed"),
    (rf"\bdo not (?:\w+ly )?({_VERB})e?\b", lambda m: _BASE[m[1]]),
    (r"\b(is|are|was|were|should) (?:not|no)\b(?! only)", lambda m: m[1]),
    (r"\b(has|have|had|provides?|offers?|showed|found) (?:no|little)\b", lambda m: f"{m[1]} clear"),
    (r"\bineffective\b", lambda m: "effective"),
)
_DENIALS = (
    (rf"\b(is|are|was|were) (?:\w+ly )?({_QUALITY})\b", lambda m: f"{m[1]} not {m[2]}"),
    (rf"\b(?:can|may) (?:\w+ly )?({_VERB})e?\b", lambda m: f"does not {_BASE[m[1]]}"),
    (
        rf"(?<!\bthe) (?:\w+ly )?((?!result|benefit|cause)(?:{_VERB}))e?s\b",
        lambda m: f" does not {_BASE[m[1]]}",
    ),
    (rf"\bsignificantly ({_VERB})ed\b(?! in| by)", lambda m: f"did not {_BASE[m[1]]}"),
    (r"\bshould\b", lambda m: "should not"),
    (r"\b(?:as effective as|equivalent to)\b", lambda m: "less effective than"),
)


def reversals(claim: str) -> list[str]:
    """Claims that say the opposite of this one."""
    negations = len(_NEGATION.findall(claim))
    if negations > 1:
        return []
    rules = _AFFIRMATIONS if negations else _DENIALS
    found = [re.sub(pattern, edit, claim, count=1) for pattern, edit in rules]
    if not negations and (word := re.search(rf"\b({'|'.join(_OPPOSITE)})\b", claim)):
        found.append(replace_span(claim, word.span(), _OPPOSITE[word[0]])[0])
    if not negations and (sides := _COMPARISON.fullmatch(claim)):
        first, middle, second, rest = sides.groups()
        found += [f"{second[0].upper()}{second[1:]} {middle} {first[0].lower()}{first[1:]}{rest}"]
    return [each for each in found if each != claim]


def replace_span(text: str, span: Span, phrase: str) -> tuple[str, Span]:
    """The text with the phrase in place of the span, and the phrase's span in it."""
    start, end = span
    if start == 0:
        phrase = phrase[:1].upper() + phrase[1:]
    elif phrase[1:2].islower():
        phrase = phrase[0].lower() + phrase[1:]
    return text[:start] + phrase + text[end:], (start, start + len(phrase))


def term_spans(text: str, known: Container[Term]) -> list[tuple[Span, Term]]:
    """The longest known terms in a text, none overlapping another."""
    words = list(WORD.finditer(text))
    found = dict(find_terms([stem(each[0]) for each in words], known))
    spans, free = [], 0
    for start, term in found.items():
        if start >= free:
            free = start + len(term)
            spans.append(((words[start].start(), words[free - 1].end()), term))
    return spans


def reword(claim: str, rng: Random) -> str:
    """The claim with some terms replaced by a synonym, or a drug by its class."""
    for span, term in reversed(term_spans(claim, thesaurus())):
        entry = rng.choice(thesaurus()[term])
        names = entry.synonyms + (entry.classes[:1] if entry.kind == "intervention" else [])
        if (names := [each for each in names if stems(each) != term]) and rng.random() < 0.4:
            claim, _ = replace_span(claim, span, rng.choice(names))
    return claim


def differing_spans(first: str, second: str) -> tuple[Span, Span]:
    """What is left of each text without the words that both start and end with."""
    a, b = list(WORD.finditer(first)), list(WORD.finditer(second))
    most = min(len(a), len(b))
    head = next((i for i in range(most) if a[i][0].lower() != b[i][0].lower()), most)
    tail = next(
        (i for i in range(most - head) if a[-1 - i][0].lower() != b[-1 - i][0].lower()), most - head
    )

    def span(words: list[re.Match[str]]) -> Span:
        own = words[head : len(words) - tail]
        return (own[0].start(), own[-1].end()) if own else (0, 0)

    return span(a), span(b)
