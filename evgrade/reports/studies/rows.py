"""The evidence table's rows. Their keys are public: only add to them."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from evgrade.domain.grading.results import CitationOutcome, Result
from evgrade.pubmed.publication import pubmed_url
from evgrade.readers.appraised_record import AppraisedRecord
from evgrade.reports.digest import StudyLoader
from evgrade.reports.wording.studies import (
    change_note,
    corrections_of,
    deciding_first,
    is_appraised,
    quality_of,
)

COLUMNS = (
    "id", "author_year", "pmid", "url", "status", "level", "deciding", "design", "sample_size",
    "population", "intervention", "outcome", "outcome_type", "effect", "direction", "quality",
    "note", "corrections", "title", "source", "year", "doi", "citation", "recommendation", "grade",
    "out_of_date",
)  # fmt: skip
_BATCH = 2_000

Cited = tuple[Result, CitationOutcome]
StudyRow = dict[str, Any]


def study_rows(results: Iterable[Result], load_studies: StudyLoader) -> Iterator[StudyRow]:
    """Every citation has one, with an item's deciding studies first."""
    cited = ((result, entry) for result in results for entry in deciding_first(result.citations))
    for result, entry, record in with_records(cited, load_studies):
        row = dict.fromkeys(COLUMNS) | _of_citation(result, entry)
        if record:
            row |= _of_record(record)
        if record and is_appraised(entry):
            row |= _of_findings(record)
            row["level"] = entry.level or record.appraisal.level
        yield row


def with_records(
    cited: Iterable[Cited], load_studies: StudyLoader
) -> Iterator[tuple[Result, CitationOutcome, AppraisedRecord | None]]:
    cited = iter(cited)
    while batch := list(islice(cited, _BATCH)):
        sightings = [result.sighting(entry) for result, entry in batch]
        records = load_studies(list(dict.fromkeys(filter(None, sightings))))
        for (result, entry), sighting in zip(batch, sightings, strict=True):
            yield result, entry, records[sighting] if sighting else None


def _of_citation(result: Result, entry: CitationOutcome) -> dict[str, Any]:
    return {
        "id": result.id,
        "author_year": entry.author_year,
        "pmid": entry.pmid,
        "url": entry.pmid and pubmed_url(entry.pmid),
        "status": str(entry.status),
        "deciding": entry.deciding,
        "note": "; ".join(filter(None, (change_note(entry), entry.cause, entry.warning))) or None,
        "citation": entry.citation,
        "recommendation": result.recommendation,
        "grade": result.grade,
        "out_of_date": "; ".join(map(str, result.out_of_date)) or None,
    }


def _of_record(record: AppraisedRecord) -> dict[str, Any]:
    paper = record.publication
    return {"title": paper.title, "source": paper.source, "year": paper.year, "doi": paper.doi}


def _of_findings(record: AppraisedRecord) -> dict[str, Any]:
    found = record.appraisal
    return {
        "design": str(found.design),
        "sample_size": found.sample_size,
        "population": found.population,
        "intervention": found.intervention,
        "outcome": found.main_outcome,
        "outcome_type": found.outcome_type and str(found.outcome_type),
        "effect": found.effect and str(found.effect),
        "direction": found.direction and str(found.direction),
        "quality": quality_of(record) or None,
        "corrections": "; ".join(corrections_of(record)) or None,
    }
