"""Readers: analysts' database roles, which can read the `reporting` views and nothing else."""

import re

from psycopg import sql
from sqlalchemy import Connection

from evgrade.domain.errors import EvgradeError, InputError
from evgrade.store.database import driver, run

QUERY_ROLE = "evgrade_query"
# Of pg_namespace n: it is not one of PostgreSQL's own.
USER_SCHEMA = "n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'"
_READER_MARK = "evgrade reader"


def add_reader(connection: Connection, name: str, password: str) -> None:
    """Create a reader's role, or give an existing reader a new password."""
    if not re.fullmatch(r"[a-z_][a-z0-9_]{0,62}", name):
        raise InputError("A reader's name is made of lower-case letters, digits and _.")
    existing = role_exists(connection, name)
    if name.startswith(QUERY_ROLE) or (existing and name not in _reader_roles(connection)):
        raise InputError(
            f"The role {name} exists and is not an evgrade reader. Choose another name."
        )
    statements = """
        {verb} ROLE {role} LOGIN PASSWORD {verifier};
        COMMENT ON ROLE {role} IS {mark};
        ALTER ROLE {role} SET default_transaction_read_only = on;
        ALTER ROLE {role} SET search_path = reporting"""
    driver(connection).execute(
        sql.SQL(statements).format(
            verb=sql.SQL("ALTER" if existing else "CREATE"),
            role=sql.Identifier(name),
            verifier=password_verifier(connection, name, password),
            mark=_READER_MARK,
        )
    )
    grant_reporting(connection, name)
    if problem := confine_readers(connection):
        raise EvgradeError(problem)


def grant_reporting(connection: Connection, name: str) -> None:
    """Let a role read the `reporting` views, also those added later."""
    _execute(
        connection,
        """GRANT CONNECT ON DATABASE {database} TO {role};
        GRANT USAGE ON SCHEMA reporting TO {role};
        GRANT SELECT ON ALL TABLES IN SCHEMA reporting TO {role};
        ALTER DEFAULT PRIVILEGES IN SCHEMA reporting GRANT SELECT ON TABLES TO {role}""",
        role=name,
        database=driver(connection).info.dbname,
    )


def readers(connection: Connection) -> list[str]:
    """List the readers of this database. A role belongs to the whole server."""
    admitted = "SELECT has_schema_privilege(:name, to_regnamespace('reporting'), 'USAGE')"
    return [
        name for name in _reader_roles(connection) if run(connection, admitted, name=name).scalar()
    ]


def confine_readers(connection: Connection) -> str | None:
    """Stop readers from creating tables in `public`, as PostgreSQL 14 lets every role.

    If this user may not, it gives the message for the administrator.
    """
    open_to_all = "SELECT has_schema_privilege('public', 'public', 'CREATE')"
    if not (readers(connection) and run(connection, open_to_all).scalar()):
        return None
    owner = run(connection, "SELECT quote_ident(current_user)").scalar_one()
    closing = (
        f"GRANT CREATE ON SCHEMA public TO {owner}; REVOKE CREATE ON SCHEMA public FROM PUBLIC"
    )
    driver(connection).execute(closing.encode())  # without the right to, it only warns
    if run(connection, open_to_all).scalar():
        return (
            "A reader can create tables in the schema public, and only that schema's owner can "
            f"stop it. Have the server's administrator run `{closing}` in this database."
        )
    return None


def password_verifier(connection: Connection, role: str, password: str) -> str:
    """Hash a role's password here, so that it cannot reach the server's log."""
    client = driver(connection).pgconn
    return client.encrypt_password(password.encode(), role.encode(), b"scram-sha-256").decode()


def role_exists(connection: Connection, name: str) -> bool:
    return run(connection, "SELECT FROM pg_roles WHERE rolname = :name", name=name).rowcount > 0


def _reader_roles(connection: Connection) -> list[str]:
    """List the server's roles that `add_reader` made."""
    query = "SELECT rolname FROM pg_roles WHERE shobj_description(oid, 'pg_authid') = :mark"
    return sorted(run(connection, query, mark=_READER_MARK).scalars())


def _execute(connection: Connection, statements: str, **names: str) -> None:
    """Run statements, with these names filled in as quoted identifiers."""
    identifiers = {key: sql.Identifier(name) for key, name in names.items()}
    driver(connection).execute(sql.SQL(statements).format(**identifiers))
