"""Grading, now or on the queue."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evgrade.api.common import PathLike, Warnings, as_paths, opened_workspace

if TYPE_CHECKING:
    from evgrade.services.grading.submission import Given

Item = Mapping[str, Any]
Evidence = PathLike | int | Iterable[int | str] | Item | Iterable[Item]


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
        _given(evidence), as_paths(records), offline, each, collection, model
    )
    with opened_workspace() as workspace:
        job_id = submission.submit(workspace, asked, foreground=True, progress=Warnings())
        job = run_here(workspace, job_id, Warnings())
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
        _given(evidence), as_paths(records), offline, each, collection, model
    )
    with opened_workspace() as workspace:
        job_id = submission.submit(workspace, asked, foreground=False, progress=Warnings())
        announce(workspace, Warnings())
        return job_id


def wait(job: int, *, timeout: float = math.inf) -> dict[str, Any]:
    """Wait for a job to end, and give its `status` and counts."""
    from evgrade.reports.fields import job_fields
    from evgrade.services.queue import jobs

    with opened_workspace() as workspace:
        return job_fields(jobs.wait(workspace, job, Warnings(), timeout))


def results(job: int) -> Iterator[dict[str, Any]]:
    """Stream the results that a job has so far, in input order."""
    from evgrade.reports.fields import result_fields
    from evgrade.services.grading.results import stream_results
    from evgrade.services.queue import jobs

    with opened_workspace() as workspace:
        with workspace.transaction() as connection:
            found = jobs.get(connection, job)
        yield from map(result_fields, stream_results(workspace, found))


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
