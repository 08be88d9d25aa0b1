"""The text of Word's paragraphs, with tracked changes accepted and citation fields read."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from lxml.etree import _Element as Element

from evgrade.domain.references import WrittenReference
from evgrade.inputs import limits
from evgrade.inputs.manuscripts.document import (
    UNREADABLE,
    cited_numbers,
    field_marker,
    merge_superscripts,
    strip_markup,
    superscript,
    too_many_citations,
)
from evgrade.inputs.manuscripts.symbol_font import in_font
from evgrade.inputs.manuscripts.word.equations import M, equation_text
from evgrade.inputs.manuscripts.word.fields import field_records, is_bibliography, references_of
from evgrade.inputs.manuscripts.word.formatting import Formatting, RunStyle, W, value_of
from evgrade.inputs.text import clean

FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # a second copy
UNREAD = {f"{W}del", f"{W}moveFrom", f"{W}pPr", f"{W}rPr", f"{W}sdtPr", FALLBACK}
_LINK_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_CHARACTERS = {f"{W}tab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
_NOTES = {f"{W}endnoteReference": "endnote", f"{W}footnoteReference": "footnote"}
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}
_LONGEST_LINK = 2_000
_PLAIN = RunStyle()


class Passage(NamedTuple):
    """A paragraph's text, with the links and text boxes in it."""

    text: str
    links: str
    starts_bibliography: bool
    boxes: list[Element]  # text boxes that are anchored in it
    bookmarks: list[str]


@dataclass
class _Field:
    """A field that is being read."""

    start: int  # among the parts of the paragraph
    instruction: list[str] = field(default_factory=list)
    data: str = ""
    is_shown: bool = False  # past the instruction, in the text that Word shows


class RunReader:
    """Reads paragraphs in order, as a field may run over several."""

    def __init__(self, formatting: Formatting, links: Mapping[str, str], name: str) -> None:
        self.field_citations: list[tuple[WrittenReference, ...]] = []
        self.notes: dict[int, tuple[str, str | None]] = {}  # a pointer's kind of note, and its id
        self.links = links
        # What each bookmark was last shown as, and, on a second reading, the number that it has.
        self.shown: dict[str, set[int]] = {}
        self.renumbered: dict[str, int] = {}
        self.note_bookmarks: dict[int, list[str]] = {}  # those around a note's mark, by its key
        self._formatting = formatting
        self._fields: list[_Field] = []
        self._name, self._cited = name, 0

    def read(self, paragraph: Element) -> Passage:
        """Read one paragraph."""
        self._parts: list[str] = []
        self._links: list[str] = []
        self._boxes: list[Element] = []
        self._bookmarks: list[str] = []
        self._open: dict[str | None, str] = {}  # the bookmarks that have not ended, by id
        self._bibliography = False
        self._inline(paragraph)
        # A citation never crosses a paragraph's end, so an open field has no more to give.
        self._fields.clear()
        text = merge_superscripts(clean("".join(self._parts)))
        return Passage(
            text, " ".join(self._links), self._bibliography, self._boxes, self._bookmarks
        )

    def _inline(self, element: Element) -> None:
        """Read the runs, links and simple fields inside an element."""
        for child in element:
            if child.tag == f"{W}r":
                self._run(child)
            elif child.tag == f"{M}oMath":
                self._show(equation_text(child), _PLAIN)
            elif child.tag == f"{W}bookmarkStart":
                self._bookmarks.append(child.get(f"{W}name", ""))
                self._open[child.get(f"{W}id")] = self._bookmarks[-1]
            elif child.tag == f"{W}bookmarkEnd":
                self._open.pop(child.get(f"{W}id"), None)
            elif child.tag not in UNREAD:
                start = len(self._parts)
                self._inline(child)
                if child.tag == f"{W}hyperlink":
                    self._links.append(self.links.get(child.get(_LINK_ID, ""), "")[:_LONGEST_LINK])
                elif child.tag == f"{W}fldSimple":
                    self._close(_Field(start, [child.get(f"{W}instr", "")]))
                elif child.tag == f"{W}sdt":
                    self._close(_Field(start, [value_of(child, "sdtPr", "tag") or ""]))

    def _run(self, run: Element) -> None:
        """Read one run's text, symbols, field marks and notes."""
        look = _PLAIN
        for child in run:
            if child.tag == f"{W}t":
                self._show(child.text or "", look)
            elif child.tag == f"{W}rPr":  # always the first
                look = self._formatting.run_style(child)
            elif child.tag in _CHARACTERS:
                self._show(_CHARACTERS[child.tag], look)
            elif child.tag == f"{W}sym":
                self._show(_symbol(child), look._replace(font=""))
            elif child.tag == f"{W}instrText" and self._fields:
                self._fields[-1].instruction.append(child.text or "")
            elif child.tag == f"{W}fldChar":
                self._field_mark(child)
            elif child.tag in _NOTES:
                self.notes[len(self.field_citations)] = _NOTES[child.tag], child.get(f"{W}id")
                self.note_bookmarks[len(self.field_citations)] = [*islice(self._open.values(), 20)]
                self._add_citation(())
            elif child.tag not in UNREAD:
                self._boxes += _text_boxes(child)

    def _show(self, text: str, look: RunStyle) -> None:
        """Add text to the paragraph, unless it is hidden or a field's instruction."""
        if text and not look.is_hidden and (not self._fields or self._fields[-1].is_shown):
            text = in_font(strip_markup(text), look.font)
            self._parts.append(superscript(text) if look.is_superscript else text)

    def _field_mark(self, mark: Element) -> None:
        """Begin, separate or end a field."""
        kind = mark.get(f"{W}fldCharType")
        if kind == "begin":
            self._fields.append(_Field(len(self._parts), data=mark.findtext(f"{W}fldData") or ""))
        elif kind == "separate" and self._fields:
            self._fields[-1].is_shown = True
            self._bibliography |= is_bibliography("".join(self._fields[-1].instruction[:9]))
        elif kind == "end" and self._fields:
            ended = self._fields.pop()
            if self._fields and not self._fields[-1].is_shown:  # EndNote's data, inside its field
                self._fields[-1].data = ended.data or self._fields[-1].data
            else:
                self._close(ended)

    def _close(self, ended: _Field) -> None:
        """Replace a finished field's text with what it cites, or keep its link."""
        instruction = "".join(ended.instruction)
        if link := re.match(r'\s*HYPERLINK\s+"([^"]{1,2000})"', instruction):
            self._links.append(link[1])
        elif instruction.lstrip().startswith("NOTEREF"):
            self._cross_reference(instruction, ended.start)
            shown = strip_markup("".join(self._parts[ended.start :])).strip()
            self._parts[ended.start :] = [cited_numbers([_arabic(shown)])]
        elif re.match(r"\s*REF\s.*\\[rnw]", instruction[:200]):  # to a paragraph's number
            self._cross_reference(instruction, ended.start)
        elif len(self._parts) > ended.start:
            held = field_records(instruction, ended.data)
            self._cited += len(held)
            if self._cited > limits.MANUSCRIPT_CITATIONS:
                raise too_many_citations(self._name)
            if cited := references_of(held):
                del self._parts[ended.start :]
                self._add_citation(cited)

    def _cross_reference(self, instruction: str, start: int) -> None:
        """Note the number that a cross-reference shows, and replace it if it is out of date."""
        bookmark = [*instruction.split(), ""][1]
        shown = merge_superscripts("".join(self._parts[start:]))
        found = re.fullmatch(r"(\W*)([0-9]{1,5}|[ivxlc]{1,12})(\W*)", shown)
        if found:
            self.shown.setdefault(bookmark, set()).add(int(_arabic(found[2])))
            if bookmark in self.renumbered:
                self._parts[start:] = [f"{found[1]}{self.renumbered[bookmark]}{found[3]}"]

    def _add_citation(self, references: tuple[WrittenReference, ...]) -> None:
        """Add the marker of a citation field or a note."""
        self._parts.append(field_marker(len(self.field_citations)))
        self.field_citations.append(references)


def _symbol(element: Element) -> str:
    """Return the character of a `w:sym`, which names a font and a code in it."""
    code = element.get(f"{W}char", "")
    if not re.fullmatch("[0-9A-Fa-f]{2,4}", code):
        return UNREADABLE
    return in_font(chr(int(code, 16)), element.get(f"{W}font", ""))


def _text_boxes(element: Element) -> Iterator[Element]:
    """Yield the text boxes inside a drawing."""
    for child in element:
        if child.tag == f"{W}txbxContent":
            yield child
        elif child.tag not in UNREAD:
            yield from _text_boxes(child)


def _arabic(number: str) -> str:
    """Convert a Roman numeral, as Word numbers endnotes, to digits."""
    if not re.fullmatch("[ivxlc]{1,12}", number):
        return number
    values = [_ROMAN[letter] for letter in number]
    return str(
        sum(
            -one if one < after else one
            for one, after in zip(values, [*values[1:], 0], strict=True)
        )
    )
