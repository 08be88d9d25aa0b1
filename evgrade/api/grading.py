"""Grading, now or on the queue."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from numbers import Real
from typing import TYPE_CHECKING, Any

from evgrade.api.arguments import PathLike, as_job_id, as_path, as_paths, as_text, with_home
from evgrade.api.common import Warnings, opened_workspace
from evgrade.domain.errors import InputError

if TYPE_CHECKING:
    from evgrade.services.grading.submission import Submission, SubmissionInput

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
    claim_check: bool = True,
    scale: str | None = None,
    reader: str = "builtin",
) -> list[dict[str, Any]]:
    """Grade a file, items as dictionaries, or PMIDs and DOIs as one item, and store the grades."""
    from evgrade.reports.results.fields import result_fields
    from evgrade.services.grading import submission
    from evgrade.services.grading.foreground import run_and_stream
    from evgrade.services.grading.runner import Runner

    asked = _submission(
        evidence, records, offline, each, collection, model, claim_check, scale, reader
    )
    with opened_workspace() as workspace:
        runner = Runner(workspace, progress := Warnings())
        job_id = submission.submit(
            workspace, asked, foreground=True, progress=progress, runner=runner
        )
        return list(map(result_fields, run_and_stream(runner, job_id, progress)))


def submit(
    evidence: Evidence,
    *,
    records: PathLike | Iterable[PathLike] = (),
    offline: bool = False,
    each: bool = False,
    collection: str | None = None,
    model: str | None = None,
    claim_check: bool = True,
    scale: str | None = None,
    reader: str = "builtin",
) -> int:
    """Queue what `grade` would grade, and give the job's id."""
    from evgrade.services.grading import submission
    from evgrade.services.jobs.jobs import notify_workers

    asked = _submission(
        evidence, records, offline, each, collection, model, claim_check, scale, reader
    )
    with opened_workspace() as workspace:
        job_id = submission.submit(workspace, asked, foreground=False, progress=Warnings())
        notify_workers(workspace, Warnings())
        return job_id


def wait(job: int, *, timeout: float = math.inf) -> dict[str, Any]:
    """Wait for a job to end, and give its `status` and counts."""
    from evgrade.reports.fields import job_fields
    from evgrade.services.jobs import jobs

    job_id = as_job_id(job)
    with opened_workspace() as workspace:
        return job_fields(jobs.wait(workspace, job_id, Warnings(), timeout))


def results(job: int) -> Iterator[dict[str, Any]]:
    """Stream the results that a job has so far, in input order."""
    from evgrade.reports.results.fields import result_fields
    from evgrade.services.grading.results import stream_results
    from evgrade.services.jobs import jobs

    job_id = as_job_id(job)
    with opened_workspace() as workspace:
        with workspace.transaction() as connection:
            found = jobs.get(connection, job_id)
        yield from map(result_fields, stream_results(workspace, found))


def _submission(
    evidence: Evidence,
    records: PathLike | Iterable[PathLike],
    offline: bool,
    each: bool,
    collection: str | None,
    model: str | None,
    claim_check: bool,
    scale: str | None,
    reader: str,
) -> "Submission":
    from evgrade.services.grading.submission import Submission

    return Submission(
        _given(evidence),
        as_paths(records),
        offline,
        each,
        as_text(collection),
        as_text(model),
        str(reader),
        check_claims=bool(claim_check),
        scale=as_text(scale),
    )


def _given(evidence: Evidence) -> "SubmissionInput":
    from evgrade.services.grading.submission import ItemObjects, file_or_citations

    if isinstance(evidence, os.PathLike):
        return as_path(evidence)
    parts = _parts(evidence)
    for first in parts:
        if isinstance(first, Mapping):
            return ItemObjects(chain([first], parts))
        if isinstance(first, list | tuple | set):
            raise InputError(
                'For several items, give a dictionary for each: {"id": "q1", "pmids": [123]}.'
            )
        return file_or_citations([with_home(str(one)) for one in (first, *parts)])
    return file_or_citations([])


def _parts(evidence: Evidence) -> Iterator[Any]:
    """Bytes and a data frame can be iterated too, and would give numbers that pass for PMIDs."""
    if isinstance(evidence, str | Real | Mapping):
        return iter([evidence])
    if hasattr(evidence, "columns"):
        raise InputError('Give a data frame as its rows: frame.to_dict("records").')
    if isinstance(evidence, bytes | bytearray) or not isinstance(evidence, Iterable):
        kind = type(evidence).__name__
        raise InputError(f"Give a file's path, dictionaries, or PMIDs and DOIs, not {kind}.")
    return iter(evidence)
