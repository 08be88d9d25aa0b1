"""Turning items whose records are stored and appraised into results, a chunk at a time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import compress, repeat
from operator import attrgetter

import numpy as np
from sqlalchemy import Connection

from evgrade.domain.grades import GRADES
from evgrade.domain.grading.results import CitationOutcome, CitationStatus, joined_warnings
from evgrade.domain.review.causes import ReviewCause
from evgrade.graders.base import Grader
from evgrade.graders.explanations import (
    grade_studies,
    predict_grades,
)
from evgrade.groups import Array, Groups, indices, objects
from evgrade.readers.registry import StudyReader
from evgrade.scales.sort.rules import Facts, Verdicts
from evgrade.services.grading.loaded_studies import CitationTable, LoadedStudies
from evgrade.services.grading.review_causes import citation_causes, grade_causes
from evgrade.services.references.cited_records import CitedRecords
from evgrade.store.grading.new_predictions import NewFailure, NewPrediction
from evgrade.store.jobs.jobs import PendingItem

_LETTERS = objects([*GRADES, None])  # the last is for NONE
_USED = CitationStatus.USED


@dataclass
class Evidence:
    """Some items' citations as flat arrays, in the groups of `each`."""

    table: CitationTable
    rows: Array
    each: Groups
    outcomes: Array
    used: Array
    notable: Array  # by item: its outcomes may not be the table's
    # These three are by item. One is incomplete if an outage kept a record from us.
    causes: dict[int, list[ReviewCause]] = field(default_factory=dict)
    withdrawn_at: dict[int, datetime | None] = field(default_factory=dict)
    incomplete: set[int] = field(default_factory=set)
    topic_rows: Array | None = None  # of the used studies, if there is any wording

    @property
    def study_rows(self) -> Array:
        """The used studies' rows."""
        return self.table.study_rows[self.rows[self.used]]


class GradingEngine:
    """Grades items with one grader, and caches what it has worked out about each study.

    Threads may share it.
    """

    def __init__(self, grader: Grader, reader: StudyReader) -> None:
        self.grader, self.reader = grader, reader
        self._studies = LoadedStudies(grader, reader)

    def new_citation_table(self) -> CitationTable:
        """Start a table of citations, which holds until a cited record or its findings change."""
        if self._studies.is_full:
            self._studies = LoadedStudies(self.grader, self.reader)
        return CitationTable(self._studies)

    def prepare(
        self,
        connection: Connection,
        items: Sequence[PendingItem],
        records: CitedRecords,
        *,
        offline: bool,
        table: CitationTable | None = None,
    ) -> Evidence | None:
        """Load the items' studies, or give None if some are not appraised yet.

        `records` has the citations that the table does not know.
        """
        table = table or self.new_citation_table()
        if (rows := table.rows_of(connection, items, records, offline=offline)) is None:
            return None
        evidence = _gather(items, table, rows, records)
        used = table.content_ids[rows[evidence.used]]
        evidence.topic_rows = table.studies.topics.load(connection, items, used)
        return evidence

    def predict_grades(self, evidence: Evidence) -> list[str | None]:
        """Give only each item's letter, or None for one that is ungradable."""
        studies, each = evidence.table.studies.table, evidence.each.where(evidence.used)
        return _LETTERS[predict_grades(self.grader, studies, evidence.study_rows, each)].tolist()

    def grade(
        self, items: Sequence[PendingItem], evidence: Evidence, *, outage: str
    ) -> tuple[list[NewPrediction], list[NewFailure]]:
        """Grade prepared items. One that lacks a record fails with the message `outage`."""
        gradable = evidence.each.any(evidence.used)
        predicted, failed = [], []
        for at in indices(~gradable):
            outcomes = evidence.outcomes[evidence.each.span(at)].tolist()
            if at in evidence.incomplete:
                failed.append(NewFailure(items[at], outage, outcomes))
                continue
            causes = [ReviewCause.NO_EVIDENCE, *evidence.causes.get(at, ())]
            causes += _exclusion_causes(items[at], outcomes)
            withdrawn_at, reason = evidence.withdrawn_at.get(at), [_no_evidence(outcomes)]
            predicted.append(
                NewPrediction(
                    items[at], self.reader.version, reason, causes, outcomes, withdrawn_at
                )
            )
        if gradable.any():
            predicted += self._predict(items, evidence, gradable)
        return predicted, failed

    def _predict(
        self, items: Sequence[PendingItem], evidence: Evidence, gradable: Array
    ) -> Iterator[NewPrediction]:
        studies, each = evidence.table.studies, Groups(evidence.each.count(evidence.used)[gradable])
        graded = grade_studies(self.grader, studies.table, evidence.study_rows, each)
        items, places = list(compress(items, gradable)), indices(gradable)
        used, deciding = _with_verdicts(evidence, graded.verdicts)
        strays = studies.topics.warn_of_strays(items, used, each, evidence.topic_rows)
        outcomes = evidence.outcomes.copy()
        off_topic = set(indices(~each.any(deciding & ~strays)))
        outcomes[evidence.used] = used
        by_item = list(compress(evidence.each.split(outcomes.tolist()), gradable))
        causes = grade_causes(graded)
        for at, (place, item) in enumerate(zip(places, items, strict=True)):
            if place in evidence.causes or at in off_topic:
                causes[at] += (
                    *evidence.causes.get(place, ()),
                    *[ReviewCause.OFF_TOPIC] * (at in off_topic),
                    *_exclusion_causes(item, by_item[at]),
                )
        return map(
            NewPrediction,
            items,
            repeat(self.reader.version),
            graded.reasons,
            causes,
            by_item,
            map(evidence.withdrawn_at.get, places),
            _LETTERS[graded.grades].tolist(),
            graded.probabilities.tolist(),
            map("".join, _LETTERS[graded.votes.astype(int)].tolist()),
            _LETTERS[graded.verdicts.grades].tolist(),
            graded.drivers,
            graded.doubts.tolist(),
            graded.grade_ranges,
        )


def _gather(
    items: Sequence[PendingItem], table: CitationTable, rows: Array, records: CitedRecords
) -> Evidence:
    """Put citations together as items, in which one may repeat another or be excluded."""
    each = Groups.of(map(attrgetter("cited"), items))
    outcomes, contents = table.outcomes[rows], table.content_ids[rows]
    notable = each.any(~table.is_plain[rows])
    evidence = Evidence(table, rows, each, outcomes, contents > 0, notable)

    notable |= np.fromiter(map(bool, map(attrgetter("excluded"), items)), bool, len(items))
    keys = np.sort((contents * len(items) + each.owner)[evidence.used])
    notable[keys[1:][np.diff(keys) == 0] % len(items)] = True  # cites a study twice
    for at in indices(notable):
        span = each.span(at)
        resolved = records.with_later_versions(records.combine(outcomes[span]))
        if excluded := items[at].excluded:
            resolved = resolved.without(excluded)
        outcomes[span] = objects(resolved.outcomes)
        evidence.used[span] = [resolved.complete and o.status is _USED for o in resolved.outcomes]
        evidence.causes[at] = citation_causes(resolved.outcomes)
        evidence.withdrawn_at[at] = resolved.withdrawn_at
        if not resolved.complete:
            evidence.incomplete.add(at)
    return evidence


def _with_verdicts(evidence: Evidence, verdicts: Verdicts) -> tuple[Array, Array]:
    """Give the used outcomes, marked as deciding or set aside, and say which are deciding."""
    owner, used = verdicts.bodies.each.owner, evidence.used
    deciding = Facts(*verdicts.bodies.facts).level == verdicts.best_level[owner]
    deciding &= ~verdicts.is_set_aside
    outcomes, notable = evidence.outcomes[used], evidence.notable[evidence.each.owner[used]]
    shared = deciding & ~notable
    outcomes[shared] = evidence.table.deciding_outcomes[evidence.rows[used][shared]]
    for at in indices(deciding & notable):
        outcomes[at] = outcomes[at].changed(deciding=True)
    for at in indices(verdicts.is_set_aside):
        cause = verdicts.set_aside[owner[at]][outcomes[at].pmid]
        outcomes[at] = outcomes[at].changed(warning=joined_warnings(outcomes[at].warning, cause))
    return outcomes, deciding


def _exclusion_causes(item: PendingItem, outcomes: Sequence[CitationOutcome]) -> list[ReviewCause]:
    """An exclusion outlasts a change of wording, but then a person should look again."""
    reworded = item.excluded and any(item.excluded.get(each.pmid or 0) for each in outcomes)
    return [ReviewCause.REWORDED_SINCE_EXCLUSION] if reworded else []


def _no_evidence(outcomes: Sequence[CitationOutcome]) -> str:
    """Write the reason of an item that has no usable evidence."""
    fates = Counter(each.cause or each.status.replace("_", " ") for each in outcomes)
    listed = ", ".join(f"{count} {fate}" for fate, count in fates.items()) or "no citations"
    return f"No usable evidence ({listed})"
