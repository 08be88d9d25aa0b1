"""The Python interface. It reads the same settings as the command.

Each function imports what it needs itself, so that `import evgrade` stays light.
"""

import logging
import math
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evgrade.progress import Progress

if TYPE_CHECKING:
    from evgrade.services.grading.submission import Source

PathLike = str | os.PathLike[str]
Evidence = PathLike | int | Iterable[int | str]


class _Warnings(Progress):
    def note(self, message: str) -> None:
        logging.getLogger("evgrade").warning("%s", message)


def grade(
    evidence: Evidence,
    *,
    records: PathLike | Iterable[PathLike] = (),
    offline: bool = False,
    each: bool = False,
    collection: str | None = None,
    model: str | None = None,
) -> list[dict[str, Any]]:
    """Grade an evidence file, or a list of PMIDs and DOIs as one item, and store the grades."""
    from evgrade.services.grading.results import read_results
    from evgrade.services.grading.submission import Request, create_job
    from evgrade.services.queue.jobs import run_here
    from evgrade.services.workspace import open_workspace

    request = Request(_source(evidence), _paths(records), offline, each, collection, model)
    with open_workspace() as workspace:
        job_id = create_job(workspace, request, foreground=True, progress=_Warnings())
        run_here(workspace, job_id, _Warnings())
        return list(read_results(workspace, job_id))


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
    from evgrade.services.grading.submission import Request, create_job
    from evgrade.services.queue.jobs import announce
    from evgrade.services.workspace import open_workspace

    request = Request(_source(evidence), _paths(records), offline, each, collection, model)
    with open_workspace() as workspace:
        job_id = create_job(workspace, request, foreground=False, progress=_Warnings())
        announce(workspace, _Warnings())
        return job_id


def wait(job: int, *, timeout: float = math.inf) -> dict[str, Any]:
    """Wait for a job to end, and give its `status` and counts."""
    from evgrade.services.queue import jobs
    from evgrade.services.workspace import open_workspace

    with open_workspace() as workspace:
        return jobs.wait(workspace, job, _Warnings(), timeout)


def results(job: int) -> Iterator[dict[str, Any]]:
    """Stream the results that a job has so far, in input order."""
    from evgrade.services.grading.results import read_results
    from evgrade.services.workspace import open_workspace

    with open_workspace() as workspace:
        yield from read_results(workspace, job)


def import_records(*paths: PathLike) -> dict[str, int]:
    """Store PubMed records from files or folders, and count them by outcome."""
    from evgrade.services.records import importing
    from evgrade.services.workspace import open_workspace

    with open_workspace() as workspace:
        return importing.import_records(workspace, _paths(paths), _Warnings())


def query(sql: str) -> list[dict[str, Any]]:
    """Run one read-only query."""
    from evgrade.services import admin
    from evgrade.services.workspace import open_workspace

    with open_workspace() as workspace, admin.query(workspace, sql) as (_, rows):
        return list(rows)


def _source(evidence: Evidence) -> "Source":
    from evgrade.services.grading.submission import source_of

    if isinstance(evidence, os.PathLike):
        return Path(evidence)
    given = [evidence] if isinstance(evidence, str | int) else evidence
    return source_of([str(each) for each in given])


def _paths(given: PathLike | Iterable[PathLike]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else [Path(p) for p in given]
