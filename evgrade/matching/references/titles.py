"""Finding a record's title in a reference."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from evgrade.matching.references.text import letters, to_ascii, without_additions, words
from evgrade.pubmed.publication import Publication

_CLOSE_SIMILARITY = 85
_SHORTEST_CLOSE = 20  # letters; fewer are too easily found by chance
_LONGEST = 600
_FILLERS = frozenset({"a", "an", "the", "of", "and", "in", "for", "s", "vs", "versus"})
_BREAK = re.compile(r"[.:?;(]\s|\s?--|\s[-(]")
_LETTER = re.compile(r"[A-Za-z0-9]")
_OPENS = re.compile(r"""(?:^|[.,:;?!)\]"'\[]|\b[A-Z]{1,3}|[0-9]{4}[a-z]?|\bal)\s*(?:The |An? )?$""")
_CLOSES = re.compile(r"""\s*(?:$|[.,?!"'\[\](;]|//)|(?<=[a-z])(?=[A-Z])""")


class TitleMatch(IntEnum):
    """How closely a reference has a record's title."""

    CLOSE = 1  # some words differ, or the reference's title has more
    SHORTENED = 2
    SAME = 3  # but for spelling


class FoundTitle(NamedTuple):
    closeness: TitleMatch
    start: int
    end: int
    left_out: str = ""


def find_title(text: str, record: Publication) -> FoundTitle | None:
    """Find where an ASCII reference best has the record's title, in English or in the original."""
    positions = [letter.start() for letter in _LETTER.finditer(text)]
    run_together = letters(text)
    found = (
        each
        for title in (record.title, record.details.vernacular_title)
        for each in _title_occurrences(
            to_ascii(without_additions(title))[:_LONGEST], text, run_together, positions
        )
    )
    return max(found, key=lambda each: (each.closeness, each.end - each.start), default=None)


def _title_occurrences(
    title: str, text: str, run_together: str, positions: list[int]
) -> Iterator[FoundTitle]:
    """Yield where a text has a title: exactly, nearly, without its subtitle, or cut off."""
    wanted = letters(title)
    if not wanted or not run_together:
        return

    def span(start: int, end: int) -> tuple[int, int]:
        return positions[start], positions[end - 1] + 1

    def stands_alone(start: int, end: int) -> bool:
        closing = end + text.startswith(")", end)
        return bool(_OPENS.search(text, max(start - 12, 0), start) and _CLOSES.match(text, closing))

    for exact in re.finditer(wanted, run_together):
        start, end = span(*exact.span())
        if stands_alone(start, end):
            yield FoundTitle(TitleMatch.SAME, start, end)
            return
    # The whole title first, then its main part without each subtitle in turn.
    for cut in [len(title), *(each.start() for each in _BREAK.finditer(title))][:6]:
        part = letters(title[:cut])
        if len(part) < _SHORTEST_CLOSE and not (part and part in run_together):
            continue
        near = fuzz.partial_ratio_alignment(part, run_together, score_cutoff=_CLOSE_SIMILARITY)
        if near and near.src_end - near.src_start == len(part):
            start, end = _snap_to_words(text, *span(near.dest_start, near.dest_end), title[:cut])
            closeness = TitleMatch.CLOSE
            if stands_alone(start, end) and _same_words(title[:cut], text[start:end]):
                closeness = TitleMatch.SAME if part == wanted else TitleMatch.SHORTENED
            yield FoundTitle(closeness, start, end, title[cut:])
    # Cut off anywhere, as with "...".
    if (first := run_together.find(wanted[:_SHORTEST_CLOSE])) >= 0:
        pairs = zip(wanted, run_together[first:], strict=False)
        shared = next((n for n, (a, b) in enumerate(pairs) if a != b), 0)
        shared = shared or min(len(wanted), len(run_together) - first)
        start, end = span(first, first + shared)
        # The journal's first letters may by chance continue the title.
        if (stop := text.rfind(".", max(start, end - 6), end)) > 0:
            end = stop
        closeness = TitleMatch.SHORTENED if stands_alone(start, end) else TitleMatch.CLOSE
        kept = len(letters(text[start:end]))
        cut = [letter.start() for letter in _LETTER.finditer(title + "x")][kept]
        yield FoundTitle(closeness, start, end, title[cut:])


def _snap_to_words(text: str, start: int, end: int, title: str) -> tuple[int, int]:
    """Move the ends of a fuzzy alignment to the title's first and last words."""
    first, *_, last = re.findall(r"[a-z0-9]+", title.lower()) * 2
    lower = text.lower()
    opening = re.compile(rf"\b{first}\b").search(lower, max(start - 8, 0), start + 12 + len(first))
    closing = re.compile(rf"\b{last}\b").search(lower, max(end - 12 - len(last), start), end + 10)
    if opening:
        start = opening.start()
    elif skipped := re.compile(r"[a-z0-9]{0,4}[.)]\s*").match(lower, start):
        start = skipped.end()
    return start, max(closing.end() if closing else end, start)


def _same_words(title: str, written: str) -> bool:
    """Whether two titles differ only in spelling: "oedema" is "edema", but "men" not "women"."""
    ours, theirs = ([w for w in words(each) if w not in _FILLERS] for each in (title, written))
    if "".join(ours) == "".join(theirs) or letters(title) == letters(written):
        return True
    return len(ours) == len(theirs) and all(
        a == b or (min(len(a), len(b)) > 4 and (a + b).isalpha() and Levenshtein.distance(a, b) < 2)
        for a, b in zip(ours, theirs, strict=True)
    )
