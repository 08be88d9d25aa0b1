"""A large job's file of results is written by a second process, while this one grades."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

from evgrade.domain.errors import EvgradeError
from evgrade.domain.jobs import Job, JobStatus
from evgrade.progress import Progress

if TYPE_CHECKING:
    from evgrade.services.workspace import Workspace

FEWEST_ITEMS = 20_000  # fewer are written before another process has started


def is_worth_a_writer(job: Job, out: Path) -> bool:
    """A pipe or a device may be open to this process alone."""
    return job.total >= FEWEST_ITEMS and (out.is_file() or not out.exists())


def run_with_writer(
    opened: "Workspace", job_id: int, format: str, out: Path, progress: Progress
) -> Job:
    """Exits as `results` does. It returns only a job that stopped short, with nothing written."""
    from evgrade.runtime.child_processes import EVGRADE, Children
    from evgrade.services.grading.foreground import run_here

    with Children() as writer:
        options = ("--follow", "--format", format, "--output", out.resolve())
        writer.start([*EVGRADE, "results", str(job_id), *options])
        job = run_here(opened, job_id, progress)
        if job.status is JobStatus.INTERRUPTED:
            return job
        if (code := writer.wait()) < 0:
            raise EvgradeError(
                f"The writer of {out} was killed. `evgrade results {job_id}` has the grades."
            )
    raise typer.Exit(code)
