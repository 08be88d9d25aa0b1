"""Finding the lexicon's phrases in one pass over a sentence's tokens, minding negation."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import Any

from evgrade.readers.builtin.text.lexicon import PHRASES, word_set

NEGATORS = word_set(
    "no not non without neither nor never cannot lack lacking little unable fail fails failed "
    "unlikely"
)
# Negation carries over these alone: "patients without pain were randomized" is still a trial.
_TRANSPARENT = word_set(
    "a an any the be been of for to in with evidence significant significantly statistically "
    "statistical clinically clear clearly substantial important adequate adequately appear seem "
    "show find found result provide offer lead have demonstrate additional overall was were "
    "relevant eligible published apparent obvious convincing consistent measurable meaningful "
    "detectable discernible demonstrable major much more further proven proved shown demonstrated "
    "found confirm detect identify reveal observe produce confer indicate suggest support that "
    "necessarily always markedly substantially appreciable definite definitive conclusive real "
    "publication bias or sign signs indication"
)
_COPULAS = frozenset({"was", "were", "is", "are"})
_DENIALS = frozenset({"not", "inadequate", "impossible", "absent", "lacking"})
_NOBODY = frozenset({"no", "none", "neither"})
_NEGATION_REACH = 6
_SUBJECT_REACH = 8
_END = ""

Cues = dict[str, list[int]]


def find_cues(tokens: Sequence[str]) -> Cues:
    """Find the token positions of each cue. The longest wins; a negated one is `no_<cue>`."""
    found: Cues = {}
    resume, ended = 0, [*tokens, None]
    for start, node in enumerate(map(_trie().get, tokens)):
        if node is None or start < resume:
            continue
        end, names = start + 1, ()
        while node is not None:
            if _END in node:
                names, resume = node[_END], end
            node = node.get(ended[end])
            end += 1
        if names:
            prefix = "no_" if _is_negated(tokens, start, resume) else ""
            for name in names:
                found.setdefault(prefix + name, []).append(start)
    return found


def _is_negated(tokens: Sequence[str], start: int, end: int) -> bool:
    """Whether the words around the phrase tokens[start:end] deny it."""
    if end + 1 < len(tokens) and tokens[end] in _COPULAS and tokens[end + 1] in _DENIALS:
        return True
    # "None of the trials was blinded", "Neither drug reduced pain"
    if 0 < start <= _SUBJECT_REACH and tokens[0] in _NOBODY:
        is_verb = tokens[0] != "no" and tokens[start].endswith("ed")
        if is_verb or tokens[start - 1] in _COPULAS:
            return True
    for token in reversed(tokens[max(start - _NEGATION_REACH, 0) : start]):
        if token not in _TRANSPARENT:
            return token in NEGATORS or token == "absence"
    return False


@cache
def _trie() -> dict[str, Any]:
    """Build a tree of the lexicon's phrases, word by word."""
    root: dict[str, Any] = {}
    for name, phrases in PHRASES.items():
        for phrase in phrases.split(","):
            for words in product(*map(_spellings, phrase.split())):
                node = root
                for word in words:
                    node = node.setdefault(word, {})
                node.setdefault(_END, []).append(name)
    return root


def _spellings(pattern: str) -> list[str]:
    """Expand one word of a phrase, such as `trial+|study`, into its spellings."""
    words = pattern.split("|")
    return [word.rstrip("+") for word in words] + [f"{w[:-1]}s" for w in words if w[-1] == "+"]
