"""A PDF as a document: its lines in reading order, its paragraphs and its tables."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from typing import IO

from evgrade.domain.errors import InputError
from evgrade.inputs import limits
from evgrade.inputs.manuscripts.citation_marks import format_ranges
from evgrade.inputs.manuscripts.document import (
    SUPERSCRIPT,
    UNREADABLE,
    Document,
    Grid,
    Paragraph,
    merge_superscripts,
    strip_markup,
    superscript,
)
from evgrade.inputs.manuscripts.pagination import is_running_head, mend_symbols, without_digits
from evgrade.inputs.manuscripts.pdf.fragments import Fragment, Page, read_pages
from evgrade.inputs.manuscripts.pdf.tables import TableFinder
from evgrade.inputs.manuscripts.wrapping import Vocabulary, ends_sentence, runs_on
from evgrade.inputs.references.typed import Line
from evgrade.inputs.text import clean

_EDGE_LINES = 3  # at the top and the foot of a page
_MIN_LINE_NUMBERS = 8  # on a page
_CITATION_REACH = 30  # fragments: the rest of a row, and a repeated header
_MIN_CROSSINGS = 6  # from one column to the other and back, on a page drawn line by line


def pdf_document(data: IO[bytes], name: str) -> Document:
    """Read a PDF's text layer as a document."""
    pages = read_pages(data, name)
    if sum(len(page.fragments) for page in pages) > limits.PDF_FRAGMENTS:
        raise InputError(f"{name} is over the limit of {limits.PDF_FRAGMENTS:,} lines and cells.")
    for page in pages:
        for one in page.fragments:
            one.text = clean(re.sub("\x02", UNREADABLE, mend_symbols(merge_superscripts(one.text))))
    _refuse_without_text(pages, name)
    texts = _without_line_numbers([page.fragments for page in pages])
    fragments = _with_whole_citations(_without_running_heads(texts))
    vocabulary = Vocabulary([one.text for one in fragments])
    finder = TableFinder(fragments, pages)
    tables = list(finder.tables())
    lines: list[Fragment] = []
    places, start = {}, 0  # how many lines come before each part of a table
    for span in (span for table in tables for span in table.spans):
        lines += _lines(fragments[start : span.start])
        places[span], start = len(lines), span.stop
    lines += _lines(fragments[start:])
    grids = [
        Grid(one.cells(vocabulary), places[one.spans[0]], places[one.spans[-1]]) for one in tables
    ]
    warnings = [f"on page {page}, a table's rows could not be read." for page in finder.empty]
    if pictures := [number for number, page in enumerate(pages, 1) if page.is_picture]:
        warnings.append(f"only a picture is on page {format_ranges(pictures)}, so it is not read.")
    prose = list(_paragraphs(lines, vocabulary))
    return Document(_mended(lines, vocabulary), grids, prose=prose, warnings=warnings)


def _refuse_without_text(pages: Sequence[Page], name: str) -> None:
    """Refuse a scan, and a PDF whose fonts do not say which letters they show."""
    text = "".join(one.text for page in pages for one in page.fragments)
    if not text or all(page.is_picture or not page.fragments for page in pages):
        raise InputError(
            f"{name} has no text, only pictures of it: it may be a scan. Give the Word file or "
            "the publisher's PDF, or run text recognition (OCR) on it first."
        )
    if text.count(UNREADABLE) > len(text) / 5:
        raise InputError(
            f"{name} has fonts that do not say which letters they show. Give the Word file, or run "
            "text recognition (OCR) on it first."
        )


def _without_line_numbers(pages: list[list[Fragment]]) -> list[list[Fragment]]:
    """Remove a submission's line numbers, which count up in the margin of most of its pages."""
    margins = []
    for page in pages:
        edge = min((one.left for one in page if not one.text.isdecimal()), default=0)
        numbers = [
            one for one in page if one.text.isdecimal() and one.right < edge and len(one.text) < 6
        ]
        steps = sum(int(b.text) - int(a.text) == 1 for a, b in pairwise(numbers))
        margins.append({id(one) for one in numbers} if steps >= _MIN_LINE_NUMBERS else set())
    if not margins[0] and sum(map(bool, margins)) <= len(pages) / 2:
        return pages
    return [
        [one for one in page if id(one) not in margin]
        for page, margin in zip(pages, margins, strict=True)
    ]


def _without_running_heads(pages: list[list[Fragment]]) -> list[Fragment]:
    """Return all the fragments but page numbers, and the lines that recur at the pages' edges."""
    edges = []
    for page in pages:
        lines: dict[int, list[Fragment]] = {}
        for one in page:
            lines.setdefault(round(one.y / 2), []).append(one)
        heights = sorted(lines)
        for y in {*heights[:_EDGE_LINES], *heights[-_EDGE_LINES:]}:
            reach = range(y - round(0.7 * lines[y][0].size), y + round(0.7 * lines[y][0].size) + 1)
            near = [one for other in reach for one in lines.get(other, ())]
            # A table's header recurs too, and its names may take several lines.
            if all(is_running_head(one.text) for one in near):
                text = without_digits(" ".join(sorted(one.text for one in lines[y])))
                is_outermost = y in (heights[0], heights[-1]) and len(near) == len(lines[y])
                edges.append(((y, text), lines[y], is_outermost))
    counts = Counter(key for key, *_ in edges)
    dropped = {
        id(one)
        for key, line, is_outermost in edges
        if (counts[key] >= max(2, len(pages) / 6) and (is_outermost or re.search("[A-Z]", key[1])))
        or (is_outermost and re.fullmatch("(?i:page )?#(?: of #)?", key[1]))
        for one in line
    }
    return [one for page in pages for one in page if id(one) not in dropped]


def _with_whole_citations(fragments: list[Fragment]) -> list[Fragment]:
    """Put back the end of a superscript such as "17-20" that ran over to the next column."""
    kept: list[Fragment] = []
    cut: Fragment | None = None
    cut_at = 0
    for at, one in enumerate(fragments):
        is_numbers = re.fullmatch("[0-9][0-9,–-]*", text := strip_markup(one.text))
        is_raised = cut and (one.size < 0.9 * cut.size or SUPERSCRIPT.fullmatch(one.text))
        if cut and is_numbers and is_raised and at - cut_at < _CITATION_REACH:
            cut.text, cut = merge_superscripts(cut.text + superscript(text)), None
            continue
        if cut and at == cut_at + 1 and SUPERSCRIPT.match(one.text):
            cut = None
        if text.endswith((",", "–", "-")) and not one.text.endswith(text[-1]):
            cut, cut_at = one, at
        kept.append(one)
    return kept


def _lines(fragments: Sequence[Fragment]) -> list[Fragment]:
    """Join the fragments of each line of running text, in reading order."""
    lines: list[Fragment] = []
    for _, page in groupby(fragments, attrgetter("page")):
        for one in _by_column(list(page)):
            if lines and one.is_beside(last := lines[-1]):
                last.text, last.right = f"{last.text} {one.text}", one.right
                last.fonts |= one.fonts
            else:
                lines.append(one)
    return lines


def _by_column(page: list[Fragment]) -> list[Fragment]:
    """Put a page's left column before its right, if the file draws each line across both."""
    left, right = min(one.left for one in page), max(one.right for one in page)
    middle, width = (left + right) / 2, right - left
    starts = Counter(round(one.left) for one in page if abs(one.left - middle) < width / 8)
    if not starts:
        return page
    gutter = min(x for x, count in starts.items() if count >= max(starts.values()) / 5) - 1
    sides = [0 if one.right <= gutter else 1 if one.left >= gutter else None for one in page]
    long = [side for side, one in zip(sides, page, strict=True) if one.right - one.left > width / 4]
    if sum(pair == (1, 0) for pair in pairwise(long)) < _MIN_CROSSINGS:
        return page
    # A line across both columns ends the band of text above it.
    bands = groupby(zip(sides, page, strict=True), lambda pair: pair[0] is None)
    return [one for _, band in bands for _, one in sorted(band, key=lambda pair: pair[0] or 0)]


def _mended(lines: Sequence[Fragment], vocabulary: Vocabulary) -> list[Line]:
    """Make plain lines, moving the rest of each broken word up to its start."""
    texts = [strip_markup(one.text) for one in lines]
    for at in range(len(texts) - 1):
        if vocabulary.is_broken(texts[at], texts[at + 1]):
            rest, _, texts[at + 1] = texts[at + 1].partition(" ")
            texts[at] = texts[at][:-1] + rest
    return [Line(text, page=one.page) for text, one in zip(texts, lines, strict=True)]


def _paragraphs(lines: Sequence[Fragment], vocabulary: Vocabulary) -> Iterator[Paragraph]:
    """Join lines into paragraphs, which end at a change of type, a gap, or a page's last stop."""
    start = 0
    for at, (line, following) in enumerate(pairwise([*lines, None]), 1):
        assert line is not None
        if following is None or _ends_paragraph(line, following):
            text = vocabulary.join(one.text for one in lines[start:at])
            yield Paragraph(text, start, lines[start].page)
            start = at


def _ends_paragraph(line: Fragment, following: Fragment) -> bool:
    """Whether a line is the last of its paragraph, or a heading."""
    if runs_on(line.text, following.text) or not following.text[:1].isalnum():
        return False
    if abs(line.size - following.size) > 0.5 or not line.fonts & following.fonts:
        return True
    is_short = line.right - line.left < 0.6 * (following.right - following.left)
    is_apart = following.page != line.page or following.y - line.y > 1.9 * line.size
    return is_short or (is_apart and ends_sentence(line.text))
