"""Engines, raw SQL, COPY and advisory locks."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import IntEnum
from typing import Any, cast

import orjson
import psycopg
import sqlalchemy
from sqlalchemy import URL, Connection, CursorResult, Engine, event, text

from evgrade.domain.errors import InputError

DATABASE_ERRORS = (sqlalchemy.exc.DBAPIError, psycopg.Error)
CONNECTION_ERRORS = (sqlalchemy.exc.OperationalError, psycopg.OperationalError)


class Lock(IntEnum):
    """The advisory locks, each as the first half of its key."""

    MIGRATION = 0x65760001
    MODELS = 0x65760002
    RETRAINING = 0x65760003
    NIGHTLY = 0x65760004
    FOREGROUND_JOB = 0x65760005  # reporting.jobs looks for this one
    SETTLEMENTS = 0x65760014
    WATCHING = 0x65760016
    MIRROR = 0x65760017
    QUERY_LOGIN = 0x65760021
    READER_REQUESTS = 0x65760026
    DECISIONS = 0x65760027  # the second half is a collection's id


def parse_url(address: str) -> URL:
    """Parse EVGRADE_DATABASE_URL, with errors that never show its password."""
    try:
        url = sqlalchemy.make_url(address)
    except (sqlalchemy.exc.ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgresql", "postgres"):
        raise InputError(
            "EVGRADE_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/DATABASE."
        )
    if "@" in (url.host or ""):
        # The rest of the password would be shown as a host name.
        raise InputError("EVGRADE_DATABASE_URL has an @ in its password. Write it as %40.")
    return url.set(drivername="postgresql")


def make_engine(url: URL) -> Engine:
    engine = sqlalchemy.create_engine(
        url.set(drivername="postgresql+psycopg", query={"connect_timeout": "10", **url.query}),
        # A plan prepared while a table was small would be kept after it had grown.
        connect_args={"prepare_threshold": None, "client_encoding": "utf8"},
        json_deserializer=orjson.loads,
        pool_pre_ping=True,
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def _without_jit(connection: psycopg.Connection, _record: object) -> None:
        connection.execute("SET jit = off")  # compiling takes longer than our queries
        connection.commit()

    return engine


@contextmanager
def open_engine(url: URL) -> Iterator[Engine]:
    """Make an engine, and close its connections when the block ends."""
    engine = make_engine(url)
    try:
        yield engine
    finally:
        engine.dispose()


def describe(error: BaseException) -> str:
    """Give an error's message from the server or driver, without the statement or values."""
    cause = getattr(error, "orig", None) or error
    return str(cause).strip().partition("\n")[0]


def run(connection: Connection, sql: str, **parameters: Any) -> CursorResult[*tuple[Any, ...]]:
    """Execute SQL whose :names the keyword arguments fill."""
    return connection.execute(text(sql), parameters)


def numbers(values: Iterable[int | None]) -> str:
    """Write integers as an array literal. The driver takes ten times as long over a list."""
    return "{" + ",".join(map(str, values)).replace("None", "NULL") + "}"


def driver(connection: Connection) -> psycopg.Connection:
    """Give the psycopg connection under SQLAlchemy's."""
    return cast(psycopg.Connection, connection.connection.driver_connection)


def copy_rows(connection: Connection, target: str, rows: Iterable[Sequence[Any]]) -> int:
    """COPY rows into `target`, a table with its columns, and give their number."""
    with driver(connection).cursor() as cursor:
        with cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
        return cursor.rowcount


def await_row(connection: Connection, table: str, column: str, key: int | str) -> None:
    """Wait up to two seconds for a row's lock. Unlike a sleep, others can see the wait."""
    with suppress(psycopg.errors.LockNotAvailable), driver(connection).transaction():
        driver(connection).execute("SET LOCAL lock_timeout = '2s'")
        driver(connection).execute(f"SELECT FROM {table} WHERE {column} = %s FOR UPDATE", (key,))


def lock_until_commit(connection: Connection, lock: Lock) -> None:
    """Wait for an advisory lock, and hold it until the transaction ends."""
    run(connection, "SELECT pg_advisory_xact_lock(:lock, 0)", lock=int(lock))


@contextmanager
def try_lock(engine: Engine, lock: Lock, key: int = 0) -> Iterator[bool]:
    """Take an advisory lock for the block if it is free, and give whether it was.

    The lock ends with this process, however it dies.
    """
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        values = {"lock": int(lock), "key": key}
        taken = run(connection, "SELECT pg_try_advisory_lock(:lock, :key)", **values).scalar_one()
        try:
            yield taken
        finally:
            try:
                run(connection, "SELECT pg_advisory_unlock_all()")
            except CONNECTION_ERRORS:
                connection.invalidate()
