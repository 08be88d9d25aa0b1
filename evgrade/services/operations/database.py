"""Looking after the database."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Engine

from evgrade.domain.errors import InputError
from evgrade.runtime.cluster import Cluster
from evgrade.services.workspace import Workspace, database_url
from evgrade.settings import Settings
from evgrade.store.database import make_engine
from evgrade.store.operations import roles, user_queries


def private_cluster(settings: Settings) -> Cluster:
    if settings.database_url:
        raise InputError("EVGRADE_DATABASE_URL is set, so evgrade does not manage the server.")
    return Cluster(settings.home)


def address(settings: Settings, role: str | None = None, password: str | None = None) -> str:
    """For psql and other clients. It never holds the password of EVGRADE_DATABASE_URL."""
    url = database_url(settings).difference_update_query(["password", "sslpassword"])
    url = url._replace(username=role or url.username, password=password)
    base, mark, options = url.render_as_string(hide_password=False).partition("?")
    return base + mark + options.replace("+", "%20")  # libpq does not read + as a space


def add_reader(connection: Connection, name: str, password: str | None) -> str:
    """Gives the password, which is made up if none is given."""
    password = password or secrets.token_urlsafe(18)
    roles.add_reader(connection, name, password)
    return password


def confine_readers(connection: Connection) -> str | None:
    """Says what an administrator has left to do, if anything."""
    return roles.confine_readers(connection)


@contextmanager
def query(
    workspace: Workspace, sql: str, parameters: user_queries.Parameters = None
) -> Iterator[tuple[list[str], Iterator[dict[str, Any]]]]:
    with (
        _for_queries(workspace) as engine,
        user_queries.read_only_query(engine, sql, parameters) as (names, rows),
    ):
        columns: list[str] = []
        for name in names:
            while name in columns:  # two counts, say, must not become one column
                name += "_"
            columns.append(name)
        yield columns, (dict(zip(columns, row, strict=True)) for row in rows)


@contextmanager
def _for_queries(workspace: Workspace) -> Iterator[Engine]:
    """The private cluster's owner is a superuser, and a query could undo a mere SET ROLE."""
    if workspace.settings.database_url:
        yield workspace.engine
        return
    with workspace.transaction() as connection:
        roles.admit_query_role(connection)
    engine = make_engine(workspace.engine.url.set(username=roles.QUERY_ROLE))
    try:
        yield engine
    finally:
        engine.dispose()
