"""PubMed XML, streamed.

The file is cut into records before any is parsed. So a malformed record costs only itself, no DTD
or entity ever reaches the parser, and the bulky parts that evgrade does not keep are never parsed.
"""

import re
from collections.abc import Iterator

from lxml import etree

from evgrade.errors import InputError
from evgrade.pubmed.publication import BadRecord, Deletion, Publication
from evgrade.pubmed.streams import CutOffFile, Window
from evgrade.pubmed.values import UnreadableRecord
from evgrade.pubmed.xml_record import read_article, read_book, read_identity

_SETS = {b"PubmedArticleSet", b"PubmedBookArticleSet", b"MedlineCitationSet", b"BookDocumentSet"}
_READERS = {
    "PubmedArticle": read_article,
    "MedlineCitation": read_article,
    "PubmedBookArticle": read_book,
    "BookDocument": read_book,
}
_DELETIONS = {"DeleteCitation", "DeleteDocument"}
_RECORDS = {name.encode() for name in (*_READERS, *_DELETIONS)}
# Each with the search for its end: reference lists nest, and a book can have two author lists.
_UNUSED = [
    (b"<ReferenceList", b"</ReferenceList>", bytearray.rfind),
    (b"<AuthorList", b"</AuthorList>", bytearray.find),
    (b"<History", b"</History>", bytearray.find),
]
_TAG = re.compile(rb"<(?:!--|([/?!]?[\w:.-]++)[^<>]*+>)")
_DECLARED_ENCODING = re.compile(rb"""encoding=["']((?:iso-8859-|windows-125)[0-9]+)""", re.I)
_FIRST_PMID = re.compile(rb"<PMID[^<>]*>\s*([0-9]{1,9})\s*<")


def read_xml(window: Window) -> Iterator[Publication | Deletion | BadRecord]:
    declared = _DECLARED_ENCODING.search(window.data, 0, 100)
    parser = etree.XMLParser(
        encoding=declared[1].decode() if declared else "utf-8",
        resolve_entities=False,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    for number, markup in enumerate(_split(window), 1):
        try:
            element = _parse(markup, parser)
            if element.tag in _DELETIONS:
                yield from _deletions(element, f"{window.name}, record {number}")
            elif element.tag in _READERS:
                yield _READERS[element.tag](element)
            else:
                raise UnreadableRecord(f"<{element.tag[:40]}> is not a PubMed record")
        except UnreadableRecord as error:
            pmid = _FIRST_PMID.search(markup)
            known_as = f" (PMID {pmid[1].decode()})" if pmid else ""
            yield BadRecord(f"{window.name}, record {number}{known_as}", str(error))


def _split(window: Window) -> Iterator[bytearray]:
    """The markup of each child of the root, or of the root if that is itself a record."""
    data = window.data
    is_pubmed = in_set = False
    while tag := _next_tag(window):
        name, length = tag
        is_empty = data[length - 2 : length] == b"/>"
        if name == b"!ENTITY":
            raise InputError(f"{window.name} declares XML entities, which PubMed files never do.")
        if name in _SETS:
            is_pubmed, in_set = True, not is_empty
        elif name.startswith(b"/"):
            in_set = in_set and name[1:] not in _SETS
        elif not name.startswith((b"?", b"!")):
            if not in_set and name not in _RECORDS:
                raise InputError(
                    f"{window.name} is not PubMed XML: it holds <{name[:40].decode()}> "
                    "where <PubmedArticleSet> is expected."
                )
            is_pubmed = True
            if not is_empty:
                length = _element_length(window, name)
            yield data[:length]
        del data[:length]
    if in_set or not is_pubmed or b"<" in data:
        raise CutOffFile(window.name)


def _next_tag(window: Window) -> tuple[bytes, int] | None:
    """Moves to the next tag outside comments, and gives its name and length."""
    data = window.data
    while True:
        tag = _TAG.search(data)
        if tag is None:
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


def _element_length(window: Window, name: bytes) -> int:
    """Up to the end tag or, if that is lost, up to the next element of the same name."""
    data = window.data
    index = len(name)
    while (index := window.find(name, index)) >= 0:
        after = index + len(name)
        end = window.find(b">", after)
        if end < 0:
            break
        if data[after] in b"> \t\r\n":
            if data[index - 2 : index] == b"</":
                return end + 1
            if data[index - 1 : index] == b"<":
                return index - 1
        index = after
    raise CutOffFile(window.name)


def _parse(markup: bytearray, parser: etree.XMLParser) -> etree._Element:
    for opening, closing, find_end in _UNUSED:
        start = markup.find(opening)
        if start >= 0 and (end := find_end(markup, closing, start)) >= 0:
            markup = markup[:start] + markup[end + len(closing) :]
    try:
        return etree.fromstring(bytes(markup), parser)
    except etree.XMLSyntaxError as error:
        raise UnreadableRecord(f"its XML is malformed ({error.msg[:200]})") from None


def _deletions(element: etree._Element, where: str) -> Iterator[Deletion | BadRecord]:
    for pmid in element.iter("PMID"):
        try:
            yield read_identity(pmid)
        except UnreadableRecord as error:
            yield BadRecord(where, str(error))
