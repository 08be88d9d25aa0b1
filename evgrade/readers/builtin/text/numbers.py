"""The one reader of numbers in abstracts: figures however they are punctuated, and number words."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile

from msgspec import Struct
from text_to_num import text2num  # type: ignore[import-untyped]

from evgrade.readers.builtin.text.lexicon import word_set

LARGEST = 999_999_999
# An unsigned figure, once `standardise_figures` has been over the text.
FIGURE = r"[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])(?:\.[0-9]+)?|[0-9]+(?:\.[0-9]+)?"

_MARKS = (
    dict.fromkeys("·⋅∙‧．", ".")
    | dict.fromkeys("−‐‑‒–—﹣－", "-")
    | dict.fromkeys("\xa0\u2002\u2003\u2005\u2006\u2007\u2008\u2009\u200a\u202f", " ")
    | dict.fromkeys("’ʼ", "'")
)
_MARK = re.compile(f"[{''.join(_MARKS)}]")
_MAY_BE_IRREGULAR = re.compile(r"[0-9](?:[ '?.][0-9]{3}|,[0-9]|\. [0-9])")
_ALONE = r"(?<![\w.])(?<![0-9],)"
_SPLIT_DECIMAL = re.compile(rf"{_ALONE}0\. (?=[0-9])")  # "0. 60", as older records have it
_SPACED = re.compile(rf"{_ALONE}[1-9][0-9]{{0,2}}(?:[ '?][0-9]{{3}})+(?![0-9])")  # "?" was a space
_COUNTED = (
    r" (?:(?!(?:in|for|per|of|among|with|and|vs|to)\b)[a-z-]+ )?(?:patients|participants|subjects"
    r"|(?:wo)?men|children|adults|adolescents|infants|individuals|people|persons|cases|controls"
    r"|pregnancies|births|records|articles|studies)\b"
)
_COUNTS = re.compile(_COUNTED)
# Nobody counts 2.345 patients, and no decimal has two points.
_DOTTED = re.compile(
    rf"{_ALONE}[1-9][0-9]{{0,2}}(?:(?:\.[0-9]{{3}}){{2,}}(?!\.?[0-9])"
    rf"|\.[0-9]{{3}}(?={_COUNTED})|(?:(?<=\b[Nn]=[0-9])|(?<=\b[Nn] = [0-9]))\.[0-9]{{3}}(?![0-9]))"
)
# One comma, in no list ("days 1,3,7") and no chemical's name ("1,25-dihydroxy").
_WITH_COMMA = re.compile(rf"{_ALONE}([0-9]{{1,3}}),([0-9]+)(?![0-9]|[.,][0-9]|-[a-zA-Z]{{7}}|\(OH)")
_INTERVAL_OPENS = re.compile(r"(?:CI|(?i:interval))[ :=,(\[]*$")
_LIST_OPENS = re.compile(r"\b(?:[Dd]ays|[Ww]eeks|[Mm]onths|[Gg]roups|[Cc]ycles|[Ss]tages) $")
_DECIMAL_POINT = re.compile(r"[0-9]\.[0-9]")

_OPENERS = word_set(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety "
    "hundred"
)
_NUMBER_WORDS = _OPENERS | {"thousand", "million", "and", ","}
_MOST_WORDS = 16


class Number(Struct, frozen=True, gc=False):
    value: float
    start: int
    end: int  # the index of the next token


def standardise_figures(sentence: str) -> str:
    """Respell figures as in -12,345.6, whatever their marks. Every word keeps its offset."""
    text = sentence if sentence.isascii() else _MARK.sub(lambda mark: _MARKS[mark[0]], sentence)
    if not _MAY_BE_IRREGULAR.search(text):
        return text
    text = _SPLIT_DECIMAL.sub(" 0.", text)
    dotted = list(_DOTTED.finditer(text))
    has_points = bool(_DECIMAL_POINT.search(_DOTTED.sub("", text) if dotted else text))
    commas = list(_WITH_COMMA.finditer(text))
    decimals = [each for each in commas if _is_decimal_comma(each, has_points)]
    if decimals and not has_points:  # among decimal commas, 1,254 is one too, unless it counts
        decimals += [
            each for each in commas if len(each[2]) == 3 and not _COUNTS.match(text, each.end())
        ]
    characters = list(text)
    for each in (*dotted, *_SPACED.finditer(text)):
        characters[each.start() : each.end()] = re.sub("[^0-9]", ",", each[0])
    for each in decimals:
        characters[each.end(1)] = "."
    return "".join(characters)


def _is_decimal_comma(figure: re.Match[str], has_points: bool) -> bool:
    """Whether a comma is a decimal mark, and neither groups thousands nor parts two numbers."""
    start, end = figure.span()
    before, after = figure.string[max(start - 16, 0) : start], figure.string[end : end + 8]
    if _INTERVAL_OPENS.search(before) and after[:1] in ("", ")", "]", ";"):
        return False  # "(95% CI 2,12)"
    if _LIST_OPENS.search(before):
        return False
    if figure[1] == "0":
        return True
    if len(figure[2]) == 3 or re.match(r" ?% ?(?:CI|(?i:conf))", after):  # "OR 2,95% CI"
        return False
    return not has_points or after.lstrip().startswith("%")


def parse_figure(figure: str) -> float:
    """Return the value of a standardised figure, which may have a sign."""
    return float(figure.replace(",", "").replace(" ", ""))


def find_numbers(tokens: Sequence[str]) -> list[Number]:
    """Find each number among the tokens, with its value and span."""
    numbers = []
    end = 0
    for start, token in enumerate(tokens):
        # Signs and figures sort before letters, which dismisses most tokens at one comparison.
        if (token > ":" and token not in _OPENERS) or start < end:
            continue
        if token[0].isdigit():
            value, end = parse_figure(token), start + 1
            if end < len(tokens) and tokens[end] == "million":
                value, end = round(value * 1e6, 0), end + 1
        elif token in _OPENERS:
            value, end = _read_words(tokens, start)
        else:
            continue
        if value <= LARGEST:
            numbers.append(Number(value, start, end))
    return numbers


def _read_words(tokens: Sequence[str], start: int) -> tuple[float, int]:
    """Read as far as the words make one number: "two three-arm trials" stops after "two"."""
    words = list(takewhile(_NUMBER_WORDS.__contains__, tokens[start : start + _MOST_WORDS]))
    for length in range(len(words), 1, -1):
        if words[length - 1] not in ("and", ","):
            with suppress(ValueError):
                phrase = " ".join(words[:length]).replace("thousand ,", "thousand")
                return float(text2num(phrase, "en")), start + length
    return float(text2num(words[0], "en")), start + 1
