"""Joining lines that were wrapped, and mending the words that were broken between them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from evgrade.inputs.manuscripts.document import SUPERSCRIPT, strip_markup

_BROKEN = re.compile(r"(?:^|[\s(\[‘“/])(?:[^\W\d_]+-)*([^\W\d_]{2,30})-$")
_REST = re.compile(r"[a-zà-ÿ]+")
_KEEPS_HYPHEN = re.compile(
    r"first|second|third|long|short|high|low|well|self|double|single|good|meta|follow"
    r"|evidence|patient|disease|placebo|case|cross|weight|year|day|week|month"
)
_SENTENCE_END = re.compile(
    r"[.?!][)\]”]?(?:[ ,]?[a-k*†‡]\b){0,3}"
    r"[ ,]?[\[(]?[0-9,– -]*[\])]?(?:[ ,]?[c-k])?\s*$"
)
_ABBREVIATION = re.compile(r"(?:\b(?:[a-z]\.[a-z]|vs|al)\.|(?<![0-9.])[0-9]{1,2}\.[0-9]{1,2})$")
_RUNS_ON = re.compile(
    r"(?:[,;:(/–-]|\b(?:a|an|and|or|of|the|with|in|on|from|for|to|by|one|two|three|than|as|at))$",
)
_SHORTEST_WRAPPED = 30  # characters in a line that was too long for its cell


class Vocabulary:
    """A document's own words, which show how it spells one that a line's end has broken."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines

    @cached_property
    def counts(self) -> Counter[str]:
        """How often each word occurs, in its own case, and each pair that a hyphen joins."""
        text = "\n".join(self._lines)
        pairs = re.findall(r"\b(?=([^\W\d_]{2,30}-[^\W\d_]{2,30})\b)", text.lower())
        return Counter(re.findall(r"\w+", text) + pairs)

    def join(self, lines: Iterable[str]) -> str:
        """Join a cell's or a paragraph's lines into one."""
        parts: list[str] = []
        for line in filter(None, map(str.strip, lines)):
            before = parts[-1] if parts else ""
            if self.is_broken(before, line):
                parts[-1] = before[:-1]
            elif before and not (
                (re.search(r"\S[–\xad/-]$", before[-2:]) and not _is_suspended(before, line))
                or (re.search(r"[0-9],$", before[-2:]) and line[0].isdigit())
            ):
                parts.append(" ")
            parts.append(line)
        return "".join(parts).replace("\xad", "")

    def is_broken(self, line: str, following: str) -> bool:
        """Whether a line ends with a hyphen that is no part of its word."""
        if not line.endswith("-") or _is_suspended(line, following):
            return False
        start, rest = _BROKEN.search(line[-80:]), _REST.match(following)
        if not start or not rest or start[1].isupper():
            return False
        first, second = start[1].lower(), rest[0]
        whole = self.counts[first + second] + self.counts[(first + second).capitalize()]
        if whole or self.counts[f"{first}-{second}"]:
            return whole > self.counts[f"{first}-{second}"]
        if _KEEPS_HYPHEN.fullmatch(first) and is_word(second):
            return False
        return is_word(first + second) or not (
            len(first) > 2 and is_word(first) and is_word(second)
        )


def is_word(text: str) -> bool:
    """Whether an English dictionary has it."""
    import simplemma  # slow to import

    return simplemma.is_known(text, lang="en")


def _is_suspended(line: str, following: str) -> bool:
    """Whether the hyphen is as in "low- or high-risk"."""
    return line.endswith("-") and following.startswith(("or ", "and ", "to "))


def ends_sentence(text: str) -> bool:
    """Whether a text ends with a full stop, perhaps before citations or a footnote's letter."""
    text = strip_markup(SUPERSCRIPT.sub("", text))[-300:]
    return bool(_SENTENCE_END.search(text)) and not _ABBREVIATION.search(text)


def runs_on(line: str, following: str) -> bool:
    """Whether a line's sentence plainly goes on in the next."""
    return bool(_RUNS_ON.search(line[-20:]) or re.match(r"[a-z]{2}|[a-z] |[(<>≤≥]", following))


def heads(line: str, following: str) -> bool:
    """Whether a line seems, by its words alone, to be a heading above the next one."""
    if ends_sentence(line) or runs_on(line, following) or line.count("(") > line.count(")"):
        return False
    if re.match("[a-z]+ ", line):
        return False
    first = following.split(maxsplit=1)[0].strip(",")
    if first[0].isdigit() and not re.match(r"[0-9]+-[a-z]", first):
        return False
    is_ordinary = re.match("A$|[A-Z][a-z]+(?![A-Z0-9])", first) and not (
        line.split()[-1].istitle() and len(line.split()) > 3  # "... New York" above "Heart ..."
    )
    return bool(is_ordinary or len(line) < _SHORTEST_WRAPPED or line.startswith("Recommendation"))
