"""The locks between people's decisions and changes to a whole collection.

A submission holds its collection's row, and the rows of the items that it changes. A decision
leaves the collection's row alone, and so waits only if its very item is changing.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from psycopg.errors import LockNotAvailable
from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from evgrade.domain.review.busy import RETRIES_WHEN_BUSY, ItemBusy
from evgrade.store.database import Lock, numbers, run


def hold_off_decisions(connection: Connection, collection_id: int) -> None:
    """Wait for the decisions under way in a locked collection, and keep out new ones."""
    sql = "SELECT pg_advisory_xact_lock(:lock, CAST(:id AS int))"
    run(connection, sql, lock=int(Lock.DECISIONS), id=collection_id)


def lock_for_decisions(connection: Connection, item_ids: Collection[int]) -> None:
    """Lock items, after waiting for whoever holds off the decisions in their collections.

    A submission locks items in its file's order, so none is held while another is awaited.
    """
    chosen = "FROM items WHERE id = ANY(CAST(:ids AS bigint[]))"
    admit = f"""SELECT pg_advisory_xact_lock_shared(:lock, collection_id::int)
        FROM (SELECT DISTINCT collection_id {chosen} ORDER BY 1) concerned"""
    lock, ids = f"SELECT id {chosen} FOR NO KEY UPDATE", numbers(item_ids)
    run(connection, admit, lock=int(Lock.DECISIONS), ids=ids)
    if len(item_ids) == 1:
        run(connection, lock, ids=ids)
        return
    while True:
        with connection.begin_nested() as attempt:
            sql = f"WITH locked AS ({lock} SKIP LOCKED) SELECT id {chosen} EXCEPT TABLE locked"
            if not (busy := run(connection, sql, ids=ids).scalar()):
                return
            attempt.rollback()
        with connection.begin_nested() as waiting:
            run(connection, lock, ids=numbers([busy]))
            waiting.rollback()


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
