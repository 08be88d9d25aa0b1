"""JATS XML, in which journals hold articles, as a document."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import IO

from lxml import etree
from lxml.etree import _Element as Element

from evgrade.domain.errors import InputError
from evgrade.domain.references import WrittenReference
from evgrade.inputs import limits
from evgrade.inputs.manuscripts.citation_marks import numbers_in
from evgrade.inputs.manuscripts.document import (
    Cell,
    Document,
    Grid,
    Paragraph,
    cited_numbers,
    merge_superscripts,
    strip_markup,
    superscript,
)
from evgrade.inputs.references.exported import ExportedRecord, leading_pmid
from evgrade.inputs.references.identifiers import find_doi, written_reference
from evgrade.inputs.references.typed import Line
from evgrade.inputs.text import clean, shorten_middle

_CITATIONS = ("element-citation", "mixed-citation", "citation", "nlm-citation")
_PARAGRAPHS = ("p", "title", "label", "article-title")
_FLOATS = ("table-wrap", "table", "fig", "boxed-text", "list", "ref-list", "supplementary-material")
_INLINE = ("italic", "bold", "sub", "sup", "sc", "underline", "named-content", "styled-content")
_HREF = "{http://www.w3.org/1999/xlink}href"
_OPENS, _CLOSES = "\ue004", "\ue005"  # around a citation's numbers, until ranges are filled in
_RANGE = re.compile(
    f"([0-9]+){_CLOSES}[\\])\ue000\ue001 ]{{0,4}}[-‐‑‒–—−]{{1,2}}"
    f"[\\[(\ue000\ue001 ]{{0,4}}{_OPENS}([0-9]+)"
)
_CITED = re.compile(f"{_OPENS}[0-9,]*{_CLOSES}(?:[,; ]{{0,2}}{_OPENS}[0-9,]*{_CLOSES})*")
_WORD = re.compile(r"[^\W\d]{3}")
_WIDEST, _LONGEST_RANGE, _LONGEST_REFERENCE = 100, 300, 5_000


def jats_document(data: IO[bytes], name: str) -> Document:
    """Read a JATS article, or a book's chapter, as a document."""
    root = _parse(data, name)
    reader = _Reader(root, name)
    reader.read(root)
    return Document(reader.lines, reader.grids, notes=reader.references, prose=reader.prose)


def _parse(data: IO[bytes], name: str) -> Element:
    """Parse the XML within its limits. No DTD is loaded, and no entity of its own is expanded."""
    data.seek(0)
    xml = data.read(limits.JATS_BYTES + 1)
    nodes = xml.count(b"<") - xml.count(b"</") + xml.count(b"=") + xml.count(b"&")
    if len(xml) > limits.JATS_BYTES or nodes > limits.JATS_NODES:
        raise InputError(
            f"{name} is over the limit for JATS ({limits.JATS_BYTES // limits.MEGABYTE} MB, "
            f"{limits.JATS_NODES:,} elements and attributes)."
        )
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(xml.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{name} is damaged or cut-off XML: {error.msg}.") from error
    for element in root.iter():
        if isinstance(element.tag, str):
            element.tag = element.tag.rpartition("}")[2]
    if len(root.findall("article")) > 1:
        raise InputError(f"{name} holds several articles. Give one at a time.")
    return root


class _Reader:
    """Gathers an article's paragraphs, tables and references."""

    def __init__(self, root: Element, name: str) -> None:
        self.lines: list[Line] = []
        self.grids: list[Grid] = []
        self.prose: list[Paragraph] = []
        self.references: list[WrittenReference] = []
        self._numbers: dict[str | None, int] = {}  # of the references, by their XML ids
        self._name, self._cells = name, 0
        refs = list(root.iter("ref"))
        labels = [re.sub(r"\W", "", ref.findtext("label") or "") for ref in refs]
        self._is_labelled = len(set(labels)) == len(labels) and all(
            re.fullmatch("[1-9][0-9]{0,3}", label) for label in labels
        )
        for place, (ref, label) in enumerate(zip(refs, labels, strict=True), 1):
            number = int(label) if self._is_labelled else place
            self._numbers |= {one.get("id"): number for one in ref.iter("ref", *_CITATIONS)}
            self.references += _references(ref, number)

    def read(self, element: Element) -> None:
        """Add the paragraphs and tables in an element, in order."""
        if element.tag == "table":
            self._table(element)
        elif element.tag in _PARAGRAPHS:
            text = self._text(element, without=_FLOATS)
            self.prose.append(Paragraph(text, len(self.lines)))
            self.lines.append(Line(strip_markup(text)))
            for child in element.iterchildren(*_FLOATS):
                self.read(child)
        elif element.tag != "ref-list":
            for child in element.iterchildren("*"):
                self.read(child)
            if element.tag == "table-wrap":
                self.lines.append(Line(""))

    def _table(self, table: Element) -> None:
        """Add a table, repeating a cell in each row that it spans."""
        rows: list[list[Cell]] = []
        spanning: dict[int, tuple[int, Cell]] = {}  # by column: the last row, and the cell
        for at, row in enumerate(table.iter("tr")):
            cells: list[Cell] = []
            for element in (*row.iterchildren("td", "th"), None):
                while (above := spanning.get(len(cells))) and above[0] >= at:
                    cells += [above[1]._replace(continued=True), *[Cell()] * (above[1].width - 1)]
                if element is None or len(cells) >= _WIDEST:
                    break
                cell = Cell(self._text(element), width=min(_span(element, "colspan"), _WIDEST))
                spanning[len(cells)] = at + _span(element, "rowspan") - 1, cell
                cells += [cell, *[Cell()] * (cell.width - 1)]
            rows.append(cells)
            self._cells += len(cells)
            if self._cells > limits.MANUSCRIPT_CELLS:
                raise InputError(
                    f"{self._name} is over the limit of {limits.MANUSCRIPT_CELLS:,} table cells."
                )
        self.grids.append(Grid(rows, len(self.lines)))

    def _text(self, element: Element, without: tuple[str, ...] = ("table",)) -> str:
        """Return an element's text, with its superscripts and citations marked."""

        def whole_range(found: re.Match[str]) -> str:
            first, last = int(found[1]), int(found[2])
            fits = 0 < last - first < _LONGEST_RANGE
            return ",".join(map(str, range(first, last + 1) if fits else (first, last)))

        text = _RANGE.sub(whole_range, "".join(self._pieces(element, without)))
        text = _CITED.sub(lambda found: cited_numbers(re.findall("[0-9]+", found[0])), text)
        return merge_superscripts(re.sub(r" *\n\s*", "\n", text)).strip()

    def _pieces(self, element: Element, without: tuple[str, ...]) -> Iterator[str]:
        """Yield the parts of an element's text, leaving out the children named in `without`."""
        yield _plain(element.text)
        for child in element:
            if not isinstance(child.tag, str):
                yield html.unescape(child.text or "")  # an entity that the DTD would define
            elif child.tag == "xref" and (numbers := self._cited(child)):
                yield f"{_OPENS}{','.join(map(str, numbers))}{_CLOSES}"
            elif child.tag not in (*without, "tex-math", "annotation", "fn"):
                inner = "".join(self._pieces(child, without))
                is_note = child.tag == "xref" and child.get("ref-type") in ("fn", "table-fn")
                if is_note:
                    inner = superscript("*")
                elif child.tag == "sup":
                    inner = _raised(strip_markup(inner))
                elif child.tag == "list-item":
                    inner = "\n• " + inner.strip().removeprefix("•").strip()
                yield f"{inner}\n" if child.tag in ("p", "break", "list") else inner
            yield _plain(child.tail)

    def _cited(self, xref: Element) -> list[int]:
        """Return the numbers of the references that a cross-reference cites."""
        ids = xref.get("rid", "").split()
        numbers = [self._numbers[one] for one in ids if one in self._numbers]
        shown = numbers_in("".join(map(str, xref.itertext()))[:200]) or ()
        # One link may stand for a whole range, and name only its first reference, or its ends.
        return list(shown) if numbers and set(numbers) < set(shown) else numbers


def _raised(text: str) -> str:
    """Mark the text of a `<sup>` as raised, around the links to references that it holds."""
    if _OPENS not in text:
        return superscript(text)
    # Raised words, as in "see 3", would make the whole of it no list of numbers.
    return "".join(
        part if not part or _OPENS in part or _WORD.search(part) else superscript(part)
        for part in re.split(f"({_OPENS}[0-9,]*{_CLOSES})", text)
    )


def _references(ref: Element, number: int) -> list[WrittenReference]:
    """Read a `<ref>`: one reference, or several if it lists them under one number."""
    citations = list(ref.iterchildren(*_CITATIONS))
    forms = [[one] for one in citations] or [list(ref.iter(*_CITATIONS)) or [ref]]
    if len(citations) == 2 and citations[0].tag != citations[1].tag:
        forms = [citations]  # one reference, both as fields and as printed
    return [_reference(some, number) for some in forms]


def _reference(forms: list[Element], number: int) -> WrittenReference:
    """Read one reference from its fields, or as printed if it is not a journal's article."""

    def first(*paths: str) -> str:
        found = (one for path in paths for form in forms for one in form.iterfind(f".//{path}"))
        return next(filter(None, map(_words, found)), "")

    def identifier(*kinds: str) -> str:
        tags = (
            ("pub-id", "pub-id-type"),
            ("ext-link", "ext-link-type"),
            ("object-id", "pub-id-type"),
        )
        found = (
            one.get(_HREF) or _words(one)
            for kind in kinds
            for tag, attribute in tags
            for form in forms
            for one in form.iterfind(f".//{tag}[@{attribute}='{kind}']")
        )
        return next(found, "")

    links = " ".join(one.get(_HREF, "") for form in forms for one in form.iter("ext-link", "uri"))
    printed = shorten_middle(_words(forms[-1]), _LONGEST_REFERENCE) or f"Reference {number}"
    reference = written_reference(number, printed, links)
    is_article = "journal" in forms[0].attrib.values() or first("volume")
    if is_article and first("article-title") and first("source"):
        people = (
            f"{one.findtext('surname')}, {one.findtext('given-names') or ''}"
            if one.find("surname") is not None
            else _words(one)
            for one in forms[0].iter("name", "string-name", "collab")
            if next(one.iterancestors()).get("person-group-type", "author") == "author"
        )
        pages = "-".join(filter(None, (first("fpage", "elocation-id"), first("lpage"))))
        fields = ExportedRecord(
            number,
            title=first("article-title"),
            authors=[clean(name) for name in people],
            date=first("year"),
            journal=first("source"),
            volume=first("volume"),
            pages=pages,
        ).reference(number)
        reference = replace(fields, pmid=reference.pmid, doi=reference.doi, pmcid=reference.pmcid)
    pmcid = re.search("[0-9]{1,9}", identifier("pmcid", "pmc"))
    return replace(
        reference,
        pmid=leading_pmid(identifier("pmid", "medline", "pubmed")) or reference.pmid,
        doi=find_doi(identifier("doi")) or reference.doi,
        pmcid=f"PMC{pmcid[0]}" if pmcid else reference.pmcid,
    )


def _words(element: Element) -> str:
    """Return an element's plain text, with a space between fields that have nothing between."""
    parts = [element.text or ""]
    for child in element:
        if not isinstance(child.tag, str):
            parts.append(html.unescape(child.text or ""))
        elif child.tag != "label" and child.get("pub-id-type", "doi") == "doi":
            is_bare = child.tag not in _INLINE and not child.tail and child.getnext() is not None
            gap = " " if child.tag == "surname" else ", " if child.tag == "name" else ". "
            text = _words(child)
            parts.append(text + (gap if text[-1:].isalnum() else " ") if is_bare else text)
        parts.append(child.tail or "")
    return _plain("".join(parts)).strip()


def _plain(text: str | None) -> str:
    """Clean XML's text, in which a line break is only a space."""
    return re.sub(r"\s+", " ", re.sub("[\ue000-\ue005]", "", clean(text))) if text else ""


def _span(cell: Element, attribute: str) -> int:
    """Return how many rows or columns a cell covers."""
    value = cell.get(attribute, "")
    return int(value) if re.fullmatch("[1-9][0-9]{0,3}", value) else 1
