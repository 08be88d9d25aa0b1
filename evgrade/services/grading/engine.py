"""Turning items whose records are stored and appraised into results."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import Connection

from evgrade.domain.findings import Appraisal
from evgrade.domain.grades import GRADES
from evgrade.domain.results import CitationOutcome, CitationStatus, joined_warnings
from evgrade.domain.review import ReviewCause
from evgrade.graders.base import Grader
from evgrade.graders.judging import Body, Reading, judge, read_studies
from evgrade.services.grading.citations import CitedRecords, Evidence
from evgrade.services.grading.review_causes import citation_causes, grade_causes
from evgrade.services.grading.wording import WordingChecker
from evgrade.services.records import analysis
from evgrade.sort.rules import Verdict
from evgrade.store.grading.predictions import Failed, Predicted
from evgrade.store.queue.jobs import OpenItem
from evgrade.store.records import details

_REMEMBERED_STUDIES = 50_000
_LOAD_BATCH = 1000
_VOTE_LETTERS = bytes.maketrans(bytes(range(len(GRADES))), "".join(GRADES).encode())


class GradingEngine:
    """A grader, with its reading of the publications that it has met of late."""

    def __init__(self, grader: Grader) -> None:
        self.grader = grader
        self._appraisals: dict[int, Appraisal] = {}
        self._readings: dict[int, Reading] = {}
        self._wording = WordingChecker()

    def prepare(
        self, connection: Connection, records: CitedRecords, items: Sequence[OpenItem] = ()
    ) -> bool:
        """Read the cited records. False if some are not appraised yet."""
        if len(self._readings) > _REMEMBERED_STUDIES:
            self._appraisals.clear()
            self._readings.clear()
        for content_id in records.corrected_since(self._appraisals):
            del self._appraisals[content_id], self._readings[content_id]
        unmet = sorted(records.content_ids() - self._readings.keys())
        feature_sets = self.grader.feature_sets
        if analysis.incomplete(connection, unmet, feature_sets):
            return False
        for start in range(0, len(unmet), _LOAD_BATCH):
            batch = unmet[start : start + _LOAD_BATCH]
            studies = analysis.load_studies(
                connection, batch, feature_sets, text=self.grader.needs_text
            )
            names = details.author_years(connection, (s.appraisal.pmid for s in studies.values()))
            readings = read_studies(self.grader, list(studies.values()), names)
            self._readings.update(zip(studies, readings, strict=True))
            self._appraisals.update((key, study.appraisal) for key, study in studies.items())
        self._wording.prepare(connection, items, records)
        return True

    def grade(
        self, items: Sequence[OpenItem], records: CitedRecords, *, offline: bool, outage: str
    ) -> tuple[list[Predicted], list[Failed]]:
        """An item that lacks a record because of the `outage` fails: it is not graded on part."""
        predicted, failed, gradable = [], [], []
        for item in items:
            evidence = records.resolve(item.citations, self._appraisals, offline=offline)
            if not evidence.complete:
                failed.append(Failed(item, outage, evidence.outcomes))
            elif evidence.used:
                gradable.append((item, evidence))
            else:
                predicted.append(_ungradable(item, evidence))
        return predicted + (self._predict(gradable) if gradable else []), failed

    def _predict(self, gradable: Sequence[tuple[OpenItem, Evidence]]) -> list[Predicted]:
        bodies = [
            Body([self._readings[key] for key in evidence.used], item.question, item.recommendation)
            for item, evidence in gradable
        ]
        predicted = []
        for (item, evidence), judged in zip(gradable, judge(self.grader, bodies), strict=True):
            outcomes = _weighed(evidence.outcomes, judged.verdict)
            causes = grade_causes(judged) + citation_causes(outcomes)
            outcomes, flags = self._wording.flag(item, judged.verdict, outcomes)
            predicted.append(
                Predicted(
                    item,
                    judged.grade,
                    judged.probabilities,
                    bytes(judged.votes).translate(_VOTE_LETTERS).decode(),
                    judged.reason,
                    causes + flags,
                    outcomes,
                    evidence.withdrawn_at,
                    analysis.APPRAISER,
                    judged.verdict.grade,
                    judged.drivers,
                    judged.doubt,
                )
            )
        return predicted


def _weighed(outcomes: list[CitationOutcome], verdict: Verdict) -> list[CitationOutcome]:
    """With the deciding studies marked, and a warning on those that the rules set aside."""
    deciding = {study.pmid for study in verdict.deciding}
    weighed = []
    for each in outcomes:
        if each.status is CitationStatus.USED:
            if each.pmid in deciding:
                each = each._replace(deciding=True)
            elif each.pmid in verdict.set_aside:
                warning = joined_warnings(each.warning, verdict.set_aside[each.pmid])
                each = each._replace(warning=warning)
        weighed.append(each)
    return weighed


def _ungradable(item: OpenItem, evidence: Evidence) -> Predicted:
    outcomes = evidence.outcomes
    fates = Counter(each.cause or each.status.replace("_", " ") for each in outcomes)
    listed = ", ".join(f"{count} {fate}" for fate, count in fates.items()) or "no citations"
    causes = [ReviewCause.NO_EVIDENCE, *citation_causes(outcomes)]
    reason = f"No usable evidence ({listed})"
    return Predicted(
        item, None, None, "", reason, causes, outcomes, evidence.withdrawn_at, analysis.APPRAISER
    )
