"""Turning items whose records are stored and appraised into results."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter

from more_itertools import sliced
from sqlalchemy import Connection

from evgrade.domain.findings.appraisal import Appraisal
from evgrade.domain.grades import GRADES
from evgrade.domain.grading.items import Citation
from evgrade.domain.grading.results import CitationOutcome, CitationStatus, joined_warnings
from evgrade.domain.review.causes import ReviewCause
from evgrade.graders.base import Grader
from evgrade.graders.explanations import PreparedStudy, grade_items, prepare_studies
from evgrade.readers.registry import StudyReader
from evgrade.scales.sort.rules import Verdict
from evgrade.services.findings import analysis
from evgrade.services.grading.off_topic import TopicChecker
from evgrade.services.grading.review_causes import citation_causes, grade_causes
from evgrade.services.references.cited_records import CitedRecords, ResolvedCitations
from evgrade.store.grading.predictions import NewFailure, NewPrediction
from evgrade.store.jobs.jobs import PendingItem
from evgrade.store.records import details

_REMEMBERED_STUDIES = 50_000
_LOAD_BATCH = 1000
_USED = CitationStatus.USED
_CONTENT_ID = attrgetter("content_id")
_VOTE_LETTERS = bytes.maketrans(bytes(range(len(GRADES))), "".join(GRADES).encode())


class GradingEngine:
    """Grades items with one grader, and caches what it has worked out about each study."""

    def __init__(self, grader: Grader, reader: StudyReader) -> None:
        self.grader, self.reader = grader, reader
        self._appraisals: dict[int, Appraisal] = {}
        self._readings: dict[int, PreparedStudy] = {}
        self._outcomes: dict[Citation, CitationOutcome] = {}  # of PMIDs that were used
        self._usable: set[int] = set()  # the contents of the records that were last prepared
        self._topics = TopicChecker()

    def prepare(
        self, connection: Connection, records: CitedRecords, items: Sequence[PendingItem] = ()
    ) -> bool:
        """Load the cited studies into the cache. False if some are not appraised yet."""
        if len(self._readings) > _REMEMBERED_STUDIES:
            self._appraisals.clear()
            self._readings.clear()
        corrected = records.corrected_since(self._appraisals)
        for content_id in corrected:
            del self._appraisals[content_id], self._readings[content_id]
        if corrected or not self._readings or len(self._outcomes) > _REMEMBERED_STUDIES:
            self._outcomes.clear()
        self._usable = records.content_ids()
        unmet = sorted(self._usable.difference(self._readings))
        feature_sets = self.grader.feature_sets
        if analysis.incomplete(connection, unmet, feature_sets, self.reader):
            return False
        for batch in sliced(unmet, _LOAD_BATCH):
            studies = analysis.load_studies(
                connection, batch, feature_sets, text=self.grader.needs_text, reader=self.reader
            )
            names = details.author_years(connection, (s.appraisal.pmid for s in studies.values()))
            readings = prepare_studies(self.grader, list(studies.values()), names)
            self._readings.update(zip(studies, readings, strict=True))
            self._appraisals.update((key, study.appraisal) for key, study in studies.items())
        self._topics.prepare(connection, items, records)
        return True

    def grade(
        self, items: Sequence[PendingItem], records: CitedRecords, *, offline: bool, outage: str
    ) -> tuple[list[NewPrediction], list[NewFailure]]:
        """Grade prepared items. One that lacks a record fails with the message `outage`."""
        predicted, failed, gradable = [], [], []
        for item in items:
            evidence = self._resolve_from_cache(item.citations) or self._resolve(
                item, records, offline
            )
            evidence = records.with_later_versions(evidence)
            if item.excluded:
                evidence = evidence.without(item.excluded)
            if not evidence.complete:
                failed.append(NewFailure(item, outage, evidence.outcomes))
            elif evidence.used:
                gradable.append((item, evidence))
            else:
                predicted.append(_ungradable(item, evidence, self.reader.version))
        return predicted + (self._predict(gradable) if gradable else []), failed

    def _resolve_from_cache(self, citations: Sequence[Citation]) -> ResolvedCitations | None:
        """Resolve citations from the cache, if each is still usable and none is repeated."""
        try:
            outcomes = list(map(self._outcomes.__getitem__, citations))
        except KeyError:
            return None
        used = list(map(_CONTENT_ID, outcomes))
        sound = len(self._usable.intersection(used)) == len(used)
        return ResolvedCitations(outcomes, used, None, True) if sound else None

    def _resolve(
        self, item: PendingItem, records: CitedRecords, offline: bool
    ) -> ResolvedCitations:
        """Resolve an item's citations from its records, and cache those that were used."""
        evidence = records.resolve(item.citations, self._appraisals, offline=offline)
        for citation, outcome in zip(item.citations, evidence.outcomes, strict=True):
            if citation.pmid and outcome.status is _USED:
                self._outcomes[citation] = outcome
        return evidence

    def _predict(
        self, gradable: Sequence[tuple[PendingItem, ResolvedCitations]]
    ) -> list[NewPrediction]:
        reading_of = self._readings.__getitem__
        bodies = [list(map(reading_of, evidence.used)) for _, evidence in gradable]
        predicted = []
        for (item, evidence), judged in zip(
            gradable, grade_items(self.grader, bodies), strict=True
        ):
            grade, letters, probabilities, votes, verdict, reason, drivers, doubt, _ = judged
            outcomes = _with_verdict(evidence.outcomes, verdict)
            causes = grade_causes(judged) + citation_causes(outcomes)
            outcomes, flags = self._topics.flag(item, outcomes)
            if item.excluded:
                flags += _exclusion_causes(item, outcomes)
            predicted.append(
                NewPrediction(
                    item,
                    grade,
                    probabilities,
                    bytes(votes).translate(_VOTE_LETTERS).decode(),
                    reason,
                    causes + flags,
                    outcomes,
                    evidence.withdrawn_at,
                    self.reader.version,
                    verdict.grade,
                    drivers,
                    doubt,
                    letters,
                )
            )
        return predicted


def _exclusion_causes(item: PendingItem, outcomes: Sequence[CitationOutcome]) -> list[ReviewCause]:
    """An exclusion outlasts a change of wording, but then a person should look again."""
    reworded = any(item.excluded.get(each.pmid or 0) for each in outcomes)
    return [ReviewCause.REWORDED_SINCE_EXCLUSION] if reworded else []


def _with_verdict(outcomes: list[CitationOutcome], verdict: Verdict) -> list[CitationOutcome]:
    """Mark the deciding studies, and put a warning on those that the rules set aside."""
    level, set_aside = verdict.best_level, verdict.set_aside
    weighed = []
    for each in outcomes:
        if each.status is _USED:
            if set_aside and (cause := set_aside.get(each.pmid or 0)):
                each = each._replace(warning=joined_warnings(each.warning, cause))
            elif each.level == level:
                each = _deciding(each)
        weighed.append(each)
    return weighed


@lru_cache(maxsize=_REMEMBERED_STUDIES)
def _deciding(outcome: CitationOutcome) -> CitationOutcome:
    return outcome._replace(deciding=True)


def _ungradable(item: PendingItem, evidence: ResolvedCitations, appraiser: str) -> NewPrediction:
    """The result of an item that has no usable evidence."""
    outcomes = evidence.outcomes
    fates = Counter(each.cause or each.status.replace("_", " ") for each in outcomes)
    listed = ", ".join(f"{count} {fate}" for fate, count in fates.items()) or "no citations"
    causes = [
        ReviewCause.NO_EVIDENCE,
        *citation_causes(outcomes),
        *_exclusion_causes(item, outcomes),
    ]
    reason = f"No usable evidence ({listed})"
    return NewPrediction(
        item, None, None, "", reason, causes, outcomes, evidence.withdrawn_at, appraiser
    )
