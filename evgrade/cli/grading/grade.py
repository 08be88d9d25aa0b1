"""Grading evidence, now or on the queue, and getting the results."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evgrade.cli.common import (
    Format,
    InCollection,
    JobId,
    Offline,
    Out,
    Records,
    output_format,
    text_option,
    workspace,
)
from evgrade.cli.console import progress_display, say
from evgrade.cli.grading.large_jobs import is_worth_a_writer, run_with_writer
from evgrade.cli.grading.summary import Tally
from evgrade.cli.jobs import finish, get_job
from evgrade.cli.models.registry import tell_of_newer_starter
from evgrade.domain.errors import InputError
from evgrade.domain.jobs import Job

if TYPE_CHECKING:
    from evgrade.services.grading.submission import Given
    from evgrade.services.workspace import Workspace

Evidence = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="FILE|PMID...",
        help="An evidence file, a manuscript or a reference list; - for standard input; "
        "or PMIDs and DOIs.",
    ),
]
Each = Annotated[bool, typer.Option("--each", help="Make each reference an item of its own.")]
Collection = Annotated[
    str | None,
    text_option("--collection", help="Where to keep the items. By default the file's name."),
]
ModelName = Annotated[
    str | None, text_option("--model", help="Try this model. Current grades are left as they are.")
]


def grade(
    evidence: Evidence = None,
    records: Records = None,
    offline: Offline = False,
    each: Each = False,
    collection: Collection = None,
    model: ModelName = None,
    format: Format = None,
    out: Out = None,
) -> None:
    """Grade evidence now, and store and print the grades."""
    from evgrade.services.grading import submission
    from evgrade.services.grading.foreground import run_here

    format = output_format(format, out)
    asked = submission.Submission(
        _given(evidence, out), records or (), offline, each, collection, model
    )
    with workspace() as opened:
        with progress_display() as progress:
            job_id = submission.submit(opened, asked, foreground=True, progress=progress)
            if out and is_worth_a_writer(get_job(opened, job_id), out):
                job = run_with_writer(opened, job_id, format, out, progress)
            else:
                job = run_here(opened, job_id, progress)
        _print_results(opened, job, format, out)


def submit(
    evidence: Evidence = None,
    records: Records = None,
    offline: Offline = False,
    each: Each = False,
    collection: Collection = None,
    model: ModelName = None,
) -> None:
    """Queue evidence for the workers, and print the job's id."""
    from evgrade.services.grading import submission
    from evgrade.services.jobs.jobs import announce

    asked = submission.Submission(_given(evidence), records or (), offline, each, collection, model)
    with workspace() as opened, progress_display() as progress:
        print(submission.submit(opened, asked, foreground=False, progress=progress), flush=True)
        announce(opened, progress)


def results(
    job: JobId,
    format: Format = None,
    out: Out = None,
    follow: Annotated[
        bool, typer.Option("--follow", hidden=True, help="Wait for the results that are to come.")
    ] = False,
) -> None:
    """Print a job's results in input order."""
    from evgrade.runtime.child_processes import interrupt_on_termination

    format = output_format(format, out)
    if follow:
        interrupt_on_termination()  # so that no half-written file is left
    with workspace() as opened:
        _print_results(opened, get_job(opened, job), format, out, follow=follow)


def regrade(
    collection: InCollection = None,
    changed: Annotated[
        bool, typer.Option("--changed", help="Only items whose stored records have changed.")
    ] = False,
    queue: Annotated[bool, typer.Option("--queue", help="Leave the work to the workers.")] = False,
    offline: Offline = False,
) -> None:
    """Grade stored items again with the active model, and print the id of each job."""
    from evgrade.services.grading.foreground import run_here
    from evgrade.services.grading.regrading import create_regrading_jobs
    from evgrade.services.jobs.jobs import announce

    with workspace() as opened:
        job_ids = create_regrading_jobs(
            opened, collection, only_changed=changed, offline=offline, foreground=not queue
        )
        for job_id in job_ids:
            print(job_id, flush=True)
        if not job_ids:
            say("There is nothing to regrade.")
        tell_of_newer_starter(opened)
        with progress_display() as progress:
            if queue:
                return announce(opened, progress)
            ended = [run_here(opened, job_id, progress) for job_id in job_ids]
        finish(opened, *ended)


def _given(arguments: list[str] | None, out: Path | None = None) -> "Given":
    from evgrade.services.grading.submission import file_or_citations

    if not arguments and sys.stdin.isatty():
        raise InputError("Give an evidence file, or at least one PMID or DOI.")
    if not arguments or arguments == ["-"]:
        return sys.stdin.buffer
    given = file_or_citations(arguments)
    if isinstance(given, Path) and out is not None and out.exists() and out.samefile(given):
        raise InputError(f"The results would overwrite {out}. Give -o another name.")
    return given


def _print_results(
    opened: "Workspace", job: Job, format: str, out: Path | None, *, follow: bool = False
) -> None:
    from evgrade.reports.results import write_results
    from evgrade.services.grading.results import stream_results

    tally = Tally()
    write_results(tally.watch(stream_results(opened, job, follow=follow)), format, out)
    sys.stdout.flush()
    say("\n".join(["", *tally.lines()] if out is None else tally.lines()))
    finish(opened, get_job(opened, job.id) if follow else job)
