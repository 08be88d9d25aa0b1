"""Running a user's own SQL, with no right to accounts, held decisions or the server's files."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from sqlalchemy import Connection

from evgrade.domain.errors import EvgradeError
from evgrade.services.errors import translating_errors
from evgrade.services.workspace import database_url
from evgrade.settings import Settings
from evgrade.store import schema
from evgrade.store.database import CONNECTION_ERRORS, describe, open_engine
from evgrade.store.operations.query_role import excess_rights, query_login
from evgrade.store.operations.user_queries import Parameters, read_only_query


@contextmanager
def query(
    settings: Settings, sql: str, parameters: Parameters = None
) -> Iterator[tuple[list[str], Iterator[dict[str, Any]]]]:
    """Run one read-only statement, and give its column names and its streamed rows."""
    with (
        translating_errors(settings.home),
        _restricted_connection(settings) as connection,
        read_only_query(connection, sql, parameters) as (names, rows),
    ):
        columns: list[str] = []
        for name in names:
            while name in columns:  # two counts, say, must not become one column
                name += "_"
            columns.append(name)
        yield columns, (dict(zip(columns, row, strict=True)) for row in rows)


@contextmanager
def _restricted_connection(settings: Settings) -> Iterator[Connection]:
    """Connect as the configured user if that is only a reader, and else as the query role."""
    with ExitStack() as stack:
        engine = stack.enter_context(open_engine(database_url(settings)))
        with engine.connect() as connection:
            if schema.is_installed(connection) and not excess_rights(connection):
                yield connection
                return
        schema.require_current(engine, migrate=not settings.database_url)
        with query_login(engine) as url:
            try:
                connection = stack.enter_context(stack.enter_context(open_engine(url)).connect())
            except CONNECTION_ERRORS as error:
                raise EvgradeError(
                    f"Queries run as the role {url.username}, which could not log in: "
                    f"{describe(error)}. Ask the server's administrator to let it in by password."
                ) from None
        if excess := excess_rights(connection):
            raise EvgradeError(
                f"Queries run as the role {url.username}, which has been given access to "
                f"{', '.join(excess)}, perhaps through PUBLIC. Have that revoked."
            )
        yield connection
