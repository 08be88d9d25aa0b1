"""The locks between people's decisions and changes to a whole collection.

A submission holds its collection's row, and the rows of the items that it changes. A decision about
one item leaves the collection's row alone, and so waits only if that very item is changing.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from psycopg.errors import LockNotAvailable
from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from evgrade.domain.review.busy import RETRIES_WHEN_BUSY, ItemBusy
from evgrade.store.database import Lock, run


def hold_off_decisions(connection: Connection, collection_id: int) -> None:
    """Wait for the decisions under way in a locked collection, and keep out new ones."""
    sql = "SELECT pg_advisory_xact_lock(:lock, CAST(:id AS int))"
    run(connection, sql, lock=int(Lock.DECISIONS), id=collection_id)


def admit_decision(connection: Connection, item_id: int) -> None:
    """Wait for whoever holds off the decisions in an item's collection."""
    sql = "SELECT pg_advisory_xact_lock_shared(:lock, collection_id::int) FROM items WHERE id = :id"
    run(connection, sql, lock=int(Lock.DECISIONS), id=item_id)


@contextmanager
def giving_up_if_busy(connection: Connection) -> Iterator[None]:
    """Raise ItemBusy if the block has to wait for a lock and the caller would rather retry."""
    if not RETRIES_WHEN_BUSY.get():
        yield
        return
    run(connection, "SET LOCAL lock_timeout = '50ms'")
    try:
        yield
    except OperationalError as error:
        if isinstance(error.orig, LockNotAvailable):
            raise ItemBusy from None
        raise
    run(connection, "SET LOCAL lock_timeout = DEFAULT")
