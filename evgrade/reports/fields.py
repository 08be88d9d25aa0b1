"""Values as the plain dictionaries that programs get. Their keys are public: only add to them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from msgspec.structs import asdict

from evgrade.domain.findings.corrections import FindingCorrection
from evgrade.domain.grading.results import InputChange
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
