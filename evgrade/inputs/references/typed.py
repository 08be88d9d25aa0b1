"""Splitting a typed list into its references, whether or not its lines were wrapped."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from evgrade.domain.references import WrittenReference
from evgrade.inputs.references.identifiers import written_reference
from evgrade.inputs.references.patterns import (
    AUTHORS_THEN_TITLE,
    IDENTIFIER,
    ONLY_IDENTIFIER,
    STARTS_WITH_AUTHOR,
    VOLUME_PAGES,
    YEAR,
    looks_like_reference,
    may_be_reference,
)
from evgrade.inputs.text import shorten_middle

_NUMBER = re.compile(
    r"\[([0-9]{1,5})\]\.?\s*|\(?([0-9]{1,5})\s?[.):](?![0-9:;,])\s*"
    r"|([0-9]{1,3})(?:\t\s*|\s+(?=[^\W\d_])|(?=[^\W\d_a-z](?:[^\W\d_A-Z]|['’.])|(?:van|von|de) ))"
)
_AFTER_THE_LIST = re.compile(
    r"\W{0,4}(?:(?:supplement\w* )?(?:e?tables?|fig(?:ure)?s?\.?|box|appendi\w+)\s*"
    r"(?:[0-9]|[A-Z]\b|legends?|$)"
    r"|(?:acknowledg\w+|legends?|funding|(?:author )?disclosures?|conflicts? of interests?"
    r"|references?|bibliography"
    r"|author (?:information|contributions)|the authors?|supplement\w+(?: \w+)?)\W*$)",
    re.IGNORECASE,
)
_PAGES = re.compile(r"\bpp?\. ?[A-Za-z]?[0-9]")
_ENDS_WITH_A_WORD = re.compile(r"(?<!\bvol)(?<!\b(?:ed|no|pt|ch))(?<!\bchap)\.$", re.IGNORECASE)
_ONLY_AUTHORS = re.compile(r"[^0-9]*[A-Z.l] \((?:19|20)[0-9]{2}[a-z]?\)\.?")
_LIGATURES = str.maketrans({"ﬁ": "fi", "ﬂ": "fl", "ﬀ": "ff", "ﬃ": "ffi", "ﬄ": "ffl", "\xad": None})
_LARGEST_GAP = 20  # in the numbers, where references were deleted
_MAX_LINES = 60  # of one reference
_LONGEST = 5_000


class Line(NamedTuple):
    """A line of text or a paragraph, with what its formatting says."""

    text: str
    number: int | None = None  # given by a word processor, and not in the text
    links: str = ""  # hidden behind the text
    page: int | None = None


@dataclass
class _PartialReference:
    """The lines gathered so far for one reference."""

    number: int | None
    lines: list[Line] = field(default_factory=list)
    _joined: str = ""
    _lines_joined: int = 0  # the text is asked for again after each line that is added

    @property
    def text(self) -> str:
        """The lines joined, with broken words and links mended."""
        for line in self.lines[self._lines_joined :]:
            self._joined += _line_separator(self._joined, line.text) + line.text
        self._lines_joined = len(self.lines)

        return shorten_middle(" ".join(self._joined.translate(_LIGATURES).split()), _LONGEST)


class TypedList(NamedTuple):
    """The references of a typed list, and where it ends."""

    references: list[WrittenReference]
    end: int  # the place of the first line after it
    pages: dict[int, int]  # where each starts, by its number, if the lines have pages


def number_of(line: Line) -> tuple[int | None, str]:
    """Split a line into its number in a list, if any, and its text."""
    text = line.text.strip().lstrip("•·▪*-– \t")
    if line.number is not None:
        return line.number, text
    found = _NUMBER.match(text)
    return (int(found[found.lastindex or 1]), text[found.end() :]) if found else (None, text)


def split_list(lines: Sequence[Line], start: int = 0) -> TypedList:
    """Split the list that starts at this line into references, as far as it goes."""
    while start < len(lines) and not lines[start].text.strip():
        start += 1
    numbered = start < len(lines) and number_of(lines[start])[0] is not None
    drafts, end = (_numbered if numbered else _unnumbered)(lines, start)
    references = [
        written_reference(
            place if draft.number is None else draft.number,
            text,
            " ".join(line.links for line in draft.lines),
        )
        for place, draft in enumerate(drafts, 1)
        if (text := draft.text)
    ]
    pages = {one.number: page for one in drafts if one.number and (page := one.lines[0].page)}
    return TypedList(references, end, pages)


def _numbered(lines: Sequence[Line], start: int) -> tuple[list[_PartialReference], int]:
    """Gather a numbered list's references, and the index of the line after it."""
    drafts: list[_PartialReference] = []
    waiting: list[tuple[int, Line]] = []  # unnumbered lines, until it is clear whose they are
    end, is_lazy = start, False  # Markdown counts for itself if every number is 1
    for at in range(start, len(lines)):
        line = lines[at]
        number, text = number_of(line)
        is_another_one = number == 1 and drafts and line.text.startswith("1. ")
        if is_another_one and (may_be_reference(text) or ONLY_IDENTIFIER.fullmatch(text)):
            is_next = not any(one.text for _, one in waiting)
            is_lazy = is_lazy or (is_next and len(drafts) == 1 == drafts[0].number)
            number = len(drafts) + 1 if is_lazy else number
        before = waiting[-1][1].text if waiting else drafts[-1].lines[-1].text if drafts else ""
        if number is not None and (
            not drafts or _starts_next(drafts[-1], before, number, text, line)
        ):
            if drafts:
                _attach_lines(drafts[-1], waiting, is_last=False)
            drafts += _split_run_together(_PartialReference(number, [line._replace(text=text)]))
            waiting, end = [], at + 1
        elif number == 1 and (STARTS_WITH_AUTHOR.match(text) or _starts_without_author(text)):
            break  # another list
        elif len(waiting) > _MAX_LINES or (
            _AFTER_THE_LIST.match(line.text) and _ends_cleanly(before or ".")
        ):
            break
        elif line.text.strip() or (waiting and waiting[-1][1].text) or not waiting:
            waiting.append((at, line._replace(text=line.text.strip())))
    return drafts, _attach_lines(drafts[-1], waiting, is_last=True) or end


def _starts_next(draft: _PartialReference, before: str, number: int, text: str, line: Line) -> bool:
    """Whether a number starts the next reference, and is not a page at the start of a line."""
    step = number - (draft.number or 0)
    if line.number is not None:
        return step > 0 or looks_like_reference(text)
    if step == 1 and (
        not before.endswith(("-", "–", ":"))
        or (re.match(r"[A-Z][a-z ]", text) and not _is_trailer(text))
    ):
        return not re.match(r"doi|Epub|PMID|https?:", text, re.IGNORECASE) or _ends_cleanly(
            before or "."
        )
    return (
        -_LARGEST_GAP <= step <= _LARGEST_GAP * 50
        and number > 1
        and not _is_trailer(text)
        and bool(STARTS_WITH_AUTHOR.match(text))
    )


def _attach_lines(
    draft: _PartialReference, waiting: list[tuple[int, Line]], *, is_last: bool
) -> int | None:
    """Give a reference the lines that continue it, but not a running head or the next section."""
    end, apart = None, False
    for place, (at, line) in enumerate(waiting):
        if not line.text:
            apart = True
            continue
        if (apart or is_last) and _may_be_whole(text := draft.text):
            rest = takewhile(bool, (one.text for _, one in waiting[place : place + 6]))
            is_rest = _is_trailer(line.text) or (
                not apart and _continues_reference(" ".join(rest), text)
            )
            if not is_rest:
                if is_last:
                    break
                continue
        draft.lines.append(line)
        end, apart = at + 1, False
    return end


def _may_be_whole(text: str) -> bool:
    return bool(YEAR.search(text) or ONLY_IDENTIFIER.fullmatch(text)) and _ends_cleanly(text)


def _starts_without_author(text: str) -> bool:
    """Whether it starts as a reference does that names no person: a group's, or a short one."""
    return text[:1].isupper() and not _is_trailer(text) and looks_like_reference(text[:500])


def _is_trailer(text: str) -> bool:
    """Whether a line starts with what may follow a whole reference."""
    start = r"doi|Epub|PMID|PMCID|https?:|www\.|10\.[0-9]{4}|Available|Accessed|Erratum"
    return bool(re.match(start, text, re.IGNORECASE))


def _continues_reference(rest: str, before: str) -> bool:
    """Whether the following lines complete a reference that already looks whole."""
    if re.match(r"[a-z0-9]", rest):
        return True
    return not VOLUME_PAGES.search(before) and _has_pages_or_id(rest)


def _split_run_together(draft: _PartialReference) -> Iterator[_PartialReference]:
    """Split a line that holds several numbered references, as text from a PDF may."""
    line, number, start = draft.lines[0], draft.number or 0, 0
    for found in re.finditer(r"(?<=[.0-9])\s(?:\[([0-9]{1,4})\]|([0-9]{1,4})\.)\s?", line.text):
        if int(found[1] or found[2]) != number + 1:
            continue
        before = line.text[max(start, found.start() - _LONGEST) : found.start()]
        after = line.text[found.end() : found.end() + 500]
        if _are_two_references(before, after):
            yield _PartialReference(
                number, [Line(line.text[start : found.start()], page=line.page)]
            )
            number, start = number + 1, found.end()
    yield _PartialReference(number, [Line(line.text[start:], page=line.page)]) if start else draft


def _are_two_references(before: str, after: str) -> bool:
    """Whether the texts on either side of a list's next number are references of their own."""
    if ONLY_IDENTIFIER.fullmatch(before):
        return True
    is_dated = YEAR.search(before)
    if STARTS_WITH_AUTHOR.match(after):
        has_titles = all(map(AUTHORS_THEN_TITLE.search, (before, after)))
        return bool(is_dated or (has_titles and _ENDS_WITH_A_WORD.search(before[-20:])))
    return bool(is_dated) and _starts_without_author(after) and _has_pages_or_id(before)


def _unnumbered(lines: Sequence[Line], start: int) -> tuple[list[_PartialReference], int]:
    """Gather an unnumbered list's references, and the index of the line after it."""
    sample = [line.text for line in lines[start : start + 40] if line.text.strip()][:20]
    sample = sample[
        : next((at for at, text in enumerate(sample) if _AFTER_THE_LIST.match(text)), 20)
    ]
    whole_lines = sum(looks_like_reference(text) and _ends_cleanly(text) for text in sample)
    one_a_line = whole_lines >= 0.7 * len(sample)
    gaps = sum(not line.text.strip() for line in lines[start : start + 2 * len(sample)])
    by_gaps = not one_a_line and gaps > max(len(sample) / 6, 1)
    drafts: list[_PartialReference] = []
    kept, end, apart, misses = 0, start, False, 0
    for at in range(start, len(lines)):
        line = lines[at]._replace(text=lines[at].text.strip().lstrip("•·▪*-– \t"))
        if not line.text:
            apart = True
            continue
        before = drafts[-1].text if drafts else ""
        if _AFTER_THE_LIST.match(line.text) and (not before or _ends_cleanly(before)):
            break
        if not drafts or (
            (apart or not by_gaps)
            and _starts_reference(line.text, before, apart=apart, one_a_line=one_a_line)
        ):
            drafts.append(_PartialReference(None))
            misses += 1
        elif len(drafts[-1].lines) > _MAX_LINES:
            break
        drafts[-1].lines.append(line)
        text = drafts[-1].text
        if may_be_reference(text):
            kept, end, misses = len(drafts), at + 1, 0
        elif misses > 5:
            break
        apart = False
    return drafts[:kept], end


def _starts_reference(text: str, before: str, *, apart: bool, one_a_line: bool) -> bool:
    """Whether a line of an unnumbered list starts a new reference."""
    if _is_trailer(text) and not (one_a_line and IDENTIFIER.search(before)):
        return False
    if not apart and text[0].isdigit() and not _has_pages_or_id(before):
        return False
    if one_a_line or apart:
        return True
    if not YEAR.search(before):  # an undated source, if a whole reference follows its title
        is_titled = before.endswith(".") and re.search(r"\b[a-z]{4,} [a-z]{2}", before)
        return bool(is_titled and STARTS_WITH_AUTHOR.match(text) and _has_pages_or_id(text))
    if _ONLY_AUTHORS.fullmatch(before) and STARTS_WITH_AUTHOR.match(before):
        return False
    ended = _has_pages_or_id(before)
    if STARTS_WITH_AUTHOR.match(text.lstrip('"')):
        names_another = re.search(r"\bin\b[^.]*$", before[-80:])  # "Erratum in: Br Med J. 2020"
        return bool(ended and not names_another) or _ends_cleanly(before)
    return bool(ended and _ends_cleanly(before) and re.match(r"[A-Z]\S* \S", text))


def _has_pages_or_id(text: str) -> bool:
    """Whether a reference has got as far as its pages or an identifier."""
    return bool(VOLUME_PAGES.search(text) or IDENTIFIER.search(text) or _PAGES.search(text))


def _ends_cleanly(text: str) -> bool:
    """Whether a text ends as a reference may: with a stop, a number, a bracket or a link."""
    return bool(re.search(r"[.0-9)\]]$|(?:://|\b10\.[0-9]{4,9}/)\S*[^\s-]$", text.rstrip()[-600:]))


def _line_separator(before: str, after: str) -> str:
    """Return what joins two lines: nothing inside a broken word or link, or else a space."""
    last = before[-600:].rpartition(" ")[2]
    if not last or (len(last) > 1 and last.endswith(("-", "–", "\xad"))):
        return ""
    in_link = re.search(r"https?:|www\.|(?:^|doi:?)10\.", last, re.IGNORECASE)
    broken = (
        in_link
        and last.endswith(("/", ".", "_"))
        and re.match(r"(?!doi|http)[a-z0-9(]|S[0-9]", after)
    )
    return "" if broken or (in_link and re.search(r"10\.[0-9]{4,9}/$", last)) else " "
