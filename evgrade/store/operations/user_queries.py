"""Running a user's own query."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from sqlalchemy import Connection

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import InputError
from evgrade.store.database import describe, driver
from evgrade.store.errors import diagnose

Parameters = Sequence[object] | Mapping[str, object] | None


@contextmanager
def read_only_query(
    connection: Connection, query: str, parameters: Parameters = None
) -> Iterator[tuple[list[str], Iterator[Any]]]:
    """Run one statement that can change nothing, and give its column names and streamed rows."""
    connection.rollback()
    # The SELECT fixes the mode: after a first query it can no longer be changed.
    connection.exec_driver_sql("SET TRANSACTION READ ONLY; SELECT 1")
    # A declared cursor takes nothing but a query, which shuts out COPY, DO and CALL.
    describes = re.match(r"\s*(explain|show)\b", query, re.IGNORECASE)
    session = driver(connection)
    try:
        with session.cursor() if describes else session.cursor("report") as cursor:
            if isinstance(cursor, psycopg.ServerCursor):
                cursor.itersize = 2000
            # Binary results need the protocol that refuses a second statement.
            cursor.execute(query.encode(errors="replace"), parameters, binary=bool(describes))
            yield [column.name for column in cursor.description or ()], iter(cursor)
    except (psycopg.Error, TypeError) as error:  # the second: parameters of the wrong kind
        fault = diagnose(error)
        if isinstance(error, psycopg.OperationalError):
            if not fault.of_statement:
                raise
            raise InputError(fault.message(error)) from None
        raise InputError(f"{describe(error)}.", remedy=Remedy.QUERY_REPORTING) from None
