"""Telling one life of the database from the next, since ids come again after a restore."""

from sqlalchemy import Connection

from evgrade.store.database import run
from evgrade.store.schema import VERSION_TABLE


def current_generation(connection: Connection) -> str:
    """A restore makes this table anew, and an upgrade rewrites its row.

    Reading it also keeps a restore waiting until the transaction ends.
    """
    return run(connection, f"SELECT tableoid || '.' || xmin FROM {VERSION_TABLE}").scalar_one()
