"""The commands `evgrade db backup` and `evgrade db restore`."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Annotated

import typer

from evgrade.cli.common import check_writable
from evgrade.cli.console import progress_display, say
from evgrade.domain.errors import InputError


def backup(
    file: Annotated[Path, typer.Argument(help="The file to write, or - for standard output.")],
) -> None:
    """Write everything that is stored, models included, to one file. Jobs may run meanwhile."""
    from evgrade.reports.output import replacing
    from evgrade.services.operations.backups import back_up
    from evgrade.settings import load_settings

    if str(file) == "-":
        if sys.stdout.isatty():
            raise InputError("A backup is not text. Name a file, or redirect the output.")
        back_up(load_settings(), sys.stdout.buffer)
        return
    check_writable(file)
    with replacing(file) as draft, open(draft, "wb", opener=_open_private) as out:
        back_up(load_settings(), out)
        if draft.is_file():
            os.fsync(out)
    say(f"Backed up to {file}.")


def restore(
    file: Annotated[Path, typer.Argument(help="A backup, or - for standard input.")],
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Replace the stored data without asking.")
    ] = False,
    drop_others: Annotated[
        bool,
        typer.Option("--drop-others", help="Drop your own tables and views that the backup lacks."),
    ] = False,
) -> None:
    """Replace what is stored with a backup. Accounts stay as they are now.

    If that fails, nothing changes.
    """
    from evgrade.runtime.dumps import Archive
    from evgrade.services.operations import backups
    from evgrade.settings import load_settings

    with _seekable(file) as path:
        archive = Archive(path, "The input" if str(file) == "-" else str(file))
        put_back = partial(backups.restore, load_settings(), archive, drop_others=drop_others)
        try:
            with progress_display() as progress:
                done = put_back(replace=yes, progress=progress)
        except backups.HoldsData:
            if not sys.stdin.isatty():
                raise
            question = f"Replace everything but the accounts, people's labels too, with {file}?"
            typer.confirm(question, abort=True, err=True)
            with progress_display() as progress:
                done = put_back(replace=True, progress=progress)
    say("Restored the backup" + (", and upgraded its schema." if done.upgraded else "."))
    if done.readers_kept:
        say(f"These readers keep their access: {', '.join(done.readers_kept)}.")
    for name in done.readers_missing:
        say(f"The backup had a reader that is not here. Run `evgrade db add-reader {name}`.")
    if done.accounts:
        say("These accounts come from the backup, without their sign-ins and links:")
        for person in done.accounts:
            password = "its password works" if person.has_password else "no password"
            say(f"  {person.name} ({person.role}, {password})")
        for token in done.tokens:
            say(f"  Token {token.id} of {token.person} works: {token.purpose or 'no purpose'}")
        say("End any that should not work with `evgrade users disable` or `evgrade tokens revoke`.")


def _open_private(path: str, flags: int) -> int:
    """Open a new file that only its owner can read, and nobody else can have open."""
    if Path(path).is_file():
        Path(path).unlink()
    return os.open(path, flags, 0o600)


@contextmanager
def _seekable(file: Path) -> Iterator[Path]:
    """Give a file that can be read several times, by spooling what comes through a pipe."""
    if str(file) != "-" and not file.is_fifo():
        yield file
        return
    with NamedTemporaryFile() as kept:
        with nullcontext(sys.stdin.buffer) if str(file) == "-" else file.open("rb") as stream:
            shutil.copyfileobj(stream, kept)
        kept.flush()
        yield Path(kept.name)
