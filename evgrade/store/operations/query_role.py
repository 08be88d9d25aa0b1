"""The database role that runs users' own SQL, and what it may read.

It reads the `reporting` views, users' own tables, and those of evgrade's that are listed here. So
a new table or view of ours is closed to it until it is added to the list.
"""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from psycopg import errors, sql
from sqlalchemy import URL, Connection, Engine

from evgrade.domain.errors import EvgradeError
from evgrade.store import schema
from evgrade.store.database import Lock, driver, lock_until_commit, run
from evgrade.store.operations.roles import QUERY_ROLE, USER_SCHEMA, password_verifier, role_exists

# None may hold a secret, or a decision that awaits a second reviewer.
_READABLE = """
    publications publication_revisions publication_details doi_lookups mirror mirror_files
    sentences findings feature_vectors finding_corrections settlements job_references
    collections items item_revisions item_states current_items current_citations labels
    jobs job_items chunks predictions phrases failures workers nightly_runs
    models model_files named_models activations evaluations decisions reservations
    claim_judgements claim_checks citation_exclusions ratings certainty_judgements
    watches news study_decisions evgrade_schema""".split()  # noqa: SIM905
_FILE_ROLES = ["pg_read_server_files", "pg_write_server_files", "pg_execute_server_program"]
_RELATIONS = f"""SELECT c.oid, n.oid AS namespace, n.nspname, c.relname,
        n.nspname = 'accounts' OR (n.nspname = 'public' AND c.relname = ANY(:closed)) AS closed
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE {USER_SCHEMA} AND c.relkind IN ('r', 'p', 'v', 'm')"""


def excess_rights(connection: Connection) -> list[str]:
    """List what this user can reach, also by changing role, that users' SQL must not."""
    rows = run(
        connection,
        f"""WITH own AS (SELECT * FROM pg_roles WHERE pg_has_role(session_user, oid, 'MEMBER'))
        SELECT nspname || '.' || relname FROM ({_RELATIONS}) r, own
        WHERE closed AND has_any_column_privilege(own.oid, r.oid, 'SELECT')
        UNION SELECT 'the server''s files' FROM own WHERE rolsuper OR rolname = ANY(:files)""",
        closed=_closed_relations(),
        files=_FILE_ROLES,
    )
    return sorted(rows.scalars())


@contextmanager
def query_login(engine: Engine) -> Iterator[URL]:
    """Give an address at which the role can log in, until this block ends.

    Its password is new each time and stored nowhere. SET ROLE would not do, as a query can undo it.
    """
    with engine.connect() as connection:
        try:
            run(connection, "SELECT pg_advisory_lock(:lock, 0)", lock=int(Lock.QUERY_LOGIN))
            role, password = _role_name(connection), secrets.token_urlsafe(32)
            _set_password(connection, role, password)
            _update_grants(connection, role)
            connection.commit()
            url = engine.url.difference_update_query(["user", "password"])
            yield url.set(username=role, password=password)
        finally:
            connection.invalidate()  # ending the session releases the lock


def _role_name(connection: Connection) -> str:
    """Name the role after the database, since one server may hold several installations."""
    query = "SELECT datname, oid FROM pg_database WHERE datname = current_database()"
    name, number = run(connection, query).one()
    return QUERY_ROLE if name == "evgrade" else f"{QUERY_ROLE}_{number}"


def _set_password(connection: Connection, role: str, password: str) -> None:
    """Create the role or change its password, or else say which grant is lacking."""
    query = "SELECT quote_ident(current_user), rolcreaterole FROM pg_roles WHERE rolname = user"
    user, may_create = run(connection, query).one()
    exists = role_exists(connection, role)
    statement = sql.SQL("{} ROLE {} LOGIN PASSWORD {}").format(
        sql.SQL("ALTER" if exists else "CREATE"),
        sql.Identifier(role),
        password_verifier(connection, role, password),
    )
    try:
        driver(connection).execute(statement)
    except errors.InsufficientPrivilege:
        grant = f"ALTER ROLE {user} CREATEROLE"
        if exists and may_create:
            grant = f"GRANT {role} TO {user} WITH ADMIN OPTION"
        raise EvgradeError(
            f"The user {user} can read accounts or held decisions, so queries need a role of their "
            f"own, which this user may not set up. Ask the server's administrator to run `{grant}`."
        ) from None


def _update_grants(connection: Connection, role: str) -> None:
    """Grant and revoke whatever an upgrade, a restore or the user has left otherwise."""
    pending = f"""WITH r AS ({_RELATIONS})
        SELECT format('GRANT CONNECT ON DATABASE %I TO ', current_database())
        WHERE NOT has_database_privilege(:role, current_database(), 'CONNECT')
        UNION SELECT format('GRANT USAGE ON SCHEMA %I TO ', nspname) FROM r
        WHERE NOT closed AND NOT has_schema_privilege(:role, namespace, 'USAGE')
            AND has_schema_privilege(namespace, 'USAGE WITH GRANT OPTION')
        UNION SELECT format(CASE WHEN closed THEN 'REVOKE ALL ON %I.%I FROM '
            ELSE 'GRANT SELECT ON %I.%I TO ' END, nspname, relname) FROM r
        WHERE closed = has_table_privilege(:role, oid, 'SELECT')
            AND has_table_privilege(oid, 'SELECT WITH GRANT OPTION')
            AND has_schema_privilege(namespace, 'USAGE')"""
    if statements := run(connection, pending, role=role, closed=_closed_relations()).all():
        lock_until_commit(connection, Lock.MIGRATION)
        driver(connection).execute(";".join(start + role for (start,) in statements).encode())


@cache
def _closed_relations() -> list[str]:
    """List evgrade's own tables and views that the role may not read."""
    from evgrade.store.tables import all_tables

    views = re.findall(r"VIEW (\w+) ", "".join(schema.view_scripts()))
    return sorted({*all_tables().tables, *views}.difference(_READABLE))
