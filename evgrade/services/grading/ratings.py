"""Rating graded items on their collection's scale, where that is not SORT."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from evgrade.domain.findings.appraisal import Design
from evgrade.domain.grading.results import CitationOutcome, CitationStatus
from evgrade.domain.ratings import GRADE, Rating, ReportedResult
from evgrade.readers.builtin.reported_results import reported_results
from evgrade.readers.registry import StudyReader, get_reader
from evgrade.scales.base import Evidence, rate
from evgrade.scales.registry import get_scale
from evgrade.services.findings import analysis
from evgrade.store.findings import analyses
from evgrade.store.grading import predictions, ratings
from evgrade.store.jobs.chunks import Lease
from evgrade.store.models import registry
from evgrade.store.records import details, publications
from evgrade.store.review import certainty

_UNREAD = (CitationStatus.NOT_FOUND, CitationStatus.UNRESOLVED, CitationStatus.FAILED)
_REMEMBERED_REVIEWS = 5_000
_reported: dict[bytes, Sequence[ReportedResult]] = {}  # by the record's content hash


class ItemToRate(NamedTuple):
    """An item whose citations are resolved, and whose studies are appraised."""

    item_id: int
    citations: Sequence[CitationOutcome]
    wording: str | None
    claimed: str | None = None


def rate_chunk(connection: Connection, lease: Lease) -> None:
    """Rate the results that this transaction has just stored for a chunk."""
    unrated = ratings.unrated(connection, lease.job_id, lease.first, lease.last)
    model = registry.get(connection, lease.model_id)
    page = predictions.page(connection, lease.job_id, model, lease.first, lease.last)
    results = {result.id: result for result in page}
    items = [
        ItemToRate(each.item_id, result.citations, each.wording, result.claimed_rating)
        for each in unrated
        for result in [results[each.name]]
    ]
    rated = rate_items(connection, lease.scale, items, get_reader(lease.reader, lease.reader_model))
    ratings.save(connection, lease.job_id, list(zip(unrated, rated, strict=True)))


def rate_items(
    connection: Connection, scale: str, items: Sequence[ItemToRate], reader: StudyReader
) -> list[Rating]:
    """Rate items on a scale, from their studies' stored findings and people's judgements."""
    used = [
        [c.content_id for c in item.citations if c.content_id and c.status is CitationStatus.USED]
        for item in items
    ]
    studies = analysis.load_appraisals(connection, set().union(*used), reader)
    names = details.author_years(connection, {each.pmid for each in studies.values()})
    reported, judged = {}, {}
    if scale == GRADE:
        reviews = [at for at, each in studies.items() if each.design == Design.SYSTEMATIC_REVIEW]
        reported = _results_of_reviews(connection, reviews)
        judged = certainty.in_force(connection, [item.item_id for item in items])
    return [
        rate(
            get_scale(scale),
            Evidence(
                [studies[content_id] for content_id in content_ids],
                names,
                sum(each.status in _UNREAD for each in item.citations),
                item.wording,
                reported,
                judged.get(item.item_id, {}),
            ),
            item.claimed,
        )
        for item, content_ids in zip(items, used, strict=True)
    ]


def _results_of_reviews(
    connection: Connection, content_ids: Sequence[int]
) -> dict[int, Sequence[ReportedResult]]:
    """Read each review's results, by PMID. Many chunks cite the same reviews."""
    if len(_reported) > _REMEMBERED_REVIEWS:
        _reported.clear()
    sentences, found = analyses.load_sentences(connection, content_ids), {}
    for content_id, record in publications.load(connection, content_ids).items():
        if (results := _reported.get(key := record.content_hash())) is None:
            results = _reported[key] = reported_results(record, sentences[content_id])
        found[record.pmid] = results
    return found
