"""The child process that reads a PDF from standard input, and writes its pages or a refusal.

Its arguments are the limits: pages, characters, bytes of memory and seconds.
"""

import math
import resource
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from ctypes import c_double, c_float, c_int, c_uint, c_void_p, cast, create_string_buffer
from itertools import groupby, islice
from typing import Any, NamedTuple

import msgspec
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from evgrade.inputs.manuscripts.document import strip_markup, superscript
from evgrade.inputs.manuscripts.pdf.fragments import Box, Fragment, Page
from evgrade.inputs.manuscripts.pdf.glyphs import GlyphNames

# In ems: the gap that parts two words, two cells, and two cells where a space was typed.
_WORD_GAP, _CELL_GAP, _TYPED_GAP = 0.2, 0.7, 1.3
_MAX_SHAPES, _MAX_SEGMENTS = 20_000, 2_000  # past these, it is a drawing and not a table
_MAX_FONTS = 60
_SCANNED_CHARACTERS = 200  # a scan may still have a stamp or a running head as text
_THIN = 2.5  # points


class _Style(NamedTuple):
    """What the glyphs of one text object share."""

    size: float
    turns: int  # quarter turns anticlockwise, or -1 for a slanting watermark
    font: str


class _Glyph(NamedTuple):
    """One character, placed as if its text were upright."""

    text: str
    left: float
    right: float
    y: float
    style: _Style
    space: int  # before it: 0 for none, 1 if PDFium infers one, 2 if the file has one


def extract(content: bytes, max_pages: int, max_characters: int) -> list[Page] | str:
    """Return a PDF's pages, or the end of a sentence that says why it is refused."""
    try:
        document = pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            return "is locked with a password. Open it, and save or print a copy without one."
        return "is a damaged or cut-off PDF. Download or save it again."
    if len(document) > max_pages:
        return f"is over the limit of {max_pages:,} pages. Split it."
    names, pages, fonts = GlyphNames(content), [], dict[str, int]()
    for index, page in enumerate(document):
        text = page.get_textpage()
        if (max_characters := max_characters - text.count_chars()) < 0:
            return "is over the limit for the text in a PDF. Split it."
        glyphs = list(_glyphs(text, names, index))
        # What runs another way than most of the page is a stamp or a label in its margin.
        turns = max(Counter(one.style.turns for one in glyphs).items(), key=_count, default=(0, 0))[
            0
        ]
        glyphs = [one for one in glyphs if one.style.turns == turns]
        boxes = list(islice(_boxes(page, max(turns, 0)), _MAX_SHAPES))
        is_picture = len(glyphs) < _SCANNED_CHARACTERS and any(
            page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])
        )
        pages.append(Page(_fragments(glyphs, boxes, index + 1, fonts), boxes, is_picture))
        page.close()
    return pages


def _count(pair: tuple[int, int]) -> int:
    return pair[1]


def _upright(x: float, y: float, turns: int) -> tuple[float, float]:
    """Convert a point so that text with these turns runs rightward, and `y` grows downward."""
    return ((x, -y), (y, x), (-x, y), (-y, -x))[turns]


def _glyphs(text: Any, names: GlyphNames, page: int) -> Iterator[_Glyph]:
    """Yield a page's visible characters in the order in which they are drawn."""
    handle, styles, space = text.raw, dict[int | None, _Style](), 0
    x, y, box = c_double(), c_double(), raw.FS_RECTF()
    for at in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, at)
        if code in (9, 10, 13, 32, 0xA0):
            space = max(space, 1 if raw.FPDFText_IsGenerated(handle, at) else 2)
            continue
        key = cast(raw.FPDFText_GetTextObject(handle, at), c_void_p).value
        style = styles.get(key) or styles.setdefault(key, _style(handle, at))
        raw.FPDFText_GetCharOrigin(handle, at, x, y)
        raw.FPDFText_GetLooseCharBox(handle, at, box)
        left, baseline = _upright(x.value, y.value, style.turns)
        right = (box.right, box.top, -box.left, -box.bottom)[style.turns]
        if code in (2, 0xFFFE) and raw.FPDFText_IsHyphen(handle, at):
            character = "-"
        else:
            character = names.character(code, style.font, page)
        yield _Glyph(character, left, max(right, left), baseline, style, space)
        space = 0


def _style(handle: Any, at: int) -> _Style:
    """Read the size, direction and font of one character."""
    matrix, name = raw.FS_MATRIX(), create_string_buffer(128)
    raw.FPDFText_GetMatrix(handle, at, matrix)
    raw.FPDFText_GetFontInfo(handle, at, name, len(name), c_int())
    size = abs(raw.FPDFText_GetFontSize(handle, at)) * math.hypot(matrix.c, matrix.d)
    turns = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
    is_square = abs(turns - round(turns)) < 0.1
    font = name.value.decode("latin-1").rpartition("+")[2]
    return _Style(max(size, 1), round(turns) % 4 if is_square else -1, font)


def _fragments(
    glyphs: list[_Glyph], boxes: list[Box], page: int, fonts: dict[str, int]
) -> list[Fragment]:
    """Gather glyphs into fragments, which end at a wide gap, a border or the end of a line."""
    borders: dict[int, list[Box]] = {}
    for box in boxes:
        if box.right - box.left < _THIN < box.bottom - box.top:
            borders.setdefault(round(box.left), []).append(box)
    groups: list[list[_Glyph]] = []
    for glyph in glyphs:
        if groups and _adjoins(groups[-1][-1], glyph, borders):
            groups[-1].append(glyph)
        else:
            groups.append([glyph])
    found: list[Fragment] = []
    for group in groups:
        fragment = _fragment(group, page, fonts)
        if found and _is_wrapped_citation(fragment, found[-1]):
            fragment.text = superscript(strip_markup(fragment.text))
            fragment.y += found[-1].size / 3
            fragment.size, fragment.fonts = found[-1].size, found[-1].fonts
        if strip_markup(fragment.text).strip(". "):  # not a dotted rule
            found.append(fragment)
    return found


def _adjoins(before: _Glyph, glyph: _Glyph, borders: dict[int, list[Box]]) -> bool:
    """Whether a glyph goes on from the one before, in the same cell and line."""
    size = max(before.style.size, glyph.style.size)
    gap = glyph.left - before.right
    widest = _TYPED_GAP if glyph.space == 2 and before.style == glyph.style else _CELL_GAP
    if abs(glyph.y - before.y) > 0.7 * size or not -1.5 * size < gap < widest * size:
        return False
    between = range(round(before.right) - 1, round(glyph.left) + 1) if gap > 1 and borders else ()
    return not any(box.top < glyph.y < box.bottom for x in between for box in borders.get(x, ()))


def _fragment(glyphs: list[_Glyph], page: int, fonts: dict[str, int]) -> Fragment:
    """Make a fragment, marking as superscripts the glyphs that are smaller and higher."""
    letters = [one for one in glyphs if one.text.isalnum()] or glyphs
    size = max(one.style.size for one in letters)
    y = Counter(round(one.y, 1) for one in letters if one.style.size > 0.9 * size).most_common(1)[
        0
    ][0]

    def is_raised(glyph: _Glyph) -> bool:
        is_small = glyph.style.size <= 0.9 * size
        return y - glyph.y > (0.15 if is_small else 0.25) * size and glyph.text not in "_•"

    parts, right = [], glyphs[0].left
    for raised, run in groupby(glyphs, is_raised):
        text = ""
        for glyph in run:
            # On some pages PDFium infers a space after every letter.
            narrowest = _WORD_GAP * size * (0.15 if glyph.space else 1)
            is_apart = glyph.space == 2 or glyph.left - right > narrowest
            text += f" {glyph.text}" if is_apart else glyph.text
            right = glyph.right
        spaces = " " * text.startswith(" ")
        parts.append(spaces + superscript(text.strip()) if raised else text)
    used = {fonts.setdefault(one.style.font, min(len(fonts), _MAX_FONTS)) for one in letters}
    bits = sum(1 << font for font in used)
    return Fragment("".join(parts).strip(), page, glyphs[0].left, right, y, size, bits)


def _is_wrapped_citation(fragment: Fragment, above: Fragment) -> bool:
    """Whether a line is only the superscript that did not fit on the line above."""
    return (
        fragment.size < 0.87 * above.size
        and 0 < fragment.y - above.y < 1.8 * above.size
        and fragment.left <= above.left + above.size
        and not strip_markup(fragment.text).strip("0123456789,–−- ")
    )


def _boxes(page: Any, turns: int) -> Iterator[Box]:
    """Yield the bounds of each part of each shape on a page."""
    matrices = [pdfium.PdfMatrix()]  # of the forms that the shape is in, by depth
    x, y, filled, stroked = c_float(), c_float(), c_int(), c_int()
    colour = [c_uint() for _ in range(4)]
    for shape in page.get_objects([raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_FORM]):
        matrix = shape.get_matrix().multiply(matrices[shape.level])
        if shape.type == raw.FPDF_PAGEOBJ_FORM:
            matrices[shape.level + 1 :] = [matrix]
            continue
        count = raw.FPDFPath_CountSegments(shape)
        raw.FPDFPath_GetDrawMode(shape, filled, stroked)
        raw.FPDFPageObj_GetFillColor(shape, *colour)
        fill = (
            -1 if stroked.value else sum(one.value << 8 * at for at, one in enumerate(colour[:3]))
        )
        parts: list[list[tuple[float, float]]] = []
        for at in range(count if count <= _MAX_SEGMENTS else 0):
            segment = raw.FPDFPath_GetPathSegment(shape, at)
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            if not parts or raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
                parts.append([])
            across, up = matrix.on_point(x.value, y.value)
            parts[-1].append(_upright(across, up, turns))
        for points in parts:
            if 1 < len(points) < 8:
                xs, ys = zip(*points, strict=True)
                yield Box(min(xs), min(ys), max(xs), max(ys), fill)


if __name__ == "__main__":
    pages, characters, memory, seconds = map(int, sys.argv[1:])
    for kind, limit in ((resource.RLIMIT_AS, memory), (resource.RLIMIT_CPU, seconds)):
        with suppress(ValueError):  # a lower limit is already set
            resource.setrlimit(kind, (limit, limit))
    answer = extract(sys.stdin.buffer.read(), pages, characters)
    sys.stdout.buffer.write(msgspec.msgpack.encode(answer))
