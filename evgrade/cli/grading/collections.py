"""The commands under `evgrade collections`."""

import sys
from typing import Annotated

import typer

from evgrade.cli.common import Format, Out, print_rows, text_argument, transaction
from evgrade.cli.console import say
from evgrade.wording import counted

app = typer.Typer(help="List collections of items, or delete one.")


@app.command("list")
def list_(format: Format = None, out: Out = None) -> None:
    """List the collections."""
    from evgrade.services.grading.collections import list_collections

    with transaction() as connection:
        rows = [each._asdict() for each in list_collections(connection)]
    print_rows(rows, ("name", "items", "jobs", "labels", "created_at", "decisions"), format, out)


@app.command()
def delete(
    name: Annotated[str, text_argument(help="The collection's name.")],
    with_labels: Annotated[
        bool, typer.Option("--with-labels", help="Delete it even if it holds people's labels.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask at the terminal.")] = False,
) -> None:
    """Delete a collection with its items, jobs and grades. Records and models stay."""
    from evgrade.services.grading.collections import delete_collection

    if not yes and sys.stdin.isatty():
        typer.confirm(f"Delete {name!r} with all its items and grades?", abort=True, err=True)
    with transaction() as connection:
        held = delete_collection(connection, name, with_labels=with_labels)
    counts = (
        counted(held.items, "item"),
        counted(held.jobs, "job"),
        counted(held.decisions, "decision"),
    )
    say(f"Deleted {name}: {', '.join(counts)}.")
