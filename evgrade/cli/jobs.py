"""evgrade jobs"""

import math
from typing import TYPE_CHECKING, Annotated

import typer

from evgrade.cli.advice import ADVICE
from evgrade.cli.common import (
    Format,
    JobId,
    Out,
    output_format,
    print_lines,
    print_rows,
    transaction,
    workspace,
)
from evgrade.cli.console import progress_display, say
from evgrade.domain.jobs import Job, JobStatus
from evgrade.wording import counted

if TYPE_CHECKING:
    from evgrade.services.workspace import Workspace

app = typer.Typer(help="Follow, cancel and retry jobs.")
_COUNTS = ("graded", "ungradable", "failed", "pending")
_COLUMNS = ("id", "status", "total", *_COUNTS, "collection", "model", "created_at", "finished_at")
_READER = ("reader", "reader_model", "requests_needed", "requests", "tokens")


@app.command("list")
def list_(format: Format = None, out: Out = None) -> None:
    """List jobs, newest first."""
    from evgrade.reports.fields import job_fields
    from evgrade.services.jobs import jobs

    with transaction() as connection:
        listed = jobs.list_jobs(connection)
    print_rows(map(job_fields, listed), _COLUMNS, format, out)


@app.command()
def show(job: JobId, format: Format = None, out: Out = None) -> None:
    """Show where a job stands and, if it is stuck, why."""
    from evgrade.reports.fields import job_fields

    with workspace() as opened:
        found = get_job(opened, job)
        explanation = [*_explanation(opened, found), *_what_changed(opened, found)]
    if output_format(format, out) == "table":
        print_lines([_describe(found), *explanation], out)
    else:
        row = job_fields(found) | {"explanation": explanation}
        print_rows([row], (*_COLUMNS, *_READER, "explanation"), format, out)


@app.command()
def wait(
    job: JobId,
    timeout: Annotated[
        float | None, typer.Option(min=0, help="Give up after this many seconds.")
    ] = None,
) -> None:
    """Wait for a job to end. Exits 0 only if it ended with nothing failed."""
    from evgrade.services.jobs import jobs

    with workspace() as opened:
        with progress_display() as progress:
            ended = jobs.wait(opened, job, progress, math.inf if timeout is None else timeout)
        finish(opened, ended)


@app.command()
def cancel(job: JobId) -> None:
    """Stop a job. The results that it has are kept."""
    from evgrade.services.jobs import jobs

    with transaction() as connection:
        after = jobs.cancel(connection, job)
    if after.finished_at:
        say(f"Job {job} had already ended, so nothing was cancelled.")
    say(_describe(after))


@app.command()
def retry(job: JobId) -> None:
    """Do again what failed, was cancelled or was interrupted. A job of `grade` runs here."""
    from evgrade.services.jobs import jobs

    with workspace() as opened:
        if get_job(opened, job).status is JobStatus.DONE:
            return say(f"Job {job} is done, so there is nothing to retry.")
        with progress_display() as progress:
            after = jobs.retry(opened, job, progress)
        if after.foreground:
            say(f"`evgrade results {job}` prints the results.")
            finish(opened, after)
        else:
            say(_describe(after))


def get_job(opened: "Workspace", job_id: int) -> Job:
    from evgrade.services.jobs import jobs

    with opened.transaction() as connection:
        return jobs.get(connection, job_id)


def finish(opened: "Workspace", *jobs: Job) -> None:
    """Print each job's counts, and exit 1 unless all are done or await only claim checks."""
    for job in jobs:
        explanation = [] if job.status is JobStatus.DONE else _explanation(opened, job)
        say("\n".join([*explanation, *_what_changed(opened, job), _describe(job)]))
    if any(job.status is not JobStatus.DONE and not job.awaits_only_claims for job in jobs):
        raise typer.Exit(1)


def _explanation(opened: "Workspace", job: Job) -> list[str]:
    from evgrade.services.jobs.diagnostics import explain

    with opened.transaction() as connection:
        return [notice.worded(ADVICE) for notice in explain(connection, job)]


def _what_changed(opened: "Workspace", job: Job) -> list[str]:
    from evgrade.reports.changes import changes_sentence
    from evgrade.services.grading.changes import summarise_changes

    with opened.transaction() as connection:
        summary = summarise_changes(connection, job)
    listed = f"`evgrade changes {job.id}` says which, and why."
    return [f"{changes_sentence(job, summary)} {listed}"] if summary.changed else []


def _describe(job: Job) -> str:
    counts = [f"{job.graded:,} graded", f"{job.ungradable:,} ungradable", f"{job.failed:,} failed"]
    counts += [f"{job.pending:,} pending"] if job.pending else []
    if unchecked := job.claims - job.claims_checked:
        counts.append(f"{counted(unchecked, 'claim')} not checked")
    cost = ""
    if job.reader_model:
        requests, tokens = counted(job.requests, "request"), counted(job.tokens, "token")
        cost = f"{requests} to {job.reader_model} used {tokens}. "
    return (
        f"{counted(job.total, 'item')}: {', '.join(counts)}. {cost}"
        f"Job {job.id} ({job.collection}, model {job.model}): {job.status}."
    )
