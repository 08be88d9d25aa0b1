"""Replacing all that the database holds, inside the caller's one transaction."""

import time
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from psycopg import errors
from sqlalchemy import Connection

from evgrade.domain.errors import EvgradeError
from evgrade.store.database import driver, run
from evgrade.store.operations.roles import USER_SCHEMA
from evgrade.store.schema import VERSION_TABLE

PATIENCE_SECONDS = 60
# A service that has only idled has rows in these.
_BOOKKEEPING = ("input_version", VERSION_TABLE, "workers", "nightly_runs")
_COPY_BYTES = 1 << 20
# It is no part of an extension, nor of another object, as a table's sequence is.
_STANDS_ALONE = """NOT EXISTS (SELECT FROM pg_depend e WHERE e.objid = {} AND e.objsubid = 0
    AND e.deptype IN ('e', 'i'))"""
_RELATIONS = f"""SELECT format('%I.%I', n.nspname, c.relname) AS name, c.relname, c.relkind,
        c.relacl, c.relowner
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE {USER_SCHEMA} AND c.relkind IN ('r', 'p', 'v', 'm')
        AND {_STANDS_ALONE.format("c.oid")}"""


class Grant(NamedTuple):
    kind: str  # SCHEMA or TABLE
    name: str
    privilege: str
    role: str


def relations(connection: Connection) -> set[str]:
    """Give the qualified names of all tables and views, users' own included."""
    return set(run(connection, _RELATIONS).scalars())


def holds_data(connection: Connection) -> bool:
    """Tell whether any table has rows, apart from those that a migration or idle service writes."""
    return any(
        driver(connection).execute(f"SELECT FROM {row.name} LIMIT 1".encode()).rowcount
        for row in run(connection, _RELATIONS).all()
        if row.relkind == "r" and row.relname not in _BOOKKEEPING
    )


def lock_everything(connection: Connection) -> None:
    """Lock every table and view.

    It tries in short turns, so that work which needs a second transaction to end its first can go
    on.
    """
    session, deadline = driver(connection), time.monotonic() + PATIENCE_SECONDS
    rows = run(connection, _RELATIONS).all()
    rows = sorted(rows, key=lambda row: (row.relname != VERSION_TABLE, row.relkind != "v"))
    # LOCK on a view would also lock the catalogs that it reads, which only a superuser may.
    locks = ";".join(
        f"ALTER VIEW {row.name} RESET (check_option)" if row.relkind == "v" else f"LOCK {row.name}"
        for row in rows
        if row.relkind != "m"
    )
    session.execute("SET LOCAL lock_timeout = '2s'")
    while locks:
        try:
            with session.transaction():
                session.execute(locks.encode())
            return
        except (errors.LockNotAvailable, errors.DeadlockDetected):
            if time.monotonic() > deadline:
                raise EvgradeError(
                    "Another session keeps a transaction open on the database. "
                    "pg_stat_activity shows which. End it, and try again."
                ) from None
            time.sleep(0.5)


def grants(connection: Connection) -> list[Grant]:
    """List the rights on schemas, tables and views that were given to other roles."""
    rows = run(
        connection,
        f"""SELECT kind, name, privilege_type,
            CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
        FROM (SELECT 'TABLE', name, relacl, relowner FROM ({_RELATIONS}) relations UNION ALL
              SELECT 'SCHEMA', quote_ident(nspname), nspacl, nspowner FROM pg_namespace n
              WHERE {USER_SCHEMA} AND nspname <> 'public') held (kind, name, acl, owner),
            aclexplode(acl) WHERE grantee <> owner""",
    )
    return [Grant(*row) for row in rows]


def grant_again(connection: Connection, given: Iterable[Grant]) -> None:
    """Give these rights again, on whatever still exists."""
    present = relations(connection) | set(_schemas(connection))
    for kind, name, privilege, role in given:
        if name in present:
            driver(connection).execute(f"GRANT {privilege} ON {kind} {name} TO {role}".encode())


def drop_everything(connection: Connection) -> None:
    """Drop all objects but `public` and its extensions, which the administrator may own."""
    in_public = run(
        connection,
        f"""SELECT replace(type, ' object', ''), identity
        FROM pg_depend d, pg_identify_object(classid, objid, 0)
        WHERE refclassid = 'pg_namespace'::regclass AND refobjid = 'public'::regnamespace
            AND deptype = 'n' AND type <> 'extension' AND {_STANDS_ALONE.format("d.objid")}""",
    ).all()
    schemas = [("SCHEMA", name) for name in _schemas(connection)]
    for kind, name in (*schemas, *in_public):
        driver(connection).execute(f"DROP {kind} IF EXISTS {name} CASCADE".encode())


def load(connection: Connection, script: Iterable[bytes], *, rows: bool) -> None:
    """Run a section of a dump. In the one with the `rows`, each statement is a line."""
    session, lines = driver(connection), iter(script)
    if not rows:
        session.execute(b"".join(lines))
    for line in lines:
        if line.startswith(b"COPY "):
            with session.cursor() as cursor, cursor.copy(line) as copy:
                for block in _blocks(takewhile(lambda row: row != b"\\.\n", lines)):
                    copy.write(block)
        elif line.strip() and not line.startswith(b"--"):
            session.execute(line)


def end_loading(connection: Connection) -> None:
    """Undo a dump's session settings, and gather the statistics that it lacks."""
    driver(connection).execute("RESET search_path; RESET check_function_bodies; RESET row_security")
    analysed = ", ".join(r.name for r in run(connection, _RELATIONS) if r.relkind == "r")
    driver(connection).execute(f"ANALYZE {analysed}".encode())


def expire_leases(connection: Connection) -> None:
    """Free the chunks that were running during the backup, without counting the attempt."""
    run(
        connection,
        """UPDATE chunks SET leased_until = now(), attempts = greatest(attempts - 1, 0)
        WHERE lease IS NOT NULL""",
    )


def _schemas(connection: Connection) -> list[str]:
    query = f"SELECT quote_ident(nspname) FROM pg_namespace n WHERE {USER_SCHEMA}"
    return [name for name in run(connection, query).scalars() if name != "public"]


def _blocks(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Join lines into blocks of about a megabyte."""
    block = bytearray()
    for line in lines:
        block += line
        if len(block) >= _COPY_BYTES:
            yield bytes(block)
            block.clear()
    yield bytes(block)
