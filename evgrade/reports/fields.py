"""Values as the plain dictionaries that programs get. Their keys are public: only add to them."""

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import orjson
from msgspec.structs import asdict

from evgrade.domain.findings.corrections import FindingCorrection
from evgrade.domain.grading.results import CitationOutcome, InputChange, Result
from evgrade.domain.jobs import Job
from evgrade.domain.models import ModelCard
from evgrade.domain.ratings import GRADE, RATING_COLUMNS, Rating, RatingCounts
from evgrade.domain.review.causes import ReviewEntry
from evgrade.inputs.citations import citations_cell
from evgrade.pubmed.publication import pubmed_url
from evgrade.sentences.sentence import LABELS

if TYPE_CHECKING:
    from evgrade.readers.appraised_record import AppraisedRecord

Fields = dict[str, Any]
_JOB = ("collection", "model", "total", "graded", "ungradable", "failed", "pending")
_READER = ("reader", "reader_model", "requests_needed", "requests", "tokens")
_CLAIMS = ("claims", "claims_checked", "claims_failed")
_PROFILE = ("outcome", "studies", "participants", "statement")
_MEASURES = ("accuracy", "accuracy_low", "accuracy_high", "always_b", "macro_f1", "kappa", "ece")


def result_fields(result: Result) -> Fields:
    """Convert a result to its public dictionary."""
    return _result_fields(result, list(map(dict.copy, map(_citation_fields, result.citations))))


def result_for_json(result: Result) -> Fields:
    """Give a result's public dictionary with its citations as JSON, which many results share."""
    return _result_fields(result, list(map(_citation_json, result.citations)))


def _result_fields(result: Result, citations: list[Any]) -> Fields:
    chances = result.probabilities
    return {
        "id": result.id,
        "status": str(result.status),
        "grade": result.human_grade or result.model_grade,
        "model_grade": result.model_grade,
        "human_grade": result.human_grade,
        "claimed_grade": result.claimed_grade,
        "probabilities": chances and {"A": chances[0], "B": chances[1], "C": chances[2]},
        "model": result.model,
        "votes": result.votes,
        "reason": result.reason,
        "needs_review": bool(result.review_causes),
        "review_causes": list(map(str, result.review_causes)),
        "question": result.question,
        "recommendation": result.recommendation,
        "extra": result.extra,
        "publications": citations,
        "error": result.error,
        "appraiser": result.appraiser,
        "rules_grade": result.rules_grade,
        "grade_range": result.grade_range and list(result.grade_range),
        "drivers": [{"text": each.text, "effect": each.effect} for each in result.drivers],
        "labelled_by": result.labelled_by,
        "why": result.why,
        "out_of_date": change_fields(result.out_of_date) if result.out_of_date else [],
        "reader": result.reader,
        "claimed_rating": result.claimed_rating,
        "support": result.support and str(result.support),
        "support_reason": result.support_reason,
        "rating": result.rating and rating_fields(result.rating),
    }


def rating_fields(rating: Rating) -> Fields:
    """A result's `rating`."""
    fields = {
        "scale": rating.scale,
        "value": rating.value,
        "range": list(rating.range),
        "claimed": rating.claimed,
        "reason": rating.reason,
    }
    if rating.scale != GRADE:
        return fields
    profile = rating.profile
    return fields | {
        "domains": {str(domain): asdict(judged) for domain, judged in rating.domains.items()},
        "stated_by": rating.stated_by,
        **{name: profile and getattr(profile, name) for name in _PROFILE},
        "effect": str(profile.effect) if profile and profile.effect else None,
    }


def rating_cells(rating: Rating | None) -> tuple[str | None, ...]:
    """A rating's scale, value, range and reason, for a flat table."""
    if not rating:
        return None, None, None, None
    return rating.scale, rating.value, "; ".join(rating.range), rating.reason


def rating_count_fields(counts: RatingCounts) -> list[Fields]:
    """A collection's claimed against found ratings, a dictionary for each pair."""
    return [
        {"claimed": pair[0], "found": pair[1], "items": count, "disputed": counts.disputed[pair]}
        for pair, count in counts.items.items()
    ]


def change_fields(changes: Iterable[InputChange]) -> list[Fields]:
    """A result's `out_of_date`."""
    return [{"pmid": pmid, "cause": str(cause)} for pmid, cause in changes]


@lru_cache(maxsize=100_000)
def _citation_json(outcome: CitationOutcome) -> orjson.Fragment:
    # Copied, since orjson leaves each of its results a kilobyte or more of spare room.
    return orjson.Fragment(bytes(memoryview(orjson.dumps(_citation_fields.__wrapped__(outcome)))))


@lru_cache(maxsize=50_000)
def _citation_fields(outcome: CitationOutcome) -> Fields:
    """Convert a citation to its public dictionary. It is cached, so callers copy it."""
    entry = {"citation": outcome.citation, "pmid": outcome.pmid, "status": str(outcome.status)}
    entry["author_year"] = outcome.author_year
    entry["url"] = outcome.pmid and pubmed_url(outcome.pmid)
    entry["level"], entry["deciding"] = outcome.level, outcome.deciding
    entry["stance"], entry["quote"] = outcome.stance and str(outcome.stance), outcome.quote
    if outcome.cause:
        entry["cause"] = outcome.cause
    if outcome.warning:
        entry["warning"] = outcome.warning
    return entry


def review_fields(entry: ReviewEntry) -> Fields:
    """Convert an entry of the review queue to its public dictionary."""
    cited = citations_cell(str(each.pmid or each.doi or each.text) for each in entry.citations)
    confidence = entry.confidence and round(entry.confidence, 3)
    return entry._asdict() | {
        **dict(zip(RATING_COLUMNS, rating_cells(entry.rating), strict=True)),
        "pmids": cited,
        "support": entry.support and str(entry.support),
        "grade_range": entry.grade_range and list(entry.grade_range),
        "confidence": confidence,
        "out_of_date": change_fields(entry.out_of_date),
        "labels": list(map(str, entry.labels)),
        "withdrawn": sorted(entry.seen.withdrawn),
        "seen": entry.seen.token,
    }


def job_fields(job: Job) -> Fields:
    """Convert a job to its public dictionary."""
    return {
        "id": job.id,
        "status": str(job.status),
        "trial": job.dry_run,
        **{name: getattr(job, name) for name in (*_JOB, "created_at", "finished_at", *_CLAIMS)},
        **{name: getattr(job, name) for name in _READER},
    }


def model_summary_fields(card: ModelCard) -> Fields:
    """Convert a model to a row like those of reporting.model_metrics."""
    model, made = card.model, card.model.provenance
    return {
        "model": model.name,
        "recipe": made.recipe,
        "recipe_version": made.recipe_version,
        "origin": str(made.origin),
        "active": card.active,
        "trained_on": made.trained_on,
        "created_at": model.created_at,
        "protocol": made.metrics and made.metrics.protocol,
        "measured_on": made.metrics and made.metrics.items,
        **{name: made.metrics and getattr(made.metrics, name) for name in _MEASURES},
        "appraiser": made.appraiser,
        "reader": made.reader,
    }


def model_fields(card: ModelCard) -> Fields:
    """Convert a model's card to its public dictionary."""
    model, made = card.model, card.model.provenance
    return {
        "model": model.name,
        "active": card.active,
        "recipe": made.recipe,
        "recipe_version": made.recipe_version,
        "origin": str(made.origin),
        "trained_on": made.trained_on,
        "created_at": model.created_at,
        "needs_torch": model.needs_torch,
        "members": list(model.members),
        "feature_sets": list(model.feature_sets),
        "built_on": card.built_on,
        "decision": card.promotion_reason,
        "metrics": made.metrics and made.metrics.to_json(),
        "appraiser": made.appraiser,
        "reader": made.reader,
        "caution": card.outdated_caution,
    }


def record_fields(record: "AppraisedRecord") -> Fields:
    """Convert a record, with its findings and sentences, to its public dictionary."""
    publication, appraisal = record.publication, record.appraisal
    plain = ("pmid", "title", "abstract", "year", "doi", "journal")
    return {
        **{name: getattr(publication, name) for name in plain},
        "publication_types": list(publication.publication_types),
        "mesh": list(publication.mesh),
        "retracted": record.retracted,
        "deleted": record.deleted,
        "design": str(appraisal.design),
        "sample_size": appraisal.sample_size,
        "level": appraisal.level,
        "appraisal": [finding._asdict() for finding in record.findings],
        "sentences": [
            {
                "text": sentence.text,
                "heading": record.heading_of(sentence),
                "labels": list(sentence.labels),
                "probabilities": dict(zip(LABELS, sentence.probabilities, strict=True)),
            }
            for sentence in record.sentences
        ],
        "author_year": publication.author_year,
        "url": pubmed_url(publication.pmid),
        "source": publication.source,
        **{
            name: list(value) if isinstance(value, tuple) else value or None
            for name, value in publication.details._asdict().items()
        },
    }


def correction_fields(entry: FindingCorrection) -> dict[str, Any]:
    """Convert a person's correction to its public dictionary."""
    return {
        "pmid": entry.pmid,
        "name": entry.name,
        "value": entry.value,
        "appraiser_value": entry.found,
        "by": entry.by,
        "why": entry.why,
        "corrected_at": entry.created_at,
        "needs_another_look": entry.text_changed,
        "author_year": entry.author_year,
        "url": pubmed_url(entry.pmid),
    }
