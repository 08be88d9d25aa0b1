"""Documents and the evidence table."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evgrade.api.common import PathLike, opened_workspace

if TYPE_CHECKING:
    from evgrade.services.grading.reporting import Subject
    from evgrade.services.workspace import Workspace


def report(job: int, out: PathLike, *, current: bool = False) -> None:
    """Write a job's HTML report or, if `out` ends in .docx, its audit.

    With `current`, its items are shown as they stand now, after any regrading.
    """
    from evgrade.services.grading.reporting import write_document

    with opened_workspace() as workspace:
        write_document(workspace, _subject(workspace, job, current), Path(out))


def studies(job: int, *, current: bool = False) -> Iterator[dict[str, Any]]:
    """Stream a job's evidence table, one row for each item and study. `current` is as in report."""
    from evgrade.services.grading.reporting import study_rows

    with opened_workspace() as workspace:
        yield from study_rows(workspace, _subject(workspace, job, current))


def _subject(workspace: "Workspace", job_id: int, current: bool) -> "Subject":
    from evgrade.services.grading.reporting import AsItStands
    from evgrade.services.queue import jobs

    with workspace.transaction() as connection:
        job = jobs.get(connection, job_id)
    return AsItStands(job.collection, job) if current else job
