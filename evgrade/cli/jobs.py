"""evgrade jobs"""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evgrade.cli.common import Format, JobId, Out, output_format, print_lines, print_rows, workspace
from evgrade.cli.console import progress_display, say
from evgrade.wording import counted

if TYPE_CHECKING:
    from evgrade.services.workspace import Workspace

app = typer.Typer(help="Watch, cancel and retry jobs.")
_COUNTS = ("graded", "ungradable", "failed", "pending")
_COLUMNS = ("id", "status", "total", *_COUNTS, "collection", "model", "created_at", "finished_at")


@app.command("list")
def list_(format: Format = None, out: Out = None) -> None:
    """List jobs, newest first."""
    from evgrade.services.queue import jobs

    with workspace() as opened:
        print_rows(jobs.list_jobs(opened), _COLUMNS, format, out)


@app.command()
def show(job: JobId, format: Format = None, out: Out = None) -> None:
    """Show where a job stands and, if it is stuck, why."""
    from evgrade.services.queue import jobs

    with workspace() as opened:
        summary, explanation = jobs.summary(opened, job), jobs.explain(opened, job)
    if output_format(format, out) == "table":
        print_lines([_describe(summary), *explanation], out)
    else:
        print_rows(
            [summary | {"explanation": explanation}], (*_COLUMNS, "explanation"), format, out
        )


@app.command()
def wait(
    job: JobId,
    timeout: Annotated[
        float | None, typer.Option(min=0, help="Give up after this many seconds.")
    ] = None,
) -> None:
    """Wait for a job to end. Exits 0 only if it ended with nothing failed."""
    from evgrade.services.queue import jobs

    with workspace() as opened:
        with progress_display() as progress:
            jobs.wait(opened, job, progress, math.inf if timeout is None else timeout)
        finish(opened, job)


@app.command()
def cancel(job: JobId) -> None:
    """Stop a job. The results that it has are kept."""
    from evgrade.services.queue import jobs

    with workspace() as opened:
        if jobs.summary(opened, job)["finished_at"]:
            say(f"Job {job} had already ended, so nothing was cancelled.")
        jobs.cancel(opened, job)
        say(_describe(jobs.summary(opened, job)))


@app.command()
def retry(job: JobId) -> None:
    """Do again what failed, was cancelled or was interrupted. A job of `grade` runs here."""
    from evgrade.services.queue import jobs

    with workspace() as opened:
        if jobs.summary(opened, job)["status"] == "done":
            return say(f"Job {job} is done, so there is nothing to retry.")
        with progress_display() as progress:
            ran_here = jobs.retry(opened, job, progress)
        if ran_here:
            say(f"`evgrade results {job}` prints the results.")
            finish(opened, job)
        else:
            say(_describe(jobs.summary(opened, job)))


def finish(opened: "Workspace", *job_ids: int) -> None:
    """Print each job's counts, and exit 1 unless all are done."""
    from evgrade.services.queue import jobs

    unfinished = False
    for job_id in job_ids:
        summary = jobs.summary(opened, job_id)
        if summary["status"] != "done":
            unfinished = True
            say("\n".join(jobs.explain(opened, job_id)))
        say(_describe(summary))
    if unfinished:
        raise typer.Exit(1)


def _describe(job: Mapping[str, Any]) -> str:
    counts = ", ".join(f"{job[n]:,} {n}" for n in _COUNTS if job[n] or n != "pending")
    return (
        f"{counted(job['total'], 'item')}: {counts}. "
        f"Job {job['id']} ({job['collection']}, model {job['model']}): {job['status']}."
    )
