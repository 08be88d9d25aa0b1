"""Turning items whose records are stored and appraised into results."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection

from evgrade.domain.findings import Appraisal
from evgrade.domain.grades import GRADES
from evgrade.graders.base import Case, Grader
from evgrade.services.grading.citations import Account, Catalogue
from evgrade.services.grading.review_causes import UNGRADABLE, citation_causes, grade_causes
from evgrade.services.records import analysis
from evgrade.sort.reason import explain
from evgrade.sort.rules import assess
from evgrade.store.jobs import OpenItem
from evgrade.store.predictions import Failed, Predicted

_REMEMBERED_STUDIES = 50_000
_LOAD_BATCH = 1000
_VOTE_LETTERS = bytes.maketrans(bytes(range(len(GRADES))), "".join(GRADES).encode())


class Assessor:
    """A grader, with its reading of the publications that it has met of late."""

    def __init__(self, grader: Grader) -> None:
        self.grader = grader
        self._appraisals: dict[int, Appraisal] = {}
        self._encoded: dict[int, Any] = {}

    def prepare(self, connection: Connection, catalogue: Catalogue) -> bool:
        """Read the catalogue's records. False if some are not appraised yet."""
        if len(self._encoded) > _REMEMBERED_STUDIES:
            self._appraisals.clear()
            self._encoded.clear()
        unmet = sorted(catalogue.revisions() - self._encoded.keys())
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
        self, items: Sequence[OpenItem], catalogue: Catalogue, *, offline: bool, outage: str
    ) -> tuple[list[Predicted], list[Failed]]:
        """An item that lacks a record because of the `outage` fails: it is not graded on part."""
        predicted, failed, gradable = [], [], []
        for item in items:
            account = catalogue.account(item.citations, self._appraisals, offline=offline)
            if not account.complete:
                failed.append(Failed(item, outage, account.entries))
            elif account.used:
                gradable.append((item, account))
            else:
                predicted.append(_ungradable(item, account))
        return predicted + (self._predict(gradable) if gradable else []), failed

    def _predict(self, gradable: Sequence[tuple[OpenItem, Account]]) -> list[Predicted]:
        cases = [
            Case(
                [self._encoded[revision] for revision in account.used],
                assess([self._appraisals[revision] for revision in account.used]),
                item.question,
                item.recommendation,
            )
            for item, account in gradable
        ]
        grading = self.grader.predict(cases)
        predicted = []
        for (item, account), case, index, probabilities, votes in zip(
            gradable,
            cases,
            grading.grades.tolist(),
            # Rounded past any meaning, so that a batch's size cannot show in the last digit.
            grading.probabilities.round(9).tolist(),
            grading.votes.tolist(),
            strict=True,
        ):
            grade, verdict = GRADES[index], case.verdict
            for entry in account.entries if verdict.set_aside else ():
                if entry["status"] == "used" and entry["pmid"] in verdict.set_aside:
                    entry.setdefault("warning", verdict.set_aside[entry["pmid"]])
            causes = grade_causes(probabilities, grade, verdict.grade)
            predicted.append(
                Predicted(
                    item,
                    grade,
                    probabilities,
                    bytes(votes).translate(_VOTE_LETTERS).decode(),
                    explain(verdict, grade),
                    causes + citation_causes(account.entries),
                    account.entries,
                    account.withdrawn_at,
                )
            )
        return predicted


def _ungradable(item: OpenItem, account: Account) -> Predicted:
    fates = Counter(e.get("cause") or e["status"].replace("_", " ") for e in account.entries)
    listed = ", ".join(f"{count} {fate}" for fate, count in fates.items()) or "no citations"
    causes = [UNGRADABLE, *citation_causes(account.entries)]
    reason = f"No usable evidence ({listed})"
    return Predicted(
        item, None, (None,) * len(GRADES), "", reason, causes, account.entries, account.withdrawn_at
    )
