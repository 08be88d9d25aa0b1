"""Records' words as arrays, for the network that picks out phrases."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import groupby, islice
from string import ascii_letters, digits
from typing import NamedTuple

import numpy as np

from evgrade.groups import Groups
from evgrade.learning.calibration import Array
from evgrade.readers.builtin.text.counts import CLASSES
from evgrade.readers.builtin.text.lexicon import PHRASES
from evgrade.readers.builtin.text.passages import Passage
from evgrade.sentences.roles import ROLES, role_of
from evgrade.sentences.sentence import LABELS
from evgrade.tokens import Tokens, known_terms, tokeniser

# A hyphen joins, except where it would hide a treatment's name: "placebo-controlled".
WORD = re.compile(r"\w+(?:[-‐'’./](?!controlled|treated)\w+)*|\S")
_find_words = tokeniser(WORD.pattern)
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
_SHAPES = str.maketrans(ascii_letters + digits, "a" * 26 + "A" * 26 + "0" * 10)
_FIGURES = re.compile("[0-9]+")
_WORD, _OPENS, _CLOSES, _SIGN = range(4)
TERMS_OF_A_WORD = 5
N_NUMERIC = len(_COLUMNS) + len(LABELS) + len(_PARTS) + 5


class PhraseInput(NamedTuple):
    """One row for each word of some records' passages, with a BOUNDARY before each passage."""

    records: Groups  # of the words
    words: Tokens
    passage: Array  # the index of each word's passage, among all
    stem: Array  # counted from 0 in each record. Words with the same first letters share it
    depth: Array  # how many brackets are open after the word
    may_start: Array  # a phrase
    may_end: Array
    numeric: Array  # (words, N_NUMERIC)


def split_words(text: str) -> list[str]:
    return _find_words(text)[:MOST_WORDS]


def word_offsets(text: str, most: int = MOST_WORDS) -> list[tuple[int, int]]:
    """Give the start and end in `text` of each word that `split_words` gives."""
    return [match.span() for match in islice(WORD.finditer(text), most)]


def phrase_input(records: Sequence[Sequence[Passage]]) -> PhraseInput:
    """Describe each word by its passage, and by where else in its record it occurs."""
    split = [[BOUNDARY, *split_words(each.text)] for passages in records for each in passages]
    words, of_passages, of_records = Tokens.of(split), Groups.of(split), Groups.of(records)
    passage = words.rows
    record, openings = of_records.owner[passage], of_passages.starts[passage]
    kind = words.values(_kind, np.uint8)
    brackets = (kind == _OPENS).cumsum() - (kind == _CLOSES).cumsum()
    depth = brackets - brackets[openings]

    keys = record << 32 | words.renamed(lambda word: word[:_STEM].lower()).ids
    _, first_mentions, stem = np.unique(keys, return_index=True, return_inverse=True)
    is_first = np.zeros(len(keys), bool)
    is_first[first_mentions] = True
    by_record = Groups(np.bincount(record))
    own_stem = stem - np.minimum.reduceat(stem, by_record.starts)[record]
    is_first[by_record.starts] = False

    traits = _passage_traits(records)
    part = traits[:, : len(_PARTS)].argmax(axis=1)[passage]
    mentions = np.bincount(stem * len(_PARTS) + part, minlength=len(first_mentions) * len(_PARTS))
    declares = traits[:, _COLUMNS["primary"]] + traits[:, _COLUMNS["measures"]]
    numeric = np.column_stack(
        [
            traits.take(passage, axis=0),
            np.log1p(mentions).astype(np.float32).reshape(-1, len(_PARTS)).take(stem, axis=0),
            (np.bincount(stem, declares[passage]) > 0)[stem],
            is_first,
            depth > 0,
            (np.log1p(np.arange(len(passage)) - openings) / 4).astype(np.float32),
            ((passage - of_records.starts[record]) / of_records.sizes[record]).astype(np.float32),
        ]
    )
    may_start = kind == _WORD
    may_end = may_start | (kind == _CLOSES)
    return PhraseInput(by_record, words, passage, own_stem, depth, may_start, may_end, numeric)


def _kind(word: str) -> int:
    if word[0].isalnum():
        return _WORD
    return _OPENS if word in "([" else _CLOSES if word in ")]" else _SIGN


def _passage_traits(records: Sequence[Sequence[Passage]]) -> Array:
    """Make a row for each passage: its part, role, cues and place, then the tagger's chances."""
    found = []
    for passages in records:
        parts = [each.part for each in passages]
        for at, passage in enumerate(passages):
            role, earlier = role_of(passage.heading), parts[:at].count(passage.part)
            names = [passage.part, *passage.cues.keys() & _CUES, *[role] * (role not in _PARTS)]
            names += ["first of part", "second of part"][earlier : earlier + 1]
            found.append(names + ["last of part"] * (passage.part not in parts[at + 1 :]))
    traits = np.zeros((len(found), len(_COLUMNS) + len(LABELS)), np.float32)
    traits[known_terms([Tokens.listed(found)], _COLUMNS)] = 1
    traits[:, len(_COLUMNS) :] = [each.chances for passages in records for each in passages]
    return traits


def word_terms(word: str) -> tuple[str, str, str, str, str]:
    """Describe a word by itself, its start, its ending, its shape and its class in the lexicon."""
    lower = word.lower() if word.isalpha() else _FIGURES.sub("0", word.lower())
    head = lower.rpartition("-")[2]
    kind = CLASSES.get(head) or _cue_of_word().get(head, "")
    shape = _shape_term(word.translate(_SHAPES))
    return lower, f"{head[:_STEM]}…", f"…{lower[-3:]}", shape, f"class {kind}"


@lru_cache(maxsize=1 << 12)
def _shape_term(shape: str) -> str:
    return "shape " + "".join(character for character, _ in groupby(shape))[:4]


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
