"""The command `reader`: checking a language model, and comparing it with the built-in reader."""

import typer

from evgrade.cli.common import Format, JobId, Out, output_format, print_lines, print_rows, workspace
from evgrade.cli.console import progress_display, say
from evgrade.cli.jobs import get_job
from evgrade.wording import counted

app = typer.Typer(help="Check a language model, and compare it with the built-in reader.")


@app.command()
def check(format: Format = None, out: Out = None) -> None:
    """Try the language model on invented studies. Exits 0 only if it is good enough."""
    from evgrade.reports.readers import check_fields, check_lines
    from evgrade.services.findings.reader_check import check_reader

    format = output_format(format, out)
    with workspace() as opened, progress_display() as progress:
        checked = check_reader(opened, progress)
    if format == "table":
        print_lines(check_lines(checked), out)
    else:
        print_rows([fields := check_fields(checked)], list(fields), format, out)
    raise typer.Exit(0 if checked.good_enough else 1)


@app.command()
def compare(job: JobId, format: Format = None, out: Out = None) -> None:
    """List where a job's language model and the built-in reader differ, with both grades."""
    from evgrade.domain.findings.reader_check import ReaderDifference
    from evgrade.reports.readers import difference_fields
    from evgrade.services.grading.reader_comparison import compare_readers

    format = output_format(format, out)
    with workspace() as opened:
        found = list(compare_readers(opened, get_job(opened, job)))
    print_rows(map(difference_fields, found), ReaderDifference._fields, format, out)
    changed = {each.id for each in found if each.changes_grade}
    say(f"{counted(len(found), 'difference')}, which change {counted(len(changed), 'grade')}.")
