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
    check_writable,
    output_format,
    text_option,
    workspace,
)
from evgrade.cli.console import progress_display, say
from evgrade.cli.jobs import finish
from evgrade.domain.errors import InputError
from evgrade.wording import counted

if TYPE_CHECKING:
    from evgrade.services.grading.results import Tally
    from evgrade.services.grading.submission import Source
    from evgrade.services.workspace import Workspace

Evidence = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="FILE|PMID...",
        help="An evidence file or reference list, - for standard input, or PMIDs and DOIs.",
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
    from evgrade.services.grading.submission import Request, create_job
    from evgrade.services.queue.jobs import run_here

    format = output_format(format, out)
    request = Request(_source(evidence, out), records or (), offline, each, collection, model)
    with workspace() as opened:
        with progress_display() as progress:
            job_id = create_job(opened, request, foreground=True, progress=progress)
            run_here(opened, job_id, progress)
        _print_results(opened, job_id, format, out)


def submit(
    evidence: Evidence = None,
    records: Records = None,
    offline: Offline = False,
    each: Each = False,
    collection: Collection = None,
    model: ModelName = None,
) -> None:
    """Queue evidence for the workers, and print the job's id."""
    from evgrade.services.grading.submission import Request, create_job
    from evgrade.services.queue.jobs import announce

    request = Request(_source(evidence), records or (), offline, each, collection, model)
    with workspace() as opened, progress_display() as progress:
        print(create_job(opened, request, foreground=False, progress=progress), flush=True)
        announce(opened, progress)


def results(job: JobId, format: Format = None, out: Out = None) -> None:
    """Print a job's results in input order."""
    format = output_format(format, out)
    with workspace() as opened:
        _print_results(opened, job, format, out)


def report(
    job: JobId,
    out: Annotated[Path, typer.Option("--output", "-o", help="The HTML file to write.")],
) -> None:
    """Write a job's report as one self-contained HTML file."""
    from evgrade.services.queue.jobs import summary
    from evgrade.services.records.reading import write_report

    check_writable(out)
    with workspace() as opened:
        if pending := summary(opened, job)["pending"]:
            say(f"Job {job} is not finished: the report lacks {counted(pending, 'item')}.")
        write_report(opened, job, out)
    say(f"Wrote {out}.")


def regrade(
    collection: InCollection = None,
    changed: Annotated[
        bool, typer.Option("--changed", help="Only items whose stored records have changed.")
    ] = False,
    queue: Annotated[bool, typer.Option("--queue", help="Leave the work to the workers.")] = False,
    offline: Offline = False,
) -> None:
    """Grade stored items again with the active model, and print the id of each job."""
    from evgrade.services.grading.submission import create_regrading_jobs
    from evgrade.services.queue.jobs import announce, run_here

    with workspace() as opened:
        job_ids = create_regrading_jobs(
            opened, collection, only_changed=changed, offline=offline, foreground=not queue
        )
        for job_id in job_ids:
            print(job_id, flush=True)
        if not job_ids:
            say("There is nothing to regrade.")
        with progress_display() as progress:
            if queue:
                return announce(opened, progress)
            for job_id in job_ids:
                run_here(opened, job_id, progress)
        finish(opened, *job_ids)


def _source(arguments: list[str] | None, out: Path | None = None) -> "Source":
    from evgrade.services.grading.submission import source_of

    if not arguments and sys.stdin.isatty():
        raise InputError("Give an evidence file, or at least one PMID or DOI.")
    if not arguments or arguments == ["-"]:
        return sys.stdin.buffer
    source = source_of(arguments)
    if isinstance(source, Path) and out is not None and out.exists() and out.samefile(source):
        raise InputError(f"The results would overwrite {out}. Give -o another name.")
    return source


def _print_results(opened: "Workspace", job_id: int, format: str, out: Path | None) -> None:
    from evgrade.reports.results import write_results
    from evgrade.services.grading.results import Tally, job_model, read_results

    job_model(opened, job_id)
    tally = Tally()
    write_results(tally.watch(read_results(opened, job_id)), format, out)
    sys.stdout.flush()
    say("\n".join(["", *_describe(tally)] if out is None else _describe(tally)))
    finish(opened, job_id)


def _describe(tally: "Tally") -> list[str]:
    from evgrade.services.grading.citations import NO_ABSTRACT, NOT_LOOKED_UP

    lines = []
    if unstored := tally.warnings[NOT_LOOKED_UP]:
        lines.append(
            f"Warning: {counted(unstored, 'citation')} had no stored record, and --offline "
            "kept evgrade from asking PubMed. --records takes PubMed's XML and .nbib files."
        )
    if bare := tally.warnings[NO_ABSTRACT]:
        lines.append(f"Warning: {counted(bare, 'citation')} used without an abstract.")
    if tally.to_review:
        lines.append(f"{counted(tally.to_review, 'item')} to check: see `evgrade review`.")
    fates = ", ".join(f"{n:,} {status.replace('_', ' ')}" for status, n in tally.citations.items())
    return [*lines, f"{counted(tally.citations.total(), 'citation')}: {fates}."]
