"""The commands `evgrade sql` and `evgrade db`."""

import os
import sys
from typing import Annotated

import typer

from evgrade.cli.common import Format, Out, print_rows, text_argument, workspace
from evgrade.cli.console import say
from evgrade.cli.models.registry import warn_of_newer_starter
from evgrade.cli.operations import backups

app = typer.Typer(help="Look after the database.")
app.command()(backups.backup)
app.command()(backups.restore)


def sql(
    query: Annotated[str, text_argument(help="One read-only query, or - for standard input.")],
    format: Format = None,
    out: Out = None,
) -> None:
    """Run a read-only query. The views are in the schema `reporting`."""
    from evgrade.services.operations import sql
    from evgrade.settings import load_settings

    query = sys.stdin.read() if query == "-" else query
    with sql.query(load_settings(), query) as (columns, rows):
        print_rows(rows, columns, format, out)


@app.command()
def upgrade() -> None:
    """Create the schema, or bring it up to date."""
    from evgrade.services.operations import database
    from evgrade.services.workspace import open_workspace

    with open_workspace(migrate=True) as opened:
        with opened.transaction() as connection:
            problem = database.confine_readers(connection)
        say("The schema is up to date.")
        if problem:
            say(problem)
        warn_of_newer_starter(opened)


@app.command()
def url() -> None:
    """Print the database's address, without a password: psql "$(evgrade db url)"."""
    from evgrade.services.operations import database
    from evgrade.settings import load_settings

    settings = load_settings()
    if not settings.database_url:
        with workspace():  # so that psql finds a server, and the views
            pass
    print(database.address(settings))


@app.command()
def start() -> None:
    """Start the private cluster. Any command that needs it does so too."""
    from evgrade.services.operations import database
    from evgrade.settings import load_settings

    cluster = database.private_cluster(load_settings())
    with workspace():
        say(f"The private cluster in {cluster.home} is running.")


@app.command()
def stop() -> None:
    """Stop the private cluster."""
    from evgrade.services.operations import database
    from evgrade.settings import load_settings

    stopped = database.private_cluster(load_settings()).stop()
    say("Stopped the private cluster." if stopped else "The private cluster was not running.")


@app.command("add-reader")
def add_reader(
    name: Annotated[str, typer.Argument(help="The role's name.")] = "evgrade_reader",
) -> None:
    """Create a role that can read the reporting views and nothing else, and print its address.

    Its password is EVGRADE_READER_PASSWORD, or else a new one, which the address then holds.
    """
    from evgrade.services.operations import database

    chosen = os.environ.get("EVGRADE_READER_PASSWORD")
    with workspace() as opened, opened.transaction() as connection:
        password = database.add_reader(connection, name, chosen)
        print(database.address(opened.settings, name, None if chosen else password))
    say(f"The role {name} can read the schema reporting.")
