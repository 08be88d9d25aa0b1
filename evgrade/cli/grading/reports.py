"""evgrade report and evgrade studies"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evgrade.cli.common import Out, check_writable, format_option, text_option, workspace
from evgrade.cli.console import say
from evgrade.cli.jobs import get_job
from evgrade.domain.errors import InputError
from evgrade.wording import counted

if TYPE_CHECKING:
    from evgrade.services.grading.reporting import ReportScope
    from evgrade.services.workspace import Workspace

JobId = Annotated[
    int | None, typer.Argument(metavar="[JOB]", min=1, max=2**31 - 1, help="A job's id.")
]
Current = Annotated[
    bool, typer.Option("--current", help="The job's items as they stand now, after any regrading.")
]
Collection = Annotated[
    str | None,
    text_option("--collection", help="In place of a job: a collection as it stands now."),
]


def report(
    out: Annotated[Path, typer.Option("--output", "-o", help="The .html or .docx file to write.")],
    job: JobId = None,
    current: Current = False,
    collection: Collection = None,
) -> None:
    """Write a job's report as one self-contained HTML file, or its audit as a Word document."""
    from evgrade.services.grading.reporting import write_document

    check_writable(out)
    with workspace() as opened:
        cover = write_document(opened, _subject(opened, job, current, collection), out)
    if cover.pending:
        unfinished = f"Job {cover.job_id}" if cover.job_id else "Grading"
        say(f"{unfinished} is not finished: the report lacks {counted(cover.pending, 'item')}.")
    say(f"Wrote {out}.")


def studies(
    job: JobId = None,
    current: Current = False,
    collection: Collection = None,
    format: Annotated[str | None, format_option("ris")] = None,
    out: Out = None,
) -> None:
    """Print a job's evidence table: one row for each item and study."""
    from evgrade.reports.tables.rows import format_for
    from evgrade.services.grading.reporting import write_studies

    if out is not None:
        check_writable(out)
    format = format_for(out, format, also="ris")
    with workspace() as opened:
        subject = _subject(opened, job, current, collection)
        if pending := write_studies(opened, subject, out, format):
            say(f"Grading is not finished: the table lacks {counted(pending, 'item')}.")
    if out is not None:
        say(f"Wrote {out}.")


def _subject(
    opened: "Workspace", job_id: int | None, current: bool, collection: str | None
) -> "ReportScope":
    """Choose what a document is about from the command's arguments."""
    from evgrade.services.grading.reporting import CurrentItems

    if collection is not None and job_id is None:
        return CurrentItems(collection)
    if job_id is None or collection is not None:
        raise InputError("Give either a job's id or --collection. `evgrade jobs list` has the ids.")
    job = get_job(opened, job_id)
    return CurrentItems(job.collection, job) if current else job
