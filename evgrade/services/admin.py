"""Looking after the database and its collections."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from evgrade.domain.errors import InputError
from evgrade.runtime.cluster import Cluster
from evgrade.services.workspace import Workspace, database_url
from evgrade.settings import Settings
from evgrade.store import access, items
from evgrade.wording import counted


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


def add_reader(workspace: Workspace, name: str, password: str | None) -> str:
    """Gives the password, which is made up if none is given."""
    password = password or secrets.token_urlsafe(18)
    with workspace.engine.begin() as connection:
        access.add_reader(connection, name, password)
    return password


@contextmanager
def query(workspace: Workspace, sql: str) -> Iterator[tuple[list[str], Iterator[dict[str, Any]]]]:
    with access.read_only_query(workspace.engine, sql) as (names, rows):
        columns: list[str] = []
        for name in names:
            while name in columns:  # two counts, say, must not become one column
                name += "_"
            columns.append(name)
        yield columns, (dict(zip(columns, row, strict=True)) for row in rows)


def list_collections(workspace: Workspace) -> list[dict[str, Any]]:
    with workspace.engine.begin() as connection:
        return items.list_collections(connection)


def delete_collection(workspace: Workspace, name: str, *, with_labels: bool) -> dict[str, Any]:
    """Gives what it held. Records and models stay."""
    with workspace.engine.begin() as connection:
        collection_id = items.find_collection(connection, name)
        held = next(each for each in items.list_collections(connection) if each["name"] == name)
        if held["labels"] and not with_labels:
            raise InputError(
                f"The collection {name!r} holds {counted(held['labels'], 'label')}, which no "
                "rerun can bring back. Add --with-labels to delete them too."
            )
        items.delete_collection(connection, collection_id)
    return held
