"""The Python interface. It reads the same settings as the command.

Each function imports what it needs itself, so that `import evgrade` stays light.
"""

import logging
import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evgrade.domain.advice import Notice, Remedy
from evgrade.domain.errors import EvgradeError, InputError
from evgrade.progress import Progress

if TYPE_CHECKING:
    from evgrade.services.grading.submission import Given
    from evgrade.services.workspace import Workspace

PathLike = str | os.PathLike[str]
Item = Mapping[str, Any]
Evidence = PathLike | int | Iterable[int | str] | Item | Iterable[Item]

_ADVICE = {
    Remedy.LIST_JOBS: "The view reporting.jobs lists them.",
    Remedy.EXPLAIN_JOB: "wait({}) can be called again.",
    Remedy.START_WORKER: "grade() needs no worker.",
    Remedy.START_SERVICE: "grade() needs neither.",
    Remedy.WORK_OFFLINE: "Without a network, pass records= and offline=True.",
    Remedy.NAME_COLLECTION: "Name one with collection=.",
    Remedy.SAY_WHO: "Say so with by=.",
    Remedy.LIST_MODELS: "The view reporting.model_metrics lists them.",
    Remedy.UPGRADE_SCHEMA: "Have its operator run `evgrade db upgrade`.",
    Remedy.INSTALL_NEWER: "Install a later release of evgrade.",
    Remedy.QUERY_REPORTING: "query() runs one read-only query; the views are in `reporting`.",
}


class _Warnings(Progress):
    def note(self, message: str) -> None:
        logging.getLogger("evgrade").warning("%s", message)

    def advise(self, notice: Notice) -> None:
        self.note(notice.worded(_ADVICE))


@contextmanager
def _workspace() -> Iterator["Workspace"]:
    from evgrade.services.workspace import open_workspace

    try:
        with open_workspace() as workspace:
            yield workspace
    except EvgradeError as error:
        error.args = (error.notice.worded(_ADVICE),)
        raise


def grade(
    evidence: Evidence,
    *,
    records: PathLike | Iterable[PathLike] = (),
    offline: bool = False,
    each: bool = False,
    collection: str | None = None,
    model: str | None = None,
) -> list[dict[str, Any]]:
    """Grade a file, items as dictionaries, or PMIDs and DOIs as one item, and store the grades."""
    from evgrade.reports.fields import result_fields
    from evgrade.services.grading import submission
    from evgrade.services.grading.results import stream_results
    from evgrade.services.queue.jobs import run_here

    asked = submission.Submission(
        _given(evidence), _paths(records), offline, each, collection, model
    )
    with _workspace() as workspace:
        job_id = submission.submit(workspace, asked, foreground=True, progress=_Warnings())
        job = run_here(workspace, job_id, _Warnings())
        return list(map(result_fields, stream_results(workspace, job)))


def submit(
    evidence: Evidence,
    *,
    records: PathLike | Iterable[PathLike] = (),
    offline: bool = False,
    each: bool = False,
    collection: str | None = None,
    model: str | None = None,
) -> int:
    """Queue what `grade` would grade, and give the job's id."""
    from evgrade.services.grading import submission
    from evgrade.services.queue.jobs import announce

    asked = submission.Submission(
        _given(evidence), _paths(records), offline, each, collection, model
    )
    with _workspace() as workspace:
        job_id = submission.submit(workspace, asked, foreground=False, progress=_Warnings())
        announce(workspace, _Warnings())
        return job_id


def wait(job: int, *, timeout: float = math.inf) -> dict[str, Any]:
    """Wait for a job to end, and give its `status` and counts."""
    from evgrade.reports.fields import job_fields
    from evgrade.services.queue import jobs

    with _workspace() as workspace:
        return job_fields(jobs.wait(workspace, job, _Warnings(), timeout))


def results(job: int) -> Iterator[dict[str, Any]]:
    """Stream the results that a job has so far, in input order."""
    from evgrade.reports.fields import result_fields
    from evgrade.services.grading.results import stream_results
    from evgrade.services.queue import jobs

    with _workspace() as workspace:
        with workspace.transaction() as connection:
            found = jobs.get(connection, job)
        yield from map(result_fields, stream_results(workspace, found))


def import_records(*paths: PathLike) -> dict[str, int]:
    """Store PubMed records from files or folders, and count them by outcome."""
    from evgrade.services.records import importing

    with _workspace() as workspace:
        return importing.import_records(workspace, _paths(paths), _Warnings())._asdict()


def query(
    sql: str, parameters: Sequence[Any] | Mapping[str, Any] | None = None
) -> list[dict[str, Any]]:
    """Run one read-only query. `parameters` fill its %s or %(name)s, and stay data."""
    from evgrade.services import admin

    with _workspace() as workspace, admin.query(workspace, sql, parameters) as (_, rows):
        return list(rows)


def set_label(
    item: str,
    grade: str,
    *,
    collection: str | None = None,
    by: str | None = None,
    why: str | None = None,
) -> str | None:
    """Record a person's grade for an item, and give the label that it replaces."""
    if not isinstance(grade, str):
        raise InputError("A grade is A, B or C.")
    return _label(item, grade, collection, by, why)


def withdraw_label(
    item: str, *, collection: str | None = None, by: str | None = None, why: str | None = None
) -> str | None:
    """Take an item's label back, and give it."""
    return _label(item, None, collection, by, why)


def _label(
    item: str, grade: str | None, collection: str | None, by: str | None, why: str | None
) -> str | None:
    from evgrade.services.review import labels
    from evgrade.services.review.people import named_or_logged_in

    with _workspace() as workspace, workspace.transaction() as connection:
        who = named_or_logged_in(by)
        before = labels.set_label(
            connection, str(item), grade, collection=collection, by=who, why=why
        )
    return before.grade


def _given(evidence: Evidence) -> "Given":
    from evgrade.services.grading.submission import ItemObjects, file_or_citations

    if isinstance(evidence, os.PathLike):
        return Path(evidence)
    parts: Iterator[Any] = iter(
        [evidence] if isinstance(evidence, str | int | Mapping) else evidence
    )
    for first in parts:
        if isinstance(first, Mapping):
            return ItemObjects(chain([first], parts))
        return file_or_citations([str(first), *map(str, parts)])
    return file_or_citations([])


def _paths(given: PathLike | Iterable[PathLike]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else [Path(p) for p in given]
