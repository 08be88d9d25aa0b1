"""What several commands share: options, the workspace, and printing rows."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evgrade.cli.console import progress_display
from evgrade.domain.errors import InputError

if TYPE_CHECKING:
    from evgrade.services.workspace import Workspace


def valid_text(value: Any) -> Any:
    """Refuse an argument that is not valid UTF-8, which PostgreSQL could not store."""
    try:
        "".join(value or "").encode()
    except UnicodeEncodeError:
        raise typer.BadParameter("It is not valid UTF-8.") from None
    return value


def text_option(*names: str, **options: Any) -> Any:
    """Declare an option whose value must be valid text."""
    return typer.Option(*names, callback=valid_text, **options)


def text_argument(**options: Any) -> Any:
    """Declare an argument whose value must be valid text."""
    return typer.Argument(callback=valid_text, **options)


def format_option(*further: str) -> Any:
    """Declare --format, with further formats than the usual four."""
    *most, last = formats = ["table", "csv", "jsonl", "xlsx", *further]
    return typer.Option(
        "--format",
        help=f"{', '.join(most)} or {last}. By default table, or what -o's name implies.",
        autocompletion=lambda: formats,
    )


Format = Annotated[str | None, format_option()]
Out = Annotated[Path | None, typer.Option("--output", "-o", help="Write to this file.")]
JobId = Annotated[int, typer.Argument(metavar="JOB", min=1, max=2**31 - 1, help="A job's id.")]
Offline = Annotated[
    bool, typer.Option("--offline", help="Use only stored records, and never ask PubMed.")
]
Records = Annotated[
    list[Path] | None,
    typer.Option("--records", help="Import these PubMed records first. May be repeated."),
]
InCollection = Annotated[str | None, text_option("--collection", help="Only this collection.")]


@contextmanager
def workspace() -> Iterator["Workspace"]:
    """Open the database for a command, and afterwards regrade what that has put out of date."""
    from evgrade.services.grading.auto_regrade import regrading_afterwards
    from evgrade.services.workspace import open_workspace

    with open_workspace() as opened, regrading_afterwards(opened, progress_display):
        yield opened


@contextmanager
def transaction() -> Iterator[Any]:
    """Open the database and one transaction, for a command that is one step."""
    with workspace() as opened, opened.transaction() as connection:
        yield connection


def output_format(chosen: str | None, out: Path | None) -> str:
    """Give the format to write, and check the destination before any long work."""
    from evgrade.reports.tables.rows import format_for

    if out is not None:
        check_writable(out)
    return format_for(out, chosen)


def check_writable(out: Path) -> None:
    """Raise an InputError unless a file can be written at this path."""
    if out.is_dir():
        raise InputError(f"{out} is a folder. Give a file's name.")
    if not out.parent.is_dir():
        raise InputError(f"Cannot write {out}: there is no folder {out.parent}.")
    if not os.access(out if out.exists() else out.parent, os.W_OK):
        raise InputError(f"Cannot write {out}: permission denied.")


def print_rows(
    rows: Iterable[Mapping[str, Any]], columns: Sequence[str], chosen: str | None, out: Path | None
) -> None:
    """Write rows in the chosen format, to a file or to standard output."""
    from evgrade.reports.tables.rows import write_rows

    write_rows(rows, columns, output_format(chosen, out), out)


def print_lines(lines: Iterable[str], out: Path | None = None) -> None:
    """Print lines of text, with users' control characters made harmless."""
    from evgrade.reports.output import text_output
    from evgrade.reports.tables.terminal import printable

    with text_output(out) as stream:
        stream.writelines(printable(line) + "\n" for line in lines)
