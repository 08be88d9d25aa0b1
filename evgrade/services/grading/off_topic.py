"""Marks the cited studies that are on another subject than an item's wording."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np
from sqlalchemy import Connection

from evgrade.domain.grading.results import OFF_TOPIC, CitationOutcome, joined_warnings
from evgrade.groups import Array, Groups, objects
from evgrade.matching.topic import Terms, find_strays, study_terms
from evgrade.store.jobs.jobs import PendingItem
from evgrade.store.records import publications

_REMEMBERED_STUDIES = 50_000


class StudyTopics:
    """Keeps the terms of the studies that it has met of late. Items without wording are free."""

    def __init__(self) -> None:
        self._terms: dict[int, Terms] = {}
        self._loading = threading.Lock()

    def load(
        self, connection: Connection, items: Sequence[PendingItem], content_ids: Iterable[int]
    ) -> dict[int, Terms]:
        """Give these contents' terms, if any item has wording."""
        if not any(item.question or item.recommendation for item in items):
            return {}
        wanted = set(content_ids)
        with self._loading:
            if len(self._terms) > _REMEMBERED_STUDIES:
                self._terms.clear()
            if unmet := wanted.difference(self._terms):
                records = publications.load(connection, unmet)
                self._terms.update(zip(records, study_terms(records.values()), strict=True))
            return {at: self._terms[at] for at in wanted}


def warn_of_strays(
    items: Sequence[PendingItem], outcomes: Array, each: Groups, terms: Mapping[int, Terms]
) -> Array:
    """Put a warning on the used outcomes that are off their item's topic, and mark them."""
    if not terms:
        return np.zeros(len(outcomes), bool)
    wordings = [(item.question, item.recommendation) for item in items]
    strays = find_strays(wordings, [terms[outcome.content_id] for outcome in outcomes], each)
    outcomes[strays] = objects(list(map(_as_stray, outcomes[strays])))
    return strays


@lru_cache(maxsize=_REMEMBERED_STUDIES)
def _as_stray(outcome: CitationOutcome) -> CitationOutcome:
    return outcome.changed(warning=joined_warnings(outcome.warning, OFF_TOPIC))
