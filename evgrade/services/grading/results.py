"""A job's results, streamed in input order."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from evgrade.domain.grades import GRADES
from evgrade.services.workspace import Workspace
from evgrade.store import jobs, predictions
from evgrade.store.tables import Job, Model

Result = dict[str, Any]
_PAGE = 2000
_CITATION_STATUSES = ("used", "not_found", "retracted")


def job_model(workspace: Workspace, job_id: int) -> tuple[Job, Model]:
    with workspace.transaction() as session:
        jobs.summary(session.connection(), job_id)
        job = session.get_one(Job, job_id)
        return job, session.get_one(Model, job.model_id)


def read_results(workspace: Workspace, job_id: int, *, revisions: bool = False) -> Iterator[Result]:
    """Those that exist so far. `revisions` keeps the id of the record that each citation read."""
    job, model = job_model(workspace, job_id)
    label, members = model.label, model.members
    for first in range(0, job.total, _PAGE):
        with workspace.engine.begin() as connection:
            rows = predictions.page(connection, job_id, first, first + _PAGE - 1)
        for (
            name, claimed, question, recommendation, extra, grade, p_a, p_b, p_c, votes, reason,
            publications, error, human, causes,
        ) in rows:  # fmt: skip
            for entry in () if revisions else publications:
                entry.pop("revision", None)
            yield {
                "id": name,
                "status": "graded" if grade else "ungradable" if error is None else "failed",
                "grade": human or grade,
                "model_grade": grade,
                "human_grade": human,
                "claimed_grade": claimed,
                "probabilities": dict(zip(GRADES, (p_a, p_b, p_c), strict=True)) if grade else None,
                "model": label,
                "votes": dict(zip(members, votes, strict=False)),
                "reason": reason,
                "needs_review": bool(causes),
                "review_causes": causes,
                "question": question,
                "recommendation": recommendation,
                "extra": extra or {},
                "publications": publications,
                "error": error,
            }


class Tally:
    """Counts what passes through it."""

    def __init__(self) -> None:
        self.citations: Counter[str] = Counter(dict.fromkeys(_CITATION_STATUSES, 0))
        self.warnings: Counter[str] = Counter()
        self.to_review = 0

    def watch(self, results: Iterable[Result]) -> Iterator[Result]:
        for result in results:
            self.to_review += result["needs_review"]
            for entry in result["publications"]:
                self.citations[entry["status"]] += 1
                if "warning" in entry:
                    self.warnings[entry["warning"]] += 1
            yield result
