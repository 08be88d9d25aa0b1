"""Numbers among a sentence's tokens, in digits or in words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), start=2)
}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 1_000_000}
_JOINS = frozenset({("thousand", ","), *((scale, "and") for scale in _SCALES)})
_OPENERS = frozenset({*_WORDS, "hundred"})
_SEPARATORS = re.compile(r"[,\s?]")
LARGEST = 999_999_999


class Number(NamedTuple):
    value: float
    start: int
    end: int  # the index of the next token


def find_numbers(tokens: Sequence[str]) -> list[Number]:
    """Find each number among the tokens, with its value and span."""
    numbers = []
    end = 0
    for start, token in enumerate(tokens):
        # Signs and figures sort before letters, which dismisses most tokens at one comparison.
        if (token > ":" and token not in _OPENERS) or start < end:
            continue
        if token[0].isdigit():
            value, end = float(_SEPARATORS.sub("", token)), start + 1
            if end < len(tokens) and tokens[end] == "million":
                value, end = round(value * _SCALES["million"], 0), end + 1
        elif token in _OPENERS:
            value, end = _read_words(tokens, start)
        else:
            continue
        if value <= LARGEST:
            numbers.append(Number(value, start, end))
    return numbers


def _read_words(tokens: Sequence[str], start: int) -> tuple[float, int]:
    """Read as far as the words make one number: "two three-arm trials" stops after "two"."""
    total = group = 0
    room = 100  # the next word must be worth less than this
    end = start
    for index in range(start, len(tokens)):
        word = tokens[index]
        if word in _WORDS and _WORDS[word] < room:
            group += _WORDS[word]
            room = 10 if _WORDS[word] >= 20 else 0
        elif word == "hundred" and group < 100:
            group, room = (group or 1) * 100, 100
        elif word in ("thousand", "million") and group:
            total, group, room = total + group * _SCALES[word], 0, 100
        elif (tokens[index - 1], word) in _JOINS:
            continue
        else:
            break
        end = index + 1
    return float(total + group), end
