"""Read-only ways in for analysts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg import sql
from sqlalchemy import Connection, Engine

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import InputError
from evgrade.store.database import describe, driver, run
from evgrade.store.faults import diagnose

_READER_MARK = "evgrade reader"
Parameters = Sequence[object] | Mapping[str, object] | None


@contextmanager
def read_only_query(
    engine: Engine, query: str, parameters: Parameters = None
) -> Iterator[tuple[list[str], Iterator[Any]]]:
    """The column names and the streamed rows of one statement."""
    with engine.connect() as connection:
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


def add_reader(connection: Connection, name: str, password: str) -> None:
    """Create the role, or give one that this function made a new password."""
    if not re.fullmatch(r"[a-z_][a-z0-9_]{0,62}", name):
        raise InputError("A reader's name is made of lower-case letters, digits and _.")
    existing = run(
        connection,
        "SELECT shobj_description(oid, 'pg_authid') FROM pg_roles WHERE rolname = :name",
        name=name,
    ).first()
    if existing and existing[0] != _READER_MARK:
        raise InputError(
            f"The role {name} exists and is not an evgrade reader. Choose another name."
        )
    session = driver(connection)
    # Hashed here, so that the password cannot reach the server's log.
    verifier = session.pgconn.encrypt_password(password.encode(), name.encode(), b"scram-sha-256")
    statements = """
        {verb} ROLE {role} LOGIN PASSWORD {verifier};
        COMMENT ON ROLE {role} IS {mark};
        ALTER ROLE {role} SET default_transaction_read_only = on;
        ALTER ROLE {role} SET search_path = reporting;
        GRANT CONNECT ON DATABASE {database} TO {role};
        GRANT USAGE ON SCHEMA reporting TO {role};
        GRANT SELECT ON ALL TABLES IN SCHEMA reporting TO {role};
        ALTER DEFAULT PRIVILEGES IN SCHEMA reporting GRANT SELECT ON TABLES TO {role}"""
    session.execute(
        sql.SQL(statements).format(
            verb=sql.SQL("ALTER" if existing else "CREATE"),
            role=sql.Identifier(name),
            verifier=verifier.decode(),
            mark=_READER_MARK,
            database=sql.Identifier(session.info.dbname),
        )
    )
