"""The evidence table's rows. Their keys are public: only add to them."""

from collections.abc import Iterable, Iterator
from typing import Any

from more_itertools import chunked

from evgrade.domain.grading.results import CitationOutcome, Result, StudySnapshot
from evgrade.domain.ratings import Rating
from evgrade.inputs.columns import STUDY_COLUMNS
from evgrade.memo import Memo
from evgrade.pubmed.publication import pubmed_url
from evgrade.readers.appraised_record import AppraisedRecord
from evgrade.reports.summary import StudyLoader
from evgrade.reports.wording import ratings
from evgrade.reports.wording.studies import (
    change_note,
    correction_notes,
    deciding_first,
    is_appraised,
    quality_summary,
)

_BATCH = 2_000
_REMEMBERED_STUDIES = 50_000

Cited = tuple[Result, CitationOutcome]
StudyRow = dict[str, Any]
_Description = tuple[dict[str, Any], dict[str, Any]]  # the columns of a record, and of its findings


def study_rows(results: Iterable[Result], load_studies: StudyLoader) -> Iterator[StudyRow]:
    """Yield the evidence table: a row for each citation, an item's deciding studies first.

    Each has all of STUDY_COLUMNS, in order. A study is described once, however many cite it.
    """
    described: dict[StudySnapshot, _Description] = {}
    for batch in chunked(_citations(results), _BATCH):
        if len(described) > _REMEMBERED_STUDIES:
            described.clear()
        new = {snapshot for _, _, snapshot in batch if snapshot and snapshot not in described}
        if new:
            described |= {
                each: _describe(record) for each, record in load_studies(list(new)).items()
            }
        for item, entry, snapshot in batch:
            row = item | _citation_columns[entry]
            if snapshot:
                record, findings = described[snapshot]
                row |= record
                if is_appraised(entry):
                    row |= findings
                    row["level"] = entry.level or findings["level"]
            yield row


def _citations(
    results: Iterable[Result],
) -> Iterator[tuple[StudyRow, CitationOutcome, StudySnapshot | None]]:
    """Yield each citation, with a row that has its item's columns and the study that was read."""
    empty = dict.fromkeys(STUDY_COLUMNS)
    for result in results:
        item = empty | _item_columns(result)
        for entry in deciding_first(result.citations):
            yield item, entry, result.snapshot_of(entry)


def with_records(
    cited: Iterable[Cited], load_studies: StudyLoader
) -> Iterator[tuple[Result, CitationOutcome, AppraisedRecord | None]]:
    """Pair each citation with the record that was read for it, loading them in batches."""
    for batch in chunked(cited, _BATCH):
        snapshots = [result.snapshot_of(entry) for result, entry in batch]
        records = load_studies(list(dict.fromkeys(filter(None, snapshots))))
        for (result, entry), snapshot in zip(batch, snapshots, strict=True):
            yield result, entry, records[snapshot] if snapshot else None


def _item_columns(result: Result) -> dict[str, Any]:
    return {
        "id": result.id,
        "recommendation": result.recommendation,
        "grade": result.grade,
        "question": result.question,
        "claimed_grade": result.claimed_grade,
        "claimed_rating": result.claimed_rating,
        "out_of_date": "; ".join(map(str, result.out_of_date)) or None,
        "support": result.support and str(result.support),
        **(_rating_columns(result.rating) if result.rating else {}),
    }


@Memo
def _citation_columns(entry: CitationOutcome) -> dict[str, Any]:
    return {
        "author_year": entry.author_year,
        "pmid": entry.pmid,
        "url": entry.pmid and pubmed_url(entry.pmid),
        "status": str(entry.status),
        "deciding": entry.deciding,
        "note": "; ".join(filter(None, (change_note(entry), entry.cause, entry.warning))) or None,
        "citation": entry.citation,
        "stance": entry.stance and str(entry.stance),
        "quote": entry.quote,
    }


def _rating_columns(rating: Rating) -> dict[str, Any]:
    """The item's rating and, for GRADE, its evidence profile."""
    columns: dict[str, Any] = {
        "rating_scale": rating.scale,
        "rating_value": rating.value,
        "rating_range": "; ".join(rating.range) or None,
    }
    if not (profile := rating.profile):
        return columns
    notes = (
        f"{domain.words.capitalize()}{f', by {each.by}' if each.by else ''}: {each.reason}"
        for domain, each in rating.domains.items()
    )
    return columns | {
        "profile_outcome": profile.outcome,
        "profile_studies": profile.studies,
        "profile_participants": profile.participants,
        "profile_effect": ratings.effect_text(profile),
        **{domain.value: each.judgement for domain, each in rating.domains.items()},
        "certainty": ratings.with_symbols(rating),
        "certainty_notes": rating.reason if rating.stated_by else " ".join(notes),
        "statement": profile.statement,
    }


def _describe(record: AppraisedRecord) -> _Description:
    return _record_columns(record), _finding_columns(record)


def _record_columns(record: AppraisedRecord) -> dict[str, Any]:
    paper = record.publication
    return {"title": paper.title, "source": paper.source, "year": paper.year, "doi": paper.doi}


def _finding_columns(record: AppraisedRecord) -> dict[str, Any]:
    found = record.appraisal
    return {
        "level": found.level,
        "design": str(found.design),
        "sample_size": found.sample_size,
        "population": found.population,
        "intervention": found.intervention,
        "comparator": found.comparator,
        "outcome": found.main_outcome,
        "outcome_type": found.outcome_type and str(found.outcome_type),
        "effect": found.effect and str(found.effect),
        "direction": found.direction and str(found.direction),
        "quality": quality_summary(record) or None,
        "corrections": "; ".join(correction_notes(record)) or None,
    }
