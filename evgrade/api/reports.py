"""Documents and the evidence table."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from evgrade.api.arguments import PathLike, as_job_id, as_path
from evgrade.api.common import opened_workspace

if TYPE_CHECKING:
    from evgrade.services.grading.reporting import ReportScope
    from evgrade.services.workspace import Workspace


def report(job: int, out: PathLike, *, current: bool = False) -> None:
    """Write a job's HTML report or, if `out` ends in .docx, its audit.

    With `current`, its items are shown as they stand now, after any regrading.
    """
    from evgrade.services.grading.reporting import write_document

    job_id = as_job_id(job)
    with opened_workspace() as workspace:
        write_document(workspace, _subject(workspace, job_id, current), as_path(out))


def studies(job: int, *, current: bool = False) -> Iterator[dict[str, Any]]:
    """Stream a job's evidence table, one row for each item and study. `current` is as in report."""
    from evgrade.services.grading.reporting import study_rows

    job_id = as_job_id(job)
    with opened_workspace() as workspace:
        yield from study_rows(workspace, _subject(workspace, job_id, current))


def _subject(workspace: "Workspace", job_id: int, current: bool) -> "ReportScope":
    from evgrade.services.grading.reporting import CurrentItems
    from evgrade.services.jobs import jobs

    with workspace.transaction() as connection:
        job = jobs.get(connection, job_id)
    return CurrentItems(job.collection, job) if current else job
