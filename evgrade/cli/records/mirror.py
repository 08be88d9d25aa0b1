"""The commands `evgrade mirror ...`."""

from pathlib import Path
from typing import Annotated

import typer

from evgrade.cli.common import Format, Out, print_lines, print_rows, transaction, workspace
from evgrade.cli.console import progress_display
from evgrade.domain.errors import InputError
from evgrade.domain.records import ImportCounts, MirrorKeep, MirrorState
from evgrade.wording import counted

app = typer.Typer(help="Keep the records up to date from a folder of NLM's files.")
_KEPT = {MirrorKeep.ALL: "all records", MirrorKeep.CITED: "cited records"}


@app.command("set")
def set_(
    folder: Annotated[
        Path,
        typer.Argument(metavar="FOLDER", help="The one with NLM's baseline/ and updatefiles/."),
    ],
    keep: Annotated[
        MirrorKeep | None,
        typer.Option(
            case_sensitive=False,
            help="Which records to store: all or cited. A new mirror keeps all.",
        ),
    ] = None,
    start: Annotated[
        int | None,
        typer.Option(min=1, max=9999, metavar="NUMBER", help="Begin at the file with this number."),
    ] = None,
) -> None:
    """Name the folder. The nightly run then takes up its new files."""
    from evgrade.services.records import mirror

    if not str(folder.absolute()).isprintable():
        raise InputError("The folder's path has characters that cannot be stored. Rename it.")
    with workspace() as opened, progress_display() as progress:
        state = mirror.set_mirror(opened, folder, keep, start, progress)
    _print_state(state)


@app.command()
def sync(
    again: Annotated[
        bool, typer.Option("--again", help="Read all files again, for records cited since.")
    ] = False,
) -> None:
    """Apply the new files now, and regrade the items whose evidence changed."""
    from evgrade.services.jobs import nightly

    with workspace() as opened, progress_display() as progress:
        summary = nightly.sync_mirror(opened, progress, again=again)
    print_lines([summary])


@app.command()
def status() -> None:
    """Say how far the mirror has been taken up. Exits with 1 if the last sync stopped."""
    from evgrade.services.records import mirror

    with transaction() as connection:
        state = mirror.required_state(connection)
    _print_state(state)
    if state.problem:
        raise typer.Exit(1)


@app.command()
def files(format: Format = None, out: Out = None) -> None:
    """List the files that have been applied, newest first."""
    from evgrade.services.records import mirror

    with transaction() as connection:
        applied = mirror.applied_files(connection)
    rows = ({"file": name, "applied_at": at, **counts._asdict()} for name, at, counts in applied)
    print_rows(rows, ("file", "applied_at", *ImportCounts._fields), format, out)


@app.command()
def unset() -> None:
    """Stop taking up files. The stored records stay."""
    from evgrade.services.records import mirror

    with workspace() as opened:
        mirror.unset(opened)
    print("No mirror is set now.")


def _print_state(state: MirrorState) -> None:
    lines = [
        f"The mirror is {state.folder}, and {_KEPT[state.keep]} are kept.",
        f"{counted(state.applied, 'file')} applied, {state.waiting:,} waiting.",
    ]
    if state.latest:
        lines.append(f"The latest is {state.latest.name}. {state.latest.counts}")
    if state.synced_at:
        lines.append(f"Last sync: {state.synced_at.astimezone():%Y-%m-%d %H:%M %Z}.")
    if state.problem:
        lines.append(f"It stopped: {state.problem}")
    print_lines(lines)
