"""PubMed XML, streamed.

The file is cut into records before any is parsed. So a malformed record costs only itself, no DTD
or entity ever reaches the parser, and the bulky parts that evgrade does not keep are never parsed.
"""

import re
from collections.abc import Callable, Iterable, Iterator

from lxml import etree

from evgrade.domain.errors import InputError
from evgrade.pubmed.parsing.streams import MAX_RECORD_PARTS, ByteWindow
from evgrade.pubmed.parsing.values import UnreadableRecord, clean
from evgrade.pubmed.parsing.xml_record import read_article, read_book, read_pmid_and_version
from evgrade.pubmed.publication import BadRecord, Deletion, Publication
from evgrade.text_files import CutOffFile

_SETS = {b"PubmedArticleSet", b"PubmedBookArticleSet", b"MedlineCitationSet", b"BookDocumentSet"}
_READERS = {
    "PubmedArticle": read_article,
    "MedlineCitation": read_article,
    "PubmedBookArticle": read_book,
    "BookDocument": read_book,
}
_DELETIONS = {"DeleteCitation", "DeleteDocument"}
_RECORDS = {name.encode() for name in (*_READERS, *_DELETIONS)}
# Each with the searches for its start and end. Reference lists nest, and the history comes last.
_UNUSED = [
    (b"<ReferenceList", b"</ReferenceList>", bytearray.find, bytearray.rfind),
    (b"<History", b"</History>", bytearray.rfind, bytearray.find),
]
_INVESTIGATORS = [(b"<InvestigatorList", b"</InvestigatorList>", bytearray.find, bytearray.find)]
# A book can have two such lists.
_AUTHORS = [(b"<AuthorList", b"</AuthorList>", bytearray.find, bytearray.find)]
# Declared for every record, as the file may declare them on its root or leave them to the DTD.
_NAMESPACES = (
    b'<r xmlns:mml="http://www.w3.org/1998/Math/MathML" xmlns:xlink="http://www.w3.org/1999/xlink">'
)
_TAG = re.compile(rb"<(?:!--|([/?!]?[\w:.-]++)[^<>]*+>)")
_DECLARED_ENCODING = re.compile(rb"""encoding=["'](iso-8859-15?|windows-1252)["']""", re.I)
_FIRST_PMID = re.compile(rb"<PMID[^<>]*>\s*([0-9]{1,9})\s*<")

Record = Publication | Deletion | BadRecord


def read_xml(window: ByteWindow) -> Iterator[Record]:
    """Stream the records and deletions of PubMed XML."""
    declared = _DECLARED_ENCODING.search(window.data, 0, 100)
    parser = etree.XMLParser(
        encoding=declared[1].decode() if declared else "utf-8",
        resolve_entities=False,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    for number, (name, markup) in enumerate(_split_records(window), 1):
        _cut_out(_UNUSED, markup)
        try:
            if name not in _RECORDS:
                raise UnreadableRecord(f"<{name[:40].decode()}> is not a PubMed record")
            element = _parse_record(markup, parser)
            if element.tag in _READERS:
                yield _READERS[element.tag](element)
            elif element.tag in _DELETIONS:
                yield from _read_deletions(element, f"{window.name}, record {number}")
            else:
                raise UnreadableRecord("it is in an XML namespace that PubMed does not use")
        except UnreadableRecord as error:
            pmid = _FIRST_PMID.search(markup)
            known_as = f" (PMID {pmid[1].decode()})" if pmid else ""
            where = f"{window.name}, record {number}{known_as}"
            yield BadRecord(where, str(error), int(pmid[1]) if pmid else None)


def _split_records(window: ByteWindow) -> Iterator[tuple[bytes, bytearray]]:
    """Yield each record's tag name and markup, and the first tag of anything among them."""
    data = window.data
    is_pubmed = in_set = in_stray_markup = False
    while tag := _next_tag(window):
        name, length = tag
        is_empty = data[length - 2 : length] == b"/>"
        if name in _RECORDS:
            is_pubmed, in_stray_markup = True, False
            if not is_empty:
                length = _record_length(window, name)
            yield name, data[:length]
        elif name in _SETS:
            is_pubmed, in_set = True, not is_empty
        elif name.startswith(b"/"):
            in_set = in_set and name[1:] not in _SETS
        elif name == b"!ENTITY":
            raise InputError(
                f"{window.name} declares XML entities, which PubMed's files never do. "
                "Export it from PubMed again."
            )
        elif not name.startswith((b"?", b"!")) and not in_stray_markup:
            if not is_pubmed:
                raise InputError(
                    f"{window.name} is not PubMed XML: it holds <{name[:40].decode()}> "
                    "where <PubmedArticleSet> is expected."
                )
            in_stray_markup = True
            yield name, data[:length]
        del data[:length]
    if in_set or not is_pubmed or b"<" in data:
        raise CutOffFile(window.name)


def _next_tag(window: ByteWindow) -> tuple[bytes, int] | None:
    """Advance to the next tag outside comments, and return its name and length."""
    data, searched = window.data, 0
    while True:
        tag = _TAG.search(data, searched)
        if tag is None:
            opening = data.rfind(b"<", searched)
            searched = opening if opening > data.rfind(b">", searched) else len(data)
            if window.find(b">", len(data)) < 0:
                return None
            continue
        name, (start, end) = tag[1], tag.span()
        del data[:start]
        if name:
            return bytes(name), end - start
        if (end := window.find(b"-->")) < 0:
            return None
        del data[:end]
        searched = 0


def _record_length(window: ByteWindow, name: bytes) -> int:
    """Measure the record at the window's start, to its end tag or else to the next record."""
    data = window.data
    index, tag_end = len(name), 0
    while (index := window.find(name, index)) >= 0:
        after = index + len(name)
        if tag_end < after and (tag_end := window.find(b">", after)) < 0:
            break
        if data[after] in b"> \t\r\n":
            if data[index - 2 : index] == b"</":
                return tag_end + 1
            if data[index - 1 : index] == b"<":
                return index - 1
        index = after
    raise CutOffFile(window.name)


def _parse_record(markup: bytearray, parser: etree.XMLParser) -> etree._Element:
    # A faulty or endless list of people is no reason to lose the study.
    for people in (_INVESTIGATORS, _AUTHORS):
        try:
            return _parse_markup(markup, parser)
        except UnreadableRecord:
            _cut_out(people, markup)
    return _parse_markup(markup, parser)


def _cut_out(parts: Iterable[tuple[bytes, bytes, Callable, Callable]], markup: bytearray) -> None:
    for opening, closing, find_start, find_end in parts:
        start = find_start(markup, opening)
        if start >= 0 and (end := find_end(markup, closing, start)) >= 0:
            del markup[start : end + len(closing)]


def _parse_markup(markup: bytearray, parser: etree.XMLParser) -> etree._Element:
    if len(markup) > MAX_RECORD_PARTS and sum(map(markup.count, b"<=")) > MAX_RECORD_PARTS:
        raise UnreadableRecord(f"it is over the limit of {MAX_RECORD_PARTS:,} tags and attributes")
    try:
        return etree.fromstring(b"".join((_NAMESPACES, markup, b"</r>")), parser)[0]
    except etree.XMLSyntaxError as error:
        problem = error.msg.partition(", line")[0]  # it counts lines from the record's start
        raise UnreadableRecord(f"its XML is malformed ({clean(problem)[:200]})") from None


def _read_deletions(element: etree._Element, where: str) -> Iterator[Deletion | BadRecord]:
    for pmid in element.iter("PMID"):
        try:
            yield read_pmid_and_version(pmid)
        except UnreadableRecord as error:
            yield BadRecord(where, str(error))
