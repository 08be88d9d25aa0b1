"""A Word file as a document: its paragraphs, its tables and its notes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import IO

from lxml.etree import _Element as Element

from evgrade.domain.errors import InputError
from evgrade.domain.references import WrittenReference
from evgrade.inputs import limits
from evgrade.inputs.manuscripts.bibliography import HEADING, typed_lists
from evgrade.inputs.manuscripts.document import (
    FIELD_MARKER,
    Cell,
    Document,
    Grid,
    Paragraph,
    cited_numbers,
    merge_superscripts,
    strip_markup,
)
from evgrade.inputs.manuscripts.headers import columns_of
from evgrade.inputs.manuscripts.word.fields import is_bibliography
from evgrade.inputs.manuscripts.word.formatting import Formatting, W, value_of, whole_number
from evgrade.inputs.manuscripts.word.package import Package, open_word
from evgrade.inputs.manuscripts.word.runs import UNREAD, RunReader
from evgrade.inputs.references.identifiers import written_reference
from evgrade.inputs.references.patterns import looks_like_reference, may_be_reference
from evgrade.inputs.references.typed import Line

_WIDEST = 63  # columns: Word's own limit
_LONGEST_HEADER = 200


def word_document(data: IO[bytes], name: str) -> Document:
    """Read a Word file as a document."""
    package = open_word(data, name)
    reader = _BodyReader(package, name)
    # Word shows a cross-reference as it last worked it out, which may be many edits ago.
    numbers = reader.bookmark_numbers()
    stale = {
        bookmark: shown - {numbers[bookmark]}
        for bookmark, shown in reader.runs.shown.items()
        if bookmark in numbers and shown != {numbers[bookmark]}
    }
    if stale:
        reader = _BodyReader(package, name, {bookmark: numbers[bookmark] for bookmark in stale})
    warnings = [
        f"a cross-reference shows {min(shown)}, but points to number {numbers[bookmark]}, which is "
        "what is read. Update the fields in Word (select all, then F9)."
        for bookmark, shown in stale.items()
    ]
    notes = {
        (kind, note.get(f"{W}id")): note
        for kind in ("endnote", "footnote")
        for note in package.parts.get(f"{kind}s", ())
    }
    cited = reader.runs.field_citations
    document = Document(reader.lines, reader.grids, cited, prose=reader.prose, warnings=warnings)
    return _with_notes(document, reader.runs, notes)


class _BodyReader:
    """Gathers a Word file's paragraphs as lines, and its tables as grids."""

    def __init__(
        self, package: Package, name: str, renumbered: dict[str, int] | None = None
    ) -> None:
        self.lines: list[Line] = []
        self.grids: list[Grid] = []
        self.prose: list[Paragraph] = []
        self._formatting = Formatting(package.parts.get("styles"), package.parts.get("numbering"))
        self.runs = RunReader(self._formatting, package.links, name)
        self.runs.renumbered = renumbered or {}
        self._name = name
        self._bookmarked: dict[str, int] = {}  # the number of the paragraph that each is in
        self._in_bibliography = False
        self._cells = 0
        self._tabbed_rows: list[list[Cell]] | None = None
        self.blocks(package.document)

    def bookmark_numbers(self) -> dict[str, int]:
        """Return the number of the reference, or of the note, that each bookmark marks."""
        counts = Counter[str]()
        numbers = dict(self._bookmarked)
        for key, (kind, _) in self.runs.notes.items():
            counts[kind] += 1
            numbers |= dict.fromkeys(self.runs.note_bookmarks.get(key, ()), counts[kind])
        return numbers

    def blocks(self, parent: Element, *, in_table: bool = False) -> list[Line]:
        """Read an element's own paragraphs. Those outside tables are also added to `lines`."""
        found: list[Line] = []
        carried: list[tuple[str, str]] = []  # paragraphs whose marks are deleted join the next
        for block in _children_named(parent, "p", "tbl"):
            if block.tag == f"{W}tbl":
                self._table(block)
                continue
            passage = self.runs.read(block)
            carried.append((passage.text, passage.links))
            if not any(value_of(block, "pPr", "rPr", gone) for gone in ("del", "moveFrom")):
                texts, links = zip(*carried, strict=True)
                carried = []
                number = self._formatting.next_number(block)
                found.append(Line(merge_superscripts("".join(texts)), number, " ".join(links)))
                if number and may_be_reference(strip_markup(found[-1].text)):
                    self._bookmarked |= dict.fromkeys(passage.bookmarks, number)
                if not in_table:
                    self.prose.append(Paragraph(found[-1].text, len(self.lines)))
                    self._add_tabbed_row(found[-1].text)
                    self._add(found[-1], self._opens_list(block) or passage.starts_bibliography)
            for box in passage.boxes:
                self.blocks(box, in_table=True)
        return found + [Line(text, None, links) for text, links in carried]

    def _opens_list(self, paragraph: Element) -> bool:
        """Whether this paragraph is the first of a reference manager's bibliography."""
        was_in = self._in_bibliography
        self._in_bibliography = self._formatting.is_bibliography(paragraph)
        control = paragraph.getparent()
        if control is not None and control.tag == f"{W}sdtContent":
            tag = value_of(control.getparent(), "sdtPr", "tag") or ""
            self._in_bibliography |= is_bibliography(tag)
        return self._in_bibliography and not was_in

    def _add(self, line: Line, opens_list: bool) -> None:
        """Add a paragraph to the document's lines."""
        if opens_list:
            self.lines.append(Line(HEADING))
        first, *rest = strip_markup(line.text).split("\n")  # a list may be typed with line breaks
        self.lines += [line._replace(text=first), *map(Line, rest)]
        if len(self.lines) > limits.MANUSCRIPT_LINES:
            raise InputError(
                f"{self._name} is over the limit of {limits.MANUSCRIPT_LINES:,} paragraphs."
            )

    def _add_tabbed_row(self, text: str) -> None:
        """Add a paragraph to a table that is typed with tabs between its cells, if it is one."""
        texts = [one.strip() for one in text.split("\t", _WIDEST) if one.strip()]
        may_be_header = len(texts) > 1 and len(text) < _LONGEST_HEADER
        if self._tabbed_rows is None and may_be_header and columns_of(texts):
            self._tabbed_rows = []
            self.grids.append(Grid(self._tabbed_rows, len(self.lines)))
        if self._tabbed_rows is not None and len(texts) > 1:
            self._tabbed_rows.append([Cell(one) for one in texts])
        elif text.strip():
            self._tabbed_rows = None

    def _table(self, table: Element) -> None:
        """Add a table to the grids, and to the lines too if it is a reference list."""
        rows: list[list[Cell]] = []
        self.grids.append(Grid(rows, len(self.lines)))
        for row in _children_named(table, "tr"):
            if value_of(row, "trPr", "del"):
                continue
            cells = [Cell()] * min(whole_number(value_of(row, "trPr", "gridBefore"), 0), _WIDEST)
            for cell in _children_named(row, "tc"):
                if value_of(cell, "tcPr", "cellDel") or len(cells) >= _WIDEST:
                    continue
                lines = self.blocks(cell, in_table=True)
                text = "\n".join(
                    f"{one.number}." if one.number and not one.text else one.text for one in lines
                ).strip()
                span = min(whole_number(value_of(cell, "tcPr", "gridSpan"), 1) or 1, _WIDEST)
                above = rows[-1][len(cells) : len(cells) + 1] if rows else []
                if above and not text and value_of(cell, "tcPr", "vMerge") in ("true", "continue"):
                    cells.append(Cell(above[0].text, continued=True, width=span))
                else:
                    cells.append(Cell(text, width=span))
                cells += [Cell()] * (span - 1)
            rows.append(cells)
            self._cells += len(cells)
            if self._cells > limits.MANUSCRIPT_CELLS:
                raise InputError(
                    f"{self._name} is over the limit of {limits.MANUSCRIPT_CELLS:,} table cells."
                )
        # Some authors, and Mendeley Cite, lay the reference list out as a table.
        texts = [
            " ".join(strip_markup(cell.text) for cell in cells[:2])
            for cells in rows
            if len(cells) <= 2 and not any(cell.continued for cell in cells)
        ]
        if texts and sum(map(looks_like_reference, texts)) > len(rows) / 2:
            for text in texts:
                self._add(Line(text), opens_list=False)


def _children_named(parent: Element, *names: str) -> Iterator[Element]:
    """Yield the children of these kinds, also inside a content control or tracked insertion."""
    tags = [W + name for name in names]
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in UNREAD:
            yield from _children_named(child, *names)


def _with_notes(
    document: Document, runs: RunReader, notes: dict[tuple[str, str | None], Element]
) -> Document:
    """Make the notes that are references the reference list, unless one is typed."""
    field_citations, runs.links = document.field_citations, {}
    keys: dict[str, list[int]] = {"endnote": [], "footnote": []}
    texts: dict[int, str] = {}
    for key, (kind, note_id) in list(runs.notes.items()):
        if (note := notes.pop((kind, note_id), None)) is not None:
            keys[kind].append(key)
            passages = [runs.read(paragraph) for paragraph in _children_named(note, "p")]
            marked = " ".join(passage.text for passage in passages)
            texts[key] = text = " ".join(strip_markup(marked).split()).lstrip(". ")[:5_000]
            field_citations[key] = tuple(
                one for found in FIELD_MARKER.findall(marked) for one in field_citations[int(found)]
            )
            if not field_citations[key] and looks_like_reference(text):
                links = " ".join(passage.links for passage in passages)
                field_citations[key] = (written_reference(0, text, links),)
    listed = next(
        (
            some
            for some in keys.values()
            if 2 * sum(bool(field_citations[key]) for key in some) >= len(some) > 0
        ),
        [],
    )
    if not listed or typed_lists(document.lines):
        return document
    references: list[WrittenReference] = []
    for number, key in enumerate(listed, 1):
        cited = field_citations[key] or (written_reference(0, texts[key] or f"Note {number}"),)
        references += [replace(one, number=number) for one in cited]
    numbers = {str(key): cited_numbers([number]) for number, key in enumerate(listed, 1)}

    @cache  # merged cells repeat a text
    def numbered(text: str) -> str:
        return merge_superscripts(FIELD_MARKER.sub(lambda one: numbers.get(one[1], one[0]), text))

    for grid in document.grids:
        for cells in grid.rows:
            cells[:] = [cell._replace(text=numbered(cell.text)) for cell in cells]
    prose = [one._replace(text=numbered(one.text)) for one in document.prose]
    return replace(document, notes=references, prose=prose)
