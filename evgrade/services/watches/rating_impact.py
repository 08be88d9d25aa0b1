"""The rating that an item would get with one more study, where its scale is not SORT."""

from collections.abc import Sequence

from sqlalchemy import Connection

from evgrade.domain.grading.items import Citation
from evgrade.domain.ratings import NOT_CHECKED
from evgrade.readers.registry import get_reader
from evgrade.services.findings import analysis
from evgrade.services.grading.ratings import ItemToRate, rate_items
from evgrade.services.references.cited_records import CitedRecords
from evgrade.services.watches.what_if import Addition
from evgrade.store.grading import ratings


def ratings_if_added(connection: Connection, additions: Sequence[Addition]) -> list[str | None]:
    """Rate each item with one more study, or none. All are appraised. SORT's items give None."""
    scales = ratings.scales_of_items(connection, {item.item_id for item, _ in additions})
    values: list[str | None] = [None] * len(additions)
    for scale in set(scales.values()):
        cited = {
            at: [*item.citations, Citation(str(pmid), pmid)] if pmid else item.citations
            for at, (item, pmid) in enumerate(additions)
            if scales.get(item.item_id) == scale
        }
        records = CitedRecords(connection, cited.values())
        studies = analysis.load_appraisals(connection, records.content_ids())
        items = [
            ItemToRate(
                item.item_id,
                records.resolve(citations, studies, offline=True).without(item.excluded).outcomes,
                item.recommendation or item.question,
            )
            for at, citations in cited.items()
            for item in [additions[at][0]]
        ]
        for at, rating in zip(
            cited, rate_items(connection, scale, items, get_reader()), strict=True
        ):
            values[at] = rating.value or NOT_CHECKED
    return values
