"""MEDLINE text, the format of PubMed's .nbib files."""

import codecs
import re
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any

from Bio import Medline

from evgrade.pubmed.parsing import values
from evgrade.pubmed.parsing.headings import split_sections
from evgrade.pubmed.parsing.streams import MAX_RECORD_PARTS, ByteWindow
from evgrade.pubmed.publication import BadRecord, Details, Publication, RecordLink, Section
from evgrade.text_files import NOT_TEXT, CutOffFile, detect_encoding

RECORD_START = re.compile(rb"(?<![^\r\n])PMID-")
_TAG = r"[A-Z]{2,4}(?: *[-–—](?!\S)|(?<=PMID)-|  -)"
_FIELD = re.compile(rf"^({_TAG})(.*(?>(?:\n++ .*|\n(?!{_TAG}).+)*))", re.MULTILINE)
_TITLE = re.compile(r"^TI +-", re.MULTILINE)
_DOI = re.compile(r"(?<!\S)(\S++) \[doi\]")
_LOCATION = re.compile(r"(?<!\S)(\S++) \[pii\]")
_LINKED_PMID = re.compile(r"PMID: ?([0-9]+)")
_SUPPLIER = re.compile(r"^(?:Publisher|PIP|NASA|KIE|AIDS|AAMC): ")
_BOOK_TYPES = ("Book", "Book Chapter")  # XML has no such types; `is_book` says it in both

Fields = Mapping[str, Any]


def read_medline(window: ByteWindow) -> Iterator[Publication | BadRecord]:
    """Stream the records of MEDLINE text. A file that is cut off raises after its whole records."""
    previous: Fields = {}
    for number, (text, is_last) in enumerate(_split_records(window), 1):
        fields: Fields = {}
        try:
            if text is None:
                raise values.UnreadableRecord(f"it {NOT_TEXT}")
            fields = _parse_fields(text)
            if is_last and _is_cut_off(text, fields, previous):
                raise CutOffFile(window.name)
            yield _to_publication(fields)
        except values.UnreadableRecord as error:
            pmid = values.optional_pmid(fields.get("PMID"))
            known_as = f" (PMID {pmid})" if pmid else ""
            yield BadRecord(f"{window.name}, record {number}{known_as}", str(error))
        previous = fields


def _split_records(window: ByteWindow) -> Iterator[tuple[str | None, bool]]:
    """Yield each record's text, or None if it cannot be decoded, and whether it is the last."""
    is_last = False
    while not is_last:
        end = 0
        while (end := window.find(b"PMID-", end + 1)) > 0:
            if window.data.endswith((b"\n", b"\r", codecs.BOM_UTF8), 0, end):
                break
        is_last = end < 0
        data = bytes(window.data if is_last else window.data[:end])
        del window.data[: max(end, 0)]
        # Record by record, since exports that were joined into one file may differ.
        if (encoding := detect_encoding(data)) is None:
            yield None, is_last
            continue
        block = _normalise_whitespace(data.decode(encoding))
        title = _TITLE.search(block)
        if title and _TITLE.search(block, title.end()):  # a record has lost its PMID line
            records = [
                part for part in block.split("\n\n", MAX_RECORD_PARTS) if _FIELD.search(part)
            ]
        else:
            records = [block] if title or block.startswith("PMID-") else []  # else a preamble
        for number, record in enumerate(records, 1):
            yield record, is_last and number == len(records)


def _normalise_whitespace(block: str) -> str:
    text = block.replace("\r\n", "\n").replace("\r", "\n")
    # A byte-order mark is left inside where files were joined; PostgreSQL cannot store NUL.
    return text.replace("\xa0", " ").replace("\ufeff", "").replace("\0", "")


def _parse_fields(text: str) -> Fields:
    if text.count("\n") > MAX_RECORD_PARTS:
        raise values.UnreadableRecord(f"it is over the limit of {MAX_RECORD_PARTS:,} lines")
    # Unwrapped first: Biopython takes each line of a repeatable field for a value of its own.
    return Medline.read(
        f"{tag[:-1].strip():<4}- {values.clean(value)}" for tag, value in _FIELD.findall(text)
    )


def _is_cut_off(text: str, fields: Fields, previous: Fields) -> bool:
    """Whether the last record is cut off, going by the fields with which PubMed closes each."""
    if _has_closing_fields(fields):
        return False
    if previous:
        return _has_closing_fields(previous) and ("STAT" in fields or not text.endswith("\n"))
    return "STAT" in fields and not text.endswith("\n")


def _has_closing_fields(fields: Fields) -> bool:
    return "SO" in fields or ("BTI" in fields and "AID" in fields)


def _to_publication(fields: Fields) -> Publication:
    def each(tag: str) -> list[str]:
        found = fields.get(tag, [])
        return [found] if isinstance(found, str) else found

    def text(tag: str) -> str:
        return " ".join(each(tag))

    return Publication(
        pmid=values.parse_pmid(text("PMID")),
        title=values.choose_title(text("TI") or text("BTI") or text("TT"), text("TT")),
        sections=split_sections(text("AB")) or _english_other_abstract(each("OAB"), each("OABL")),
        year=values.first_year(text("DP")),
        doi=values.first_doi(_DOI.findall(f"{text('AID')} {text('LID')}")),
        journal=text("JT") or text("TA") or text("BTI"),
        journal_id=text("JID"),
        publication_types=values.distinct(name for name in each("PT") if name not in _BOOK_TYPES),
        mesh=values.distinct(heading.partition("/")[0].lstrip("*") for heading in each("MH")),
        corrections=values.sorted_links(
            RecordLink(kind, _linked_pmid(link))
            for tag, kind in values.CORRECTION_KINDS.items()
            if tag in fields
            for link in each(tag)
        ),
        registry_ids=values.registry_ids(source.partition("/")[::2] for source in each("SI")),
        is_book="BTI" in fields,
        revised=_parse_yyyymmdd(text("LR") or text("DRDT")),
        details=Details(
            authors=values.join_authors(each("AU"), each("CN")),
            journal_abbreviations=values.distinct(each("TA")),
            volume=text("VI"),
            issue=text("IP"),
            pages=text("PG"),
            article_number=values.article_number(_LOCATION.findall(text("LID"))),
            electronic_date=_parse_yyyymmdd(text("DEP")),
            pmcid=values.parse_pmcid(text("PMC")),
            languages=values.distinct(each("LA")),
            vernacular_title=text("TT"),
        ),
    )


def _parse_yyyymmdd(digits: str) -> date | None:
    return values.parse_date(digits[:4], digits[4:6], digits[6:])


def _english_other_abstract(abstracts: list[str], languages: list[str]) -> tuple[Section, ...]:
    for abstract, language in zip(abstracts, languages or ["eng"], strict=False):
        if language == "eng":
            return split_sections(_SUPPLIER.sub("", abstract))
    return ()


def _linked_pmid(link: str) -> int | None:
    match = _LINKED_PMID.search(link)
    return values.optional_pmid(match[1]) if match else None
