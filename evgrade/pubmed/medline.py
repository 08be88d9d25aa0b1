"""MEDLINE text, the format of PubMed's .nbib files."""

import io
import re
from collections.abc import Iterator, Mapping
from typing import Any

from Bio import Medline

from evgrade.pubmed import values
from evgrade.pubmed.headings import split_sections
from evgrade.pubmed.publication import BadRecord, Correction, Publication
from evgrade.pubmed.streams import Window

RECORD_START = re.compile(rb"^PMID-", re.MULTILINE)
_CONTINUATION = re.compile(r"\n[ \t]+")
_FIELD = re.compile(r"^(?=[A-Z ]{4}-)[A-Z]{2,4} *-.*", re.MULTILINE)
_DOI = re.compile(r"(?<!\S)(\S+) \[doi\]")
_LINKED_PMID = re.compile(r"PMID: ?([0-9]+)")

Fields = Mapping[str, Any]


def parse_medline(text: str, name: str) -> Iterator[Publication | BadRecord]:
    """The records of MEDLINE text that is already in memory."""
    return read_medline(Window(io.BytesIO(text.encode()), name))


def read_medline(window: Window) -> Iterator[Publication | BadRecord]:
    window.data[:0] = b"\n"
    number = 0
    end = window.find(b"\nPMID-")
    while end >= 0:
        del window.data[: end + 1]
        end = window.find(b"\nPMID-")
        number += 1
        try:
            yield _publication(_fields(window.data[:end] if end >= 0 else window.data))
        except values.UnreadableRecord as error:
            yield BadRecord(f"{window.name}, record {number}", str(error))


def _fields(record: bytearray) -> Fields:
    try:
        text = record.decode().replace("\0", "")
    except UnicodeDecodeError:
        raise values.UnreadableRecord("it is not UTF-8 text") from None
    # Biopython would take each wrapped line of a repeatable field for a value of its own.
    return Medline.read(_FIELD.findall(_CONTINUATION.sub(" ", text)))


def _publication(fields: Fields) -> Publication:
    def text(tag: str) -> str:
        value = fields.get(tag, "")
        return values.clean(value if isinstance(value, str) else " ".join(value))

    def each(tag: str) -> list[str]:
        return [values.clean(value) for value in fields.get(tag, ())]

    revised = text("LR") or text("DRDT")
    return Publication(
        pmid=values.pmid(text("PMID")),
        title=text("TI") or text("BTI") or text("TT"),
        sections=split_sections(text("AB")),
        year=values.year(text("DP")),
        doi=values.doi(_DOI.findall(f"{text('AID')} {text('LID')}")),
        journal=text("JT") or text("TA") or text("BTI"),
        journal_id=text("JID"),
        publication_types=values.distinct(each("PT")),
        mesh=values.distinct(heading.partition("/")[0].lstrip("*") for heading in each("MH")),
        corrections=values.in_order(
            Correction(kind, _linked_pmid(link))
            for tag, kind in values.CORRECTION_KINDS.items()
            for link in each(tag)
        ),
        registry_ids=values.registry_ids(source.partition("/")[::2] for source in each("SI")),
        is_book="BTI" in fields,
        revised=values.day(revised[:4], revised[4:6], revised[6:]),
    )


def _linked_pmid(link: str) -> int | None:
    match = _LINKED_PMID.search(link)
    return values.optional_pmid(match[1]) if match else None
