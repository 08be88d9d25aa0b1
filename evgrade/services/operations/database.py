"""The database's address, its private cluster, and analysts' roles."""

import secrets

from sqlalchemy import Connection

from evgrade.domain.errors import InputError
from evgrade.runtime.cluster import Cluster
from evgrade.services.workspace import database_url
from evgrade.settings import Settings
from evgrade.store.operations import roles


def private_cluster(settings: Settings) -> Cluster:
    """Give the cluster that evgrade manages, or refuse if the user has a server."""
    if settings.database_url:
        raise InputError("EVGRADE_DATABASE_URL is set, so evgrade does not manage the server.")
    return Cluster(settings.home)


def address(settings: Settings, role: str | None = None, password: str | None = None) -> str:
    """Give the database's URL for psql and other clients, without the owner's password."""
    url = database_url(settings).difference_update_query(["password", "sslpassword"])
    url = url._replace(username=role or url.username, password=password)
    base, mark, options = url.render_as_string(hide_password=False).partition("?")
    return base + mark + options.replace("+", "%20")  # libpq does not read + as a space


def add_reader(connection: Connection, name: str, password: str | None) -> str:
    """Create a reader's role, and give its password, which is made up if none is given."""
    password = password or secrets.token_urlsafe(18)
    roles.add_reader(connection, name, password)
    return password


def confine_readers(connection: Connection) -> str | None:
    """Stop readers from creating tables, and say what an administrator must still do."""
    return roles.confine_readers(connection)
