"""Turning items whose records are stored and appraised into results."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection

from evgrade.domain.findings import Appraisal
from evgrade.domain.grades import GRADES
from evgrade.domain.results import CitationOutcome, CitationStatus
from evgrade.domain.review import ReviewCause
from evgrade.graders.base import Case, Grader
from evgrade.services.grading.citations import CitedRecords, Evidence
from evgrade.services.grading.review_causes import citation_causes, grade_causes
from evgrade.services.records import analysis
from evgrade.sort.reason import explain
from evgrade.sort.rules import assess
from evgrade.store.grading.predictions import Failed, Predicted
from evgrade.store.queue.jobs import OpenItem

_REMEMBERED_STUDIES = 50_000
_LOAD_BATCH = 1000
_VOTE_LETTERS = bytes.maketrans(bytes(range(len(GRADES))), "".join(GRADES).encode())


class GradingEngine:
    """A grader, with its reading of the publications that it has met of late."""

    def __init__(self, grader: Grader) -> None:
        self.grader = grader
        self._appraisals: dict[int, Appraisal] = {}
        self._encoded: dict[int, Any] = {}

    def prepare(self, connection: Connection, records: CitedRecords) -> bool:
        """Read the cited records. False if some are not appraised yet."""
        if len(self._encoded) > _REMEMBERED_STUDIES:
            self._appraisals.clear()
            self._encoded.clear()
        unmet = sorted(records.content_ids() - self._encoded.keys())
        feature_sets = self.grader.feature_sets
        if analysis.incomplete(connection, unmet, feature_sets):
            return False
        for start in range(0, len(unmet), _LOAD_BATCH):
            batch = unmet[start : start + _LOAD_BATCH]
            studies = analysis.load_studies(
                connection, batch, feature_sets, text=self.grader.needs_text
            )
            encoded = self.grader.encode(list(studies.values()))
            self._encoded.update(zip(studies, encoded, strict=True))
            self._appraisals.update((key, study.appraisal) for key, study in studies.items())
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
        cases = [
            Case(
                [self._encoded[content_id] for content_id in evidence.used],
                assess([self._appraisals[content_id] for content_id in evidence.used]),
                item.question,
                item.recommendation,
            )
            for item, evidence in gradable
        ]
        grading = self.grader.predict(cases)
        predicted = []
        for (item, evidence), case, index, probabilities, votes in zip(
            gradable,
            cases,
            grading.grades.tolist(),
            # Rounded past any meaning, so that a batch's size cannot show in the last digit.
            grading.probabilities.round(9).tolist(),
            grading.votes.tolist(),
            strict=True,
        ):
            grade, verdict = GRADES[index], case.verdict
            outcomes = _warned(evidence.outcomes, verdict.set_aside)
            causes = grade_causes(probabilities, grade, verdict.grade)
            predicted.append(
                Predicted(
                    item,
                    grade,
                    probabilities,
                    bytes(votes).translate(_VOTE_LETTERS).decode(),
                    explain(verdict, grade),
                    causes + citation_causes(outcomes),
                    outcomes,
                    evidence.withdrawn_at,
                    analysis.APPRAISER,
                )
            )
        return predicted


def _warned(outcomes: list[CitationOutcome], warnings: Mapping[int, str]) -> list[CitationOutcome]:
    """With these warnings, by PMID, on the used citations that have none yet."""
    if not warnings:
        return outcomes
    return [
        each._replace(warning=each.warning or warnings[each.pmid])
        if each.status is CitationStatus.USED and each.pmid and each.pmid in warnings
        else each
        for each in outcomes
    ]


def _ungradable(item: OpenItem, evidence: Evidence) -> Predicted:
    outcomes = evidence.outcomes
    fates = Counter(each.cause or each.status.replace("_", " ") for each in outcomes)
    listed = ", ".join(f"{count} {fate}" for fate, count in fates.items()) or "no citations"
    causes = [ReviewCause.NO_EVIDENCE, *citation_causes(outcomes)]
    reason = f"No usable evidence ({listed})"
    return Predicted(
        item, None, None, "", reason, causes, outcomes, evidence.withdrawn_at, analysis.APPRAISER
    )
