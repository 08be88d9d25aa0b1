"""The one wiring point: settings, and the database that they name."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

from sqlalchemy import URL, Connection, Engine

from evgrade.domain.errors import EvgradeError
from evgrade.runtime.cluster import Cluster
from evgrade.settings import Settings, load_settings
from evgrade.store import schema
from evgrade.store.database import (
    CONNECTION_ERRORS,
    DATABASE_ERRORS,
    describe,
    make_engine,
    parse_url,
)


class DatabaseUnavailable(EvgradeError):
    """The server is away. Trying again later may work."""


@dataclass(frozen=True)
class Workspace:
    settings: Settings
    engine: Engine

    def transaction(self) -> AbstractContextManager[Connection]:
        """For a face to hand to a service, or for one step of long work."""
        return self.engine.begin()


def database_url(settings: Settings) -> URL:
    """The user's server, or else the private cluster, which is started if need be."""
    if settings.database_url:
        return parse_url(settings.database_url.get_secret_value())
    cluster = Cluster(settings.home)
    cluster.start()
    return parse_url(cluster.url)


def connect(settings: Settings, *, migrate: bool = False) -> Workspace:
    """The private cluster migrates itself; a user's server does so only when told to."""
    engine = make_engine(database_url(settings))
    try:
        with plain_database_errors():
            schema.require_current(engine, migrate=migrate or not settings.database_url)
    except BaseException:
        engine.dispose()
        raise
    return Workspace(settings, engine)


@contextmanager
def open_workspace(
    settings: Settings | None = None, *, migrate: bool = False
) -> Iterator[Workspace]:
    workspace = connect(settings or load_settings(), migrate=migrate)
    try:
        with plain_database_errors():
            yield workspace
    finally:
        workspace.engine.dispose()


@contextmanager
def plain_database_errors() -> Iterator[None]:
    try:
        yield
    except CONNECTION_ERRORS as error:
        raise DatabaseUnavailable(
            f"PostgreSQL is not available: {describe(error)}. "
            "Check the server, and EVGRADE_DATABASE_URL if you have set it."
        ) from None
    except DATABASE_ERRORS as error:
        raise EvgradeError(f"PostgreSQL refused: {describe(error)}") from None
