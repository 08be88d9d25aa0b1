"""Marks the cited studies that are on another subject than an item's wording."""

from collections.abc import Sequence
from functools import lru_cache

from sqlalchemy import Connection

from evgrade.domain.grading.results import (
    OFF_TOPIC,
    CitationOutcome,
    CitationStatus,
    joined_warnings,
)
from evgrade.domain.review.causes import ReviewCause
from evgrade.matching.topic import is_on_topic, topic_of
from evgrade.matching.words.text_vectors import TextVector, record_terms, text_vector
from evgrade.services.references.cited_records import CitedRecords
from evgrade.store.jobs.jobs import PendingItem
from evgrade.store.records import publications

_REMEMBERED_STUDIES = 20_000
_topic_of = lru_cache(maxsize=4096)(topic_of)


class TopicChecker:
    """Keeps the vectors of the studies that it has met of late. Items without wording are free."""

    def __init__(self) -> None:
        self._vectors: dict[int, TextVector] = {}

    def prepare(
        self, connection: Connection, items: Sequence[PendingItem], records: CitedRecords
    ) -> None:
        """Read the items' records, if any item has wording."""
        if not any(item.question or item.recommendation for item in items):
            return
        if len(self._vectors) > _REMEMBERED_STUDIES:
            self._vectors.clear()
        if unmet := records.content_ids() - self._vectors.keys():
            for content_id, publication in publications.load(connection, unmet).items():
                self._vectors[content_id] = text_vector(record_terms(publication))

    def flag(
        self, item: PendingItem, outcomes: list[CitationOutcome]
    ) -> tuple[list[CitationOutcome], list[ReviewCause]]:
        """Warn of each stray study. It is a cause for review if all the deciding ones are."""
        if not (item.question or item.recommendation):
            return outcomes, []
        if not (topic := _topic_of(item.question, item.recommendation)):
            return outcomes, []
        warned = [
            each._replace(warning=joined_warnings(each.warning, OFF_TOPIC))
            if each.status is CitationStatus.USED
            and each.content_id
            and not is_on_topic(topic, self._vectors[each.content_id])
            else each
            for each in outcomes
        ]
        strays = [OFF_TOPIC in each.warnings for each in warned if each.deciding]
        return warned, [ReviewCause.OFF_TOPIC] if strays and all(strays) else []
