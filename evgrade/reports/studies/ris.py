"""The cited studies in RIS, for a reference manager: each once, with notes on what cites it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from evgrade.domain.grading.results import CitationOutcome, Result
from evgrade.pubmed.publication import Publication, pubmed_url, surname
from evgrade.readers.appraised_record import AppraisedRecord
from evgrade.reports.output import text_output
from evgrade.reports.studies.rows import Cited, with_records
from evgrade.reports.summary import StudyLoader
from evgrade.reports.tables.terminal import printable
from evgrade.reports.wording.findings import design_name
from evgrade.reports.wording.studies import (
    correction_notes,
    is_appraised,
    level_or_status,
    quality_summary,
)
from evgrade.wording import counted

MOST_NOTES = 50

Line = tuple[str, object]


@dataclass(slots=True)
class _Study:
    cited: Cited
    notes: list[str] = field(default_factory=list)
    items: int = 0


def write_ris(results: Iterable[Result], load_studies: StudyLoader, out: Path | None) -> None:
    """Write each cited study once, as RIS for a reference manager."""
    studies: dict[int | str, _Study] = {}
    for result in results:
        for entry in result.citations:
            if (study := studies.get(key := entry.pmid or entry.citation)) is None:
                study = studies[key] = _Study(
                    (Result("", "", result.appraiser, reader=result.reader), entry)
                )
            study.items += 1
            if study.items <= MOST_NOTES:
                study.notes.append(f"Cited by {result.id}: {level_or_status(entry)}.")
    found = with_records((study.cited for study in studies.values()), load_studies)
    with text_output(out) as stream:
        for study, (_, entry, record) in zip(studies.values(), found, strict=True):
            for tag, value in _lines(study, entry, record):
                if value:
                    stream.write(f"{tag}  - {printable(str(value))}\r\n")
            stream.write("ER  - \r\n\r\n")


def _lines(study: _Study, entry: CitationOutcome, record: AppraisedRecord | None) -> Iterator[Line]:
    """Yield the RIS tags and values for one cited study."""
    if record:
        yield from _bibliographic(record.publication)
    else:
        yield from (("TY", "GEN"), ("TI", entry.citation))
    yield "LB", entry.author_year
    if entry.pmid:
        yield from (("DB", "PubMed"), ("AN", entry.pmid), ("UR", pubmed_url(entry.pmid)))
    if entry.is_retracted:
        yield "KW", "Retracted Publication"
    if record and is_appraised(entry):
        size = record.appraisal.sample_size
        about = design_name(record.appraisal.design) + (f", n = {size:,}" if size else "")
        yield "N1", f"Read by evgrade as: {about}. {quality_summary(record)}".strip()
        yield from (("N1", correction) for correction in correction_notes(record))
    yield from (("N1", note) for note in study.notes)
    if study.items > MOST_NOTES:
        yield "N1", f"Cited by {counted(study.items - MOST_NOTES, 'more item')}."


def _bibliographic(paper: Publication) -> Iterator[Line]:
    """Yield the RIS tags and values for a paper's authors, title and source."""
    details = paper.details
    yield "TY", "CHAP" if paper.is_book else "JOUR"
    yield from (("AU", _inverted(author)) for author in details.authors)
    yield from (("TI", paper.title), ("T2", paper.journal), ("PY", paper.year))
    yield "J2", next(iter(details.journal_abbreviations), None)
    yield from (("VL", details.volume), ("IS", details.issue))
    if pages := re.fullmatch(r"([0-9]+)-([0-9]+)", details.pages):
        first, last = pages.groups()
        yield from (("SP", first), ("EP", first[: -len(last)] + last))  # NLM writes 1723-31
    else:
        yield "SP", details.pages or details.article_number
    yield from (("DO", paper.doi), ("AB", paper.abstract))


def _inverted(author: str) -> str:
    """Write an author as RIS wants: "Berg, J.A., Jr". A comma after a group keeps it whole."""
    family = surname(author)
    initials, _, suffix = author[len(family) :].strip().partition(" ")
    given = "".join(f"{letter}." for letter in initials)
    return f"{family}, {given}{', ' if suffix else ''}{suffix}".strip()
