"""Finding a manuscript's reference lists, and what its citation fields add to them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from evgrade.domain.references import WrittenReference
from evgrade.inputs.manuscripts.document import Document
from evgrade.inputs.references.patterns import (
    STARTS_WITH_AUTHOR,
    looks_like_reference,
    may_be_reference,
)
from evgrade.inputs.references.typed import (
    Line,
    number_of,
    split_list,
)

HEADING = "References"
_HEADING = re.compile(
    r"[\W_]{0,8}(?:[0-9IVX]{1,4}\.?\s+)?"
    r"(?:(?:list of |selected |cited )?references?(?: list| cited| and notes)?|bibliography"
    r"|(?:literature|works) cited|literature|citations|endnotes|sources)"
    r"(?: \(continued\))?[\W_]{0,60}",
    re.IGNORECASE,
)
_KEY_LETTERS = 16  # of a title: enough to look it up by
_LONGEST_INTRODUCTION = 3  # lines between a heading and its list
_MAX_FALSE_HEADINGS = 200  # each costs a look at the lines below it


class ReferenceList(NamedTuple):
    """One list of references, and the lines that it covers."""

    references: list[WrittenReference]
    start: int  # among the document's lines
    end: int


class Bibliography(NamedTuple):
    """All of a document's reference lists, and the references of its citation fields."""

    lists: list[ReferenceList]
    field_citations: list[tuple[WrittenReference, ...]]  # as the lists have them, where they do

    def list_for(self, place: int) -> list[WrittenReference]:
        """Return the list that a table at this place cites: the next one, as in a chapter."""
        after = (one for one in self.lists if one.start >= place)
        return next(after, self.lists[-1]).references if self.lists else []


def is_heading(text: str) -> bool:
    """Whether a line is the heading of a reference list."""
    return len(text) < 120 and bool(_HEADING.fullmatch(text.strip()))


def is_title(text: str) -> bool:
    """Whether a line may be the name or the date above a list: no sentence, and no reference."""
    text = text.strip()
    return len(text) < 80 and not (re.search(r"[.,](?: |$)", text) or looks_like_reference(text))


def lists_under_headings(lines: Sequence[Line]) -> list[ReferenceList]:
    """Find the reference lists that stand under a heading such as "References"."""
    lists: list[ReferenceList] = []
    at = misses = 0
    while at < len(lines) and misses < _MAX_FALSE_HEADINGS:
        at += 1
        if not is_heading(lines[at - 1].text):
            continue
        ahead = [
            place for place in range(at, min(at + 12, len(lines))) if lines[place].text.strip()
        ]
        if not ahead or is_heading(lines[ahead[0]].text):
            continue
        firsts = (
            one for one in ahead[: _LONGEST_INTRODUCTION + 1] if number_of(lines[one])[0] == 1
        )
        start = ahead[0] if number_of(lines[ahead[0]])[0] else next(firsts, ahead[0])
        references, end = split_list(lines, start)
        if not _mostly_references(references, 0.3 if number_of(lines[start])[0] else 0.5):
            misses += 1
            continue
        if lists and references[0].number > lists[-1].references[-1].number:
            lists[-1].references.extend(references)
            lists[-1] = lists[-1]._replace(end=end)
        else:
            lists.append(ReferenceList(references, at - 1, end))
        lists += _restarted_lists(lines, end)
        at = lists[-1].end
    return lists


def _restarted_lists(lines: Sequence[Line], at: int) -> Iterator[ReferenceList]:
    """Yield the lists that follow one and start again at 1, with at most a title between."""
    while True:
        ahead = (one for one in range(at, min(at + 12, len(lines))) if lines[one].text.strip())
        start = next(
            (one for one in ahead if number_of(lines[one])[0] or not _is_subtitle(lines[one].text)),
            None,
        )
        if start is None or number_of(lines[start])[0] != 1:
            return
        references, end = split_list(lines, start)
        if not _mostly_references(references, 0.6):
            return
        yield ReferenceList(references, at, end)
        at = end


def _is_subtitle(text: str) -> bool:
    return is_title(text) and not is_heading(text)


def typed_lists(lines: Sequence[Line]) -> list[ReferenceList]:
    """Find the lists under a heading; or else the longest numbered run, or the whole text."""
    if lists := lists_under_headings(lines):
        return lists
    at = 0
    while at < len(lines):
        end = at + 1
        if number_of(lines[at])[0] is not None:
            references, end = split_list(lines, at)
            if _mostly_references(references, 0.6):
                lists.append(ReferenceList(references, at, end))
        at = max(end, at + 1)
    filled = [at for at, line in enumerate(lines) if line.text.strip()]
    opening = filled[: _LONGEST_INTRODUCTION + 1]
    titles = len(list(takewhile(is_title, (lines[at].text for at in opening))))
    if titles < len(opening) and STARTS_WITH_AUTHOR.match(lines[opening[titles]].text.strip()):
        opening = opening[titles:]
    for start in opening:
        if not lists or number_of(lines[start])[0] is None:
            references, end = split_list(lines, start)
            if _mostly_references(references, 0.6) and may_be_reference(references[0].text):
                if end - start > len(filled) / 2:
                    lists.append(ReferenceList(references, start, end))
                break
    runs: list[list[ReferenceList]] = []
    for one in lists:
        if not runs or not runs[-1][0].start < one.start < runs[-1][-1].end:
            runs.append([one, *_restarted_lists(lines, one.end)])
    return max(runs, key=lambda run: sum(len(one.references) for one in run), default=[])


def _mostly_references(references: Sequence[WrittenReference], share: float) -> bool:
    """Whether at least this share of the texts look like references."""
    likely = sum(looks_like_reference(one.text) for one in references)
    return likely > 0 and likely >= share * len(references)


def bibliography_of(document: Document) -> Bibliography:
    """Find a document's reference lists, and add what its citation fields know."""
    last = len(document.lines)
    lists = (
        [ReferenceList(document.notes, last, last)]
        if document.notes
        else typed_lists(document.lines)
    )
    held = list(dict.fromkeys(one for some in document.field_citations for one in some))
    if not lists:  # the list is not formatted yet, so the fields are all that there is
        distinct = {_identity(one): one for one in reversed(held)}
        numbers = {key: at for at, key in enumerate(dict.fromkeys(map(_identity, held)), 1)}
        listed = {key: replace(distinct[key], number=number) for key, number in numbers.items()}
        field_citations = [
            tuple(listed[_identity(one)] for one in some) for some in document.field_citations
        ]
        return Bibliography(
            [ReferenceList(list(listed.values()), last, last)] if held else [], field_citations
        )
    found: dict[WrittenReference, WrittenReference] = {}
    for one in lists:
        found |= _add_fields(one.references, held)
    return Bibliography(
        lists, [tuple(found.get(one, one) for one in some) for some in document.field_citations]
    )


def _add_fields(
    references: list[WrittenReference], held: Sequence[WrittenReference]
) -> dict[WrittenReference, WrittenReference]:
    """Give each reference what the field with its title holds. Returns the fields' references."""
    by_start: dict[str, list[tuple[str, WrittenReference]]] = {}
    for one in held:
        title = _letters(one.title or "")
        by_start.setdefault(title[:_KEY_LETTERS], []).append((title, one))
    lengths = sorted({len(start) for start in by_start if start})
    places: dict[WrittenReference, list[int]] = {}
    for at, reference in enumerate(references if lengths else ()):
        text = _letters(reference.text)
        starts = {text[place : place + length] for length in lengths for place in range(len(text))}
        fitting = [
            (_agreement(one, reference), len(title), one)
            for start in sorted(starts & by_start.keys())
            for title, one in by_start[start][:200]
            if title in text and not _contradicts(one, reference)
        ]
        best = max((fit[:2] for fit in fitting), default=None)
        chosen = [fit[2] for fit in fitting if fit[:2] == best]
        if (
            len({one.pmid for one in chosen if one.pmid}) > 1
            or len({one.doi for one in chosen if one.doi}) > 1
        ):
            continue
        for one in chosen:  # a library may hold one article twice
            places.setdefault(one, []).append(at)
            known = references[at]
            references[at] = replace(
                one,
                number=known.number,
                text=known.text,
                pmid=known.pmid or one.pmid,
                doi=known.doi or one.doi,
                pmcid=known.pmcid or one.pmcid,
            )
    return {one: references[some[0]] for one, some in places.items()}


def _agreement(held: WrittenReference, typed: WrittenReference) -> int:
    """Count which of a field's year, volume and page a typed reference has too."""
    numbers = set(re.findall(r"\w+", typed.text))
    return sum(str(part) in numbers for part in (held.year, held.volume, held.page) if part)


def _contradicts(held: WrittenReference, typed: WrittenReference) -> bool:
    """Whether a field and a typed reference differ in year, PMID or first author."""
    years = re.findall(r"\b(?:19|20)[0-9]{2}(?![0-9])", typed.text)
    family = _letters(held.authors[0].rsplit(" ", 1)[0]) if held.authors else ""
    return (
        bool(held.year and years and str(held.year) not in years)
        or bool(held.pmid and typed.pmid and held.pmid != typed.pmid)
        or family[-5:] not in _letters(typed.text)
    )


def _identity(reference: WrittenReference) -> object:
    return _letters(reference.text)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())
