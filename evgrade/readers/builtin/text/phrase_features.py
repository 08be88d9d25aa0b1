"""A record's words as arrays, for the network that picks out phrases."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from evgrade.learning.calibration import Array
from evgrade.readers.builtin.text.counts import CLASSES
from evgrade.readers.builtin.text.lexicon import PHRASES
from evgrade.readers.builtin.text.passages import Passage
from evgrade.sentences.roles import ROLES, role_of
from evgrade.sentences.sentence import LABELS

# A hyphen joins, except where it would hide a treatment's name: "placebo-controlled".
WORD = re.compile(r"\w+(?:[-‐'’./](?!controlled|treated)\w+)*|\S")
BOUNDARY = "¶"  # stands before each passage
MOST_WORDS = 90  # of one passage
_PARTS = ("title", "aim", "methods", "results", "conclusion")
_CUES = (
    *("primary", "randomised", "own", "p_value", "safety", "placebo", "searched", "concluding"),
    *("patient", "disease", "accuracy", "better", "less", "more", "no_differs", "same"),
)
_PASSAGE_TRAITS = (*_PARTS, *ROLES, *_CUES, "first of part", "second of part", "last of part")
_COLUMNS = {trait: column for column, trait in enumerate(dict.fromkeys(_PASSAGE_TRAITS))}
_STEM = 6  # letters
_WORD, _OPENS, _CLOSES, _SIGN = range(4)
N_NUMERIC = len(_COLUMNS) + len(LABELS) + len(_PARTS) + 5


class PhraseInput(NamedTuple):
    """One row for each word of the passages, with a BOUNDARY before each passage."""

    words: list[str]
    passage: Array  # the index of each word's passage
    stem: Array  # a number that the words with the same first letters share
    depth: Array  # how many brackets are open after the word
    may_start: Array  # a phrase
    may_end: Array
    numeric: Array  # (words, N_NUMERIC)


def split_words(text: str) -> list[str]:
    return WORD.findall(text)[:MOST_WORDS]


def word_offsets(text: str) -> list[tuple[int, int]]:
    """Give the start and end in `text` of each word that `split_words` gives."""
    return [match.span() for match in islice(WORD.finditer(text), MOST_WORDS)]


def phrase_input(passages: Sequence[Passage]) -> PhraseInput:
    """Describe each word by its passage, and by where else in the record it occurs."""
    split = [[BOUNDARY, *split_words(each.text)] for each in passages]
    words = list(chain.from_iterable(split))
    sizes = list(map(len, split))
    passage = np.arange(len(passages)).repeat(sizes)
    stems, kinds = zip(*map(_stem_and_kind, words), strict=True)
    numbers = {each: number for number, each in enumerate(dict.fromkeys(stems))}
    stem, kind = np.array(list(map(numbers.__getitem__, stems))), np.frombuffer(bytes(kinds), "u1")
    brackets = (kind == _OPENS).cumsum() - (kind == _CLOSES).cumsum()
    openings = np.cumsum([0, *sizes[:-1]])[passage]
    depth = brackets - brackets[openings]

    traits = _passage_traits(passages)[passage]
    part = traits[:, : len(_PARTS)].argmax(axis=1)
    mentions = np.bincount(stem * len(_PARTS) + part, minlength=len(numbers) * len(_PARTS))
    declared = np.bincount(stem, traits[:, _COLUMNS["primary"]] + traits[:, _COLUMNS["measures"]])
    numeric = np.column_stack(
        [
            traits,
            np.log1p(mentions).reshape(-1, len(_PARTS))[stem],
            declared[stem] > 0,
            np.diff(np.maximum.accumulate(stem), prepend=0),  # its first mention
            depth > 0,
            np.log1p(np.arange(len(words)) - openings) / 4,
            passage / len(passages),
        ]
    )
    may_start = kind == _WORD
    may_end = may_start | (kind == _CLOSES)
    return PhraseInput(words, passage, stem, depth, may_start, may_end, numeric.astype(np.float32))


@lru_cache(maxsize=1 << 16)
def _stem_and_kind(word: str) -> tuple[str, int]:
    kind = _OPENS if word in "([" else _CLOSES if word in ")]" else _SIGN
    return word[:_STEM].lower(), _WORD if word[0].isalnum() else kind


def _passage_traits(passages: Sequence[Passage]) -> Array:
    traits = np.zeros((len(passages), len(_COLUMNS) + len(LABELS)), np.float32)
    parts = [each.part for each in passages]
    for at, (row, passage) in enumerate(zip(traits, passages, strict=True)):
        role, earlier = role_of(passage.heading), parts[:at].count(passage.part)
        found = [passage.part, *passage.cues.keys() & _CUES, *[role] * (role not in _PARTS)]
        found += ["first of part", "second of part"][earlier : earlier + 1]
        found += ["last of part"] * (passage.part not in parts[at + 1 :])
        row[[_COLUMNS[name] for name in found if name in _COLUMNS]] = 1
        row[len(_COLUMNS) :] = list(passage.chances.values()) or 0
    return traits


@lru_cache(maxsize=1 << 16)
def word_terms(word: str) -> tuple[str, ...]:
    """Describe a word by itself, its start, its ending, its shape and its class in the lexicon."""
    lower = re.sub("[0-9]+", "0", word.lower())
    shape = re.sub(r"(.)\1+", r"\1", re.sub("[A-Z]", "A", re.sub("[a-z]", "a", word)))
    head = lower.rpartition("-")[2]
    kind = CLASSES.get(head) or _cue_of_word().get(head, "")
    shape = re.sub("[0-9]+", "0", shape)[:4]
    return lower, f"{head[:_STEM]}…", f"…{lower[-3:]}", f"shape {shape}", f"class {kind}"


@cache
def _cue_of_word() -> dict[str, str]:
    """Map the last word of each phrase in the lexicon to its cue. A one-word phrase wins."""
    phrases = [(each.split(), cue) for cue, all_of in PHRASES.items() for each in all_of.split(",")]
    return {
        spelling: cue if len(words) == 1 else f"ends {cue}"
        for words, cue in sorted(phrases, key=lambda pair: -len(pair[0]))
        for word in words[-1].split("|")
        for spelling in (word.rstrip("+"), word.replace("+", "s"))
    }
