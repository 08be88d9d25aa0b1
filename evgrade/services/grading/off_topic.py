"""Marks the cited studies that are on another subject than an item's wording."""

import threading
from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection

from evgrade.domain.grading.results import OFF_TOPIC, CitationOutcome, joined_warnings
from evgrade.groups import Array, Groups, objects
from evgrade.matching.topic import StudyTerms, find_strays
from evgrade.memo import Memo
from evgrade.store.jobs.jobs import PendingItem
from evgrade.store.records import publications


class StudyTopics:
    """Keeps the terms of the studies that it has met. Items without wording are free."""

    def __init__(self) -> None:
        self._terms = StudyTerms()
        self._rows: dict[int, int] = {}  # by content
        self._loading = threading.Lock()

    def load(
        self, connection: Connection, items: Sequence[PendingItem], content_ids: Array
    ) -> Array | None:
        """Give these contents' rows, if any item has wording."""
        if not any(item.question or item.recommendation for item in items):
            return None
        wanted = content_ids.tolist()
        with self._loading:
            if unmet := set(wanted).difference(self._rows):
                records = publications.load(connection, unmet)
                rows = self._terms.add(records.values())
                self._rows.update(zip(records, rows.tolist(), strict=True))
        return np.fromiter(map(self._rows.__getitem__, wanted), int, len(wanted))

    def warn_of_strays(
        self, items: Sequence[PendingItem], outcomes: Array, each: Groups, rows: Array | None
    ) -> Array:
        """Put a warning on the used outcomes that are off their item's topic, and mark them."""
        if rows is None:
            return np.zeros(len(outcomes), bool)
        wordings = [(item.question, item.recommendation) for item in items]
        strays = find_strays(wordings, self._terms, rows, each)
        outcomes[strays] = objects(list(_as_stray.map(outcomes[strays].tolist())))
        return strays


@Memo
def _as_stray(outcome: CitationOutcome) -> CitationOutcome:
    return outcome.changed(warning=joined_warnings(outcome.warning, OFF_TOPIC))
