"""Turning items whose records are stored and appraised into results, a chunk at a time."""

import threading
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, compress, repeat
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np
from more_itertools import sliced
from sqlalchemy import Connection

from evgrade.domain.grades import GRADES
from evgrade.domain.grading.items import Citation
from evgrade.domain.grading.results import CitationOutcome, CitationStatus, joined_warnings
from evgrade.domain.review.causes import ReviewCause
from evgrade.graders.base import Grader
from evgrade.graders.explanations import (
    PreparedStudy,
    grade_studies,
    predict_grades,
    prepare_studies,
)
from evgrade.groups import Array, Groups, indices, objects
from evgrade.matching.topic import Terms
from evgrade.readers.registry import StudyReader
from evgrade.scales.sort.rules import Facts, Verdicts
from evgrade.services.findings import analysis
from evgrade.services.grading.off_topic import StudyTopics, warn_of_strays
from evgrade.services.grading.review_causes import citation_causes, grade_causes
from evgrade.services.references.cited_records import CitedRecords
from evgrade.store.grading.new_predictions import NewFailure, NewPrediction
from evgrade.store.jobs.jobs import PendingItem
from evgrade.store.records import details

REMEMBERED_STUDIES = 50_000
_LOAD_BATCH = 1000
_LETTERS = objects(GRADES)
_USED = CitationStatus.USED


class CitedStudy(msgspec.Struct, gc=False):
    """What becomes of a citation, before the rest of its item is considered."""

    outcome: CitationOutcome
    as_deciding: CitationOutcome
    study: PreparedStudy | None  # if it is used
    content_id: int  # if it is used, else 0
    is_plain: bool  # it raises no cause for review, and has no later version


# Citations that need not be looked up again.
KnownCitations = dict[Citation, CitedStudy]


@dataclass
class Evidence:
    """Some items' citations as flat arrays, in the groups of `each`."""

    each: Groups
    cited: Array  # of CitedStudy
    outcomes: Array
    used: Array
    # These three are by item. One is incomplete if an outage kept a record from us.
    causes: dict[int, list[ReviewCause]] = field(default_factory=dict)
    withdrawn_at: dict[int, datetime | None] = field(default_factory=dict)
    incomplete: set[int] = field(default_factory=set)
    terms: dict[int, Terms] = field(default_factory=dict)  # by content, if there is any wording

    def gradable(self) -> tuple[Array, list[PreparedStudy], Groups]:
        """Mark the items that can be graded, and give their used studies in groups."""
        sizes = self.each.count(self.used)
        studies = list(map(attrgetter("study"), self.cited[self.used]))
        return sizes > 0, studies, Groups(sizes[sizes > 0])


class GradingEngine:
    """Grades items with one grader, and caches what it has worked out about each study.

    Threads may share it.
    """

    def __init__(self, grader: Grader, reader: StudyReader) -> None:
        self.grader, self.reader = grader, reader
        self._studies: dict[int, PreparedStudy] = {}
        self._loading = threading.Lock()
        self._topics = StudyTopics()

    def prepare(
        self,
        connection: Connection,
        items: Sequence[PendingItem],
        records: CitedRecords,
        *,
        offline: bool,
        known: KnownCitations | None = None,
    ) -> Evidence | None:
        """Load the items' studies, or give None if some are not appraised yet.

        `records` has the citations that are not `known`, to which those that can be are added.
        """
        names = details.author_years(connection, records.pmids)
        if (studies := self._load_studies(connection, records, names)) is None:
            return None
        known, own = {} if known is None else known, {}
        for citation in records.citations:
            study = studies.get(records.content_of(citation) or 0)
            appraisal = study.appraisal if study else None
            outcome = records.outcome(citation, appraisal, names, offline=offline)
            counts, versioned = outcome.status is _USED, records.has_later_versions(outcome)
            own[citation] = CitedStudy(
                outcome,
                outcome.changed(deciding=True),
                study if counts else None,
                (outcome.content_id or 0) if counts else 0,
                bool(study) and not (versioned or outcome.warning),
            )
            if study and citation.pmid and not versioned:
                known[citation] = own[citation]
        citations = list(chain.from_iterable(map(attrgetter("citations"), items)))
        cited: list[Any] = list(map(own.get, citations, map(known.get, citations)))
        evidence = _gather(items, cited, records)
        used = map(attrgetter("content_id"), evidence.cited[evidence.used])
        evidence.terms = self._topics.load(connection, items, used)
        return evidence

    def _load_studies(
        self, connection: Connection, records: CitedRecords, names: dict[int, str]
    ) -> dict[int, PreparedStudy] | None:
        """Prepare the records' studies that are new or corrected, and give all by content."""
        feature_sets, wanted = self.grader.feature_sets, records.content_ids()
        with self._loading:
            if len(cache := self._studies) > REMEMBERED_STUDIES:
                cache.clear()
            unmet = sorted(
                at
                for at in wanted
                if at not in cache or records.corrected_since(cache[at].appraisal)
            )
            if analysis.incomplete(connection, unmet, feature_sets, self.reader):
                return None
            for batch in sliced(unmet, _LOAD_BATCH):
                studies = analysis.load_studies(
                    connection, batch, feature_sets, text=self.grader.needs_text, reader=self.reader
                )
                prepared = prepare_studies(self.grader, list(studies.values()), names)
                cache.update(zip(studies, prepared, strict=True))
            return {at: cache[at] for at in wanted}

    def predict_grades(self, evidence: Evidence) -> list[str | None]:
        """Give only each item's letter, or None for one that is ungradable."""
        gradable, studies, each = evidence.gradable()
        letters = np.full(len(gradable), None)
        if studies:
            letters[gradable] = _LETTERS[predict_grades(self.grader, studies, each)]
        return letters.tolist()

    def grade(
        self, items: Sequence[PendingItem], evidence: Evidence, *, outage: str
    ) -> tuple[list[NewPrediction], list[NewFailure]]:
        """Grade prepared items. One that lacks a record fails with the message `outage`."""
        gradable, studies, each = evidence.gradable()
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
        if studies:
            predicted += self._predict(items, evidence, gradable, studies, each)
        return predicted, failed

    def _predict(
        self,
        items: Sequence[PendingItem],
        evidence: Evidence,
        gradable: Array,
        studies: Sequence[PreparedStudy],
        each: Groups,
    ) -> Iterator[NewPrediction]:
        graded, places = grade_studies(self.grader, studies, each), indices(gradable)
        items = list(compress(items, gradable))
        outcomes = evidence.outcomes.copy()
        cited, used = evidence.cited[evidence.used], outcomes[evidence.used]
        deciding = _apply_verdicts(graded.verdicts, cited, used)
        strays = warn_of_strays(items, used, each, evidence.terms)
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
    items: Sequence[PendingItem], cited: Collection[CitedStudy], records: CitedRecords
) -> Evidence:
    """Put citations together as items, in which one may repeat another or be excluded."""
    each = Groups.of(map(attrgetter("citations"), items))
    outcomes = np.fromiter(map(attrgetter("outcome"), cited), object, len(cited))
    contents = np.fromiter(map(attrgetter("content_id"), cited), int, len(cited))
    evidence = Evidence(each, objects(cited), outcomes, contents > 0)

    notable = each.any(~np.fromiter(map(attrgetter("is_plain"), cited), bool, len(cited)))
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


def _apply_verdicts(verdicts: Verdicts, cited: Array, outcomes: Array) -> Array:
    """Mark the deciding studies' outcomes, warn of those set aside, and say which are deciding."""
    owner = verdicts.bodies.each.owner
    deciding = Facts(*verdicts.bodies.facts).level == verdicts.best_level[owner]
    deciding &= ~verdicts.is_set_aside
    outcomes[deciding] = objects(
        [
            study.as_deciding if outcome is study.outcome else outcome.changed(deciding=True)
            for study, outcome in zip(cited[deciding], outcomes[deciding], strict=True)
        ]
    )
    for at in indices(verdicts.is_set_aside):
        cause = verdicts.set_aside[owner[at]][outcomes[at].pmid]
        outcomes[at] = outcomes[at].changed(warning=joined_warnings(outcomes[at].warning, cause))
    return deciding


def _exclusion_causes(item: PendingItem, outcomes: Sequence[CitationOutcome]) -> list[ReviewCause]:
    """An exclusion outlasts a change of wording, but then a person should look again."""
    reworded = item.excluded and any(item.excluded.get(each.pmid or 0) for each in outcomes)
    return [ReviewCause.REWORDED_SINCE_EXCLUSION] if reworded else []


def _no_evidence(outcomes: Sequence[CitationOutcome]) -> str:
    """Write the reason of an item that has no usable evidence."""
    fates = Counter(each.cause or each.status.replace("_", " ") for each in outcomes)
    listed = ", ".join(f"{count} {fate}" for fate, count in fates.items()) or "no citations"
    return f"No usable evidence ({listed})"
