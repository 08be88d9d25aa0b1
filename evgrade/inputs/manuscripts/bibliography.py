"""Finding a manuscript's reference lists, and what its citation fields add to them."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from operator import itemgetter
from typing import NamedTuple

from evgrade.domain.references import WrittenReference
from evgrade.inputs.manuscripts.document import Document
from evgrade.inputs.references.patterns import (
    AUTHORS_THEN_TITLE,
    ONLY_IDENTIFIER,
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
_SECTION = re.compile(r"([1-9][0-9]?(?:\.[0-9]{1,2}){0,5})\.?\s+([A-Z][^.;]{2,150})")
_KEY_LETTERS = 16  # of a title: enough to look it up by
_LONGEST_INTRODUCTION = 3  # lines between a heading and its list
_MAX_FALSE_HEADINGS = 200  # each costs a look at the lines below it


class ReferenceList(NamedTuple):
    """One list of references, and the lines that it covers."""

    references: list[WrittenReference]
    start: int  # among the document's lines
    end: int
    pages: dict[int, int]  # where each reference starts, by its number


class Bibliography(NamedTuple):
    """All of a document's reference lists, and the references of its citation fields."""

    lists: list[ReferenceList]
    field_citations: list[tuple[WrittenReference, ...]]  # as the lists have them, where they do
    # Where lists at the end are headed by sections' numbers: each section's place, and its list.
    sections: Sequence[tuple[int, ReferenceList | None]] = ()

    def list_for(self, place: int) -> ReferenceList | None:
        """Return the list that a table at this place cites: its section's, or else the next."""
        if self.sections:
            at = bisect_left(self.sections, place, key=itemgetter(0))
            return self.sections[at - 1][1] if at else None
        return next((one for one in self.lists if one.start >= place), [None, *self.lists][-1])


def is_heading(text: str) -> bool:
    """Whether a line is the heading of a reference list."""
    return len(text) < 120 and bool(_HEADING.fullmatch(text.strip()))


def is_title(text: str) -> bool:
    """Whether a line may be the name or the date above a list: no sentence, and no reference."""
    text = text.strip()
    return len(text) < 80 and not (re.search(r"[.,](?: |$)", text) or looks_like_reference(text))


def lists_under_headings(lines: Sequence[Line]) -> list[ReferenceList]:
    """Find the reference lists that stand under a heading such as "References"."""
    return _headed_lists(lines, _is_numbered_reference) or _headed_lists(lines, _may_be_undated)


def _is_numbered_reference(text: str) -> bool:
    return looks_like_reference(text) or bool(ONLY_IDENTIFIER.fullmatch(text))


def _may_be_undated(text: str) -> bool:
    """Whether a text could be a reference without a year. Prose passes, so this is tried last."""
    return _is_numbered_reference(text) or bool(AUTHORS_THEN_TITLE.search(text[:300]))


def _headed_lists(lines: Sequence[Line], test: Callable[[str], bool]) -> list[ReferenceList]:
    """Find the lists under headings, judging a numbered one's references by `test`."""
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
        references, end, pages = split_list(lines, start)
        share, likely = (0.3, test) if number_of(lines[start])[0] else (0.5, looks_like_reference)
        if not _mostly_references(references, share, likely):
            misses += 1
            continue
        if lists and references[0].number > lists[-1].references[-1].number:
            lists[-1].references.extend(references)
            lists[-1].pages.update(pages)
            lists[-1] = lists[-1]._replace(end=end)
        else:
            lists.append(ReferenceList(references, at - 1, end, pages))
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
        references, end, pages = split_list(lines, start)
        if not _mostly_references(references, 0.6, _is_numbered_reference):
            return
        yield ReferenceList(references, at, end, pages)
        at = end


def _is_subtitle(text: str) -> bool:
    return is_title(text) and not is_heading(text)


def typed_lists(lines: Sequence[Line]) -> list[ReferenceList]:
    """Find the lists under a heading; or else the longest numbered run, or the whole text."""
    return (
        _headed_lists(lines, _is_numbered_reference)
        or _unheaded_lists(lines)
        or _headed_lists(lines, _may_be_undated)
        or _undated_list(lines)
    )


def _undated_list(lines: Sequence[Line]) -> list[ReferenceList]:
    """Read the whole text as a numbered list in which years are missing, if it names an author."""
    if next((number_of(line)[0] for line in lines if line.text.strip()), None) != 1:
        return []
    references, end, pages = split_list(lines)
    texts = [one.text for one in references]
    is_list = any(map(STARTS_WITH_AUTHOR.match, texts)) and all(map(_may_be_undated, texts))
    return [ReferenceList(references, 0, end, pages)] if is_list else []


def _unheaded_lists(lines: Sequence[Line]) -> list[ReferenceList]:
    lists: list[ReferenceList] = []
    at = 0
    while at < len(lines):
        end = at + 1
        if number_of(lines[at])[0] is not None:
            references, end, pages = split_list(lines, at)
            if _mostly_references(references, 0.6):
                lists.append(ReferenceList(references, at, end, pages))
        at = max(end, at + 1)
    filled = [at for at, line in enumerate(lines) if line.text.strip()]
    opening = filled[: _LONGEST_INTRODUCTION + 1]
    titles = len(list(takewhile(is_title, (lines[at].text for at in opening))))
    if titles < len(opening) and STARTS_WITH_AUTHOR.match(lines[opening[titles]].text.strip()):
        opening = opening[titles:]
    for start in opening:
        if not lists or number_of(lines[start])[0] is None:
            references, end, pages = split_list(lines, start)
            if _mostly_references(references, 0.6) and may_be_reference(references[0].text):
                if end - start > len(filled) / 2:
                    lists.append(ReferenceList(references, start, end, pages))
                break
    runs: list[list[ReferenceList]] = []
    for one in lists:
        if not runs or not runs[-1][0].start < one.start < runs[-1][-1].end:
            runs.append([one, *_restarted_lists(lines, one.end)])
    return max(runs, key=lambda run: sum(len(one.references) for one in run), default=[])


def _mostly_references(
    references: Sequence[WrittenReference],
    share: float,
    test: Callable[[str], bool] = looks_like_reference,
) -> bool:
    """Whether at least this share of the texts look like references."""
    likely = sum(test(one.text) for one in references)
    return likely > 0 and likely >= share * len(references)


def bibliography_of(document: Document) -> Bibliography:
    """Find a document's reference lists, and add what its citation fields know."""
    last = len(document.lines)
    lines, headed = _without_section_headings(document.lines)
    lists = (
        [ReferenceList(document.notes, last, last, {})] if document.notes else typed_lists(lines)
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
            [ReferenceList(list(listed.values()), last, last, {})] if held else [], field_citations
        )
    found: dict[WrittenReference, WrittenReference] = {}
    for one in lists:
        found |= _add_fields(one.references, held)
    cited = [tuple(found.get(one, one) for one in some) for some in document.field_citations]
    return Bibliography(lists, cited, _sections(lines, lists, headed))


def _without_section_headings(lines: list[Line]) -> tuple[list[Line], dict[int, str]]:
    """Blank the numbered headings above lists that start at 1, as in ACC/AHA's guidelines.

    Also returns the number of each such section, by the index of its first reference.
    """
    bare, headed = list(lines), {}
    for at, line in enumerate(lines):
        number, text = number_of(line) if line.text.lstrip()[:1] == "1" or line.number else (0, "")
        if number != 1 or _SECTION.fullmatch(line.text.strip()) or not text[:1].isupper():
            continue
        above = [one for one in range(at - 1, max(at - 7, -1), -1) if lines[one].text.strip()]
        above = list(takewhile(lambda one: _is_heading_line(lines[one].text), above))
        numbered = [(one, found) for one in above if (found := _section_number(lines[one]))]
        whole = " ".join([text, *(one.text for one in lines[at + 1 : at + 6])])
        if numbered and looks_like_reference(whole):
            headed[at] = numbered[0][1]
            bare[numbered[-1][0] : at] = [Line("")] * (at - numbered[-1][0])
    return (bare, headed) if len(headed) > 1 else (lines, {})


def _is_heading_line(text: str) -> bool:
    """Whether a line is a section's heading, or the wrapped rest of one."""
    return not is_heading(text) and bool(_SECTION.fullmatch(text.strip()) or is_title(text))


def _section_number(line: Line) -> str:
    """Return the number of a heading such as "4.2. Diuretics", or ""."""
    found = _SECTION.fullmatch(line.text.strip())
    return found[1] if found and not STARTS_WITH_AUTHOR.match(found[2]) else ""


def _sections(
    lines: Sequence[Line], lists: Sequence[ReferenceList], headed: dict[int, str]
) -> list[tuple[int, ReferenceList | None]]:
    """Pair each numbered section of the text with the list under its number, or its parent's."""
    by_number = {
        headed[at]: one for one in lists for at in range(one.start, one.end) if at in headed
    }
    sections = []
    for at, line in enumerate(lines[: lists[0].start] if len(by_number) > 1 else ()):
        if (number := _section_number(line)) and ("." in number or number in by_number):
            while number and number not in by_number:
                number = number.rpartition(".")[0]
            sections.append((at, by_number.get(number)))
    return sections


def _add_fields(
    references: list[WrittenReference], held: Sequence[WrittenReference]
) -> dict[WrittenReference, WrittenReference]:
    """Give each reference what the field with its title holds. Returns the fields' references."""
    by_start: dict[str, list[tuple[str, WrittenReference]]] = {}
    for one in held:
        title = bare_letters(one.title or "")
        by_start.setdefault(title[:_KEY_LETTERS], []).append((title, one))
    lengths = sorted({len(start) for start in by_start if start})
    places: dict[WrittenReference, list[int]] = {}
    for at, reference in enumerate(references if lengths else ()):
        text = bare_letters(reference.text)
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
    family = bare_letters(held.authors[0].rsplit(" ", 1)[0]) if held.authors else ""
    return (
        bool(held.year and years and str(held.year) not in years)
        or bool(held.pmid and typed.pmid and held.pmid != typed.pmid)
        or family[-5:] not in bare_letters(typed.text)
    )


def _identity(reference: WrittenReference) -> object:
    return bare_letters(reference.text)


def bare_letters(text: str) -> str:
    """Reduce a text to its letters and digits, in lower case."""
    return re.sub(r"[\W_]", "", text.casefold())
