"""EndNote's XML, which Mendeley and Zotero also write, and which is in Word's citation fields."""

import re
from collections.abc import Iterator
from functools import partial
from typing import cast

from lxml import etree

from evgrade.domain.errors import InputError
from evgrade.inputs import limits
from evgrade.inputs.formats.base import Content
from evgrade.inputs.references.exported import ExportedRecord, export_format, leading_pmid
from evgrade.inputs.text import clean

_PUBMED_DATABASE = re.compile(r"pubmed|medline|\bnlm\b")
_BLOCK = 64 * 1024


def endnote_record(line: int, record: etree._Element) -> ExportedRecord:
    """Make a record of one `<record>` element."""

    def every(*paths: str) -> list[str]:
        found = (element for path in paths for element in record.iterfind(path))
        texts = ("".join(map(str, element.itertext())).replace("\r", "\n") for element in found)
        return [clean(text).strip() for text in texts if text.strip()]

    def first(*paths: str) -> str:
        return next(iter(every(*paths)), "")

    databases = " ".join(every("remote-database-name", "remote-database-provider")).lower()
    links = every("urls//url")
    accession = first("accession-num")
    candidates = []
    if "embase" in databases or "embase.com" in " ".join(links):
        candidates = every("custom5")
    elif "scopus" in databases:
        candidates = every("custom2")
    elif _PUBMED_DATABASE.search(databases):
        candidates = [accession]
    return ExportedRecord(
        line,
        leading_pmid(*candidates),
        dois=every("electronic-resource-num", "doi"),
        links=links,
        notes=every("accession-num", "notes", "custom1", "custom2", "custom3", "pmcid"),
        title=first("titles/title"),
        authors=every("contributors/authors/author"),
        date=first("dates/year", "dates/pub-dates/date"),
        journal=first("periodical/abbr-1", "titles/secondary-title", "periodical/full-title"),
        volume=first("volume"),
        pages=first("pages"),
        # Mendeley puts the PMID here and names no database, but so may others put their own number.
        likely_pmid=None if databases else leading_pmid(accession),
    )


def _recognises(content: Content) -> bool:
    """Whether a file is XML with `<records>`, told by its bytes as it is one long line."""
    return content.sniffed.startswith("<") and bool(re.search(r"<records[\s/>]", content.sniffed))


def _records(content: Content) -> Iterator[ExportedRecord]:
    """Yield the file's records, parsing it a block at a time."""
    problems = content.problems
    if "<!ENTITY" in content.sniffed:
        raise InputError(f"{problems.name} defines XML entities, which no export does.")
    parser = etree.XMLPullParser(
        tag="record", resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    problems.unit = "reference"
    number = pending = 0
    content.data.seek(0)
    try:
        for block in iter(partial(content.data.read, _BLOCK), b""):
            parser.feed(block)
            pending += len(block)
            for _, found in parser.read_events():
                record = cast(etree._Element, found)
                number, pending = number + 1, 0
                yield endnote_record(number, record)
                _free_record(record)
            if pending > limits.XML_RECORD_BYTES:
                raise problems.fatal(
                    number + 1,
                    f"it is over the limit of {limits.XML_RECORD_BYTES // limits.MEGABYTE} MB.",
                )
        parser.close()
    except etree.XMLSyntaxError as error:
        raise problems.fatal(
            number + 1, f"the XML is damaged or cut off ({error.msg}). Export again."
        ) from error


def _free_record(record: etree._Element) -> None:
    """Drop all that has been read, so that memory stays flat."""
    record.clear()
    for element in (record, *record.iterancestors()):
        parent = element.getparent()
        while parent is not None and element.getprevious() is not None:
            del parent[0]


FORMAT = export_format("EndNote XML", _recognises, _records)
