"""The one wiring point: settings, and the database that they name."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from sqlalchemy import URL, Connection, Engine

from evgrade.runtime.cluster import Cluster
from evgrade.services.errors import (
    DatabaseReplaced,
    DatabaseUnavailable,
    Suspended,
    translating_errors,
)
from evgrade.settings import Settings, load_settings
from evgrade.store import schema
from evgrade.store.database import CONNECTION_ERRORS, DATABASE_ERRORS, make_engine, parse_url
from evgrade.store.heartbeat import Heartbeat
from evgrade.store.schema import current_generation


@dataclass(frozen=True)
class Workspace:
    """The settings and the database that long work is handed."""

    settings: Settings
    engine: Engine
    heartbeat: Heartbeat
    generation: str | None = None  # of the database, if this is pinned to one
    serves_pages: bool = False  # so its threads leave a language model to the workers

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """Open a transaction that commits when the block ends."""
        with self.engine.connect() as connection, self._naming_suspension(), connection.begin():
            if self.generation and current_generation(connection) != self.generation:
                raise DatabaseReplaced("The database was restored or upgraded meanwhile.")
            yield connection

    @contextmanager
    def _naming_suspension(self) -> Iterator[None]:
        """Raise Suspended for a connection that was lost because this process stood still."""
        began = time.time()
        try:
            yield
        except CONNECTION_ERRORS:
            if not self.heartbeat.stopped_since(began):
                raise
            raise Suspended(
                f"This process was suspended for over {self.heartbeat.limit:g} seconds and lost "
                "its hold on the database, so its last step was undone. Run it again."
            ) from None

    @contextmanager
    def renewing(self, extend_lease: Callable[[Connection], None]) -> Iterator[None]:
        """Keep extending a lease during the block, so that slow work is not taken for dead."""
        finished = threading.Event()

        def renew() -> None:
            while not finished.wait(self.settings.lease_seconds / 3):
                with suppress(DatabaseUnavailable, *DATABASE_ERRORS), self.transaction() as held:
                    extend_lease(held)

        renewer = threading.Thread(target=renew, daemon=True)
        renewer.start()
        try:
            yield
        finally:
            finished.set()
            renewer.join()

    def pinned(self) -> "Workspace":
        """Give a copy that refuses to go on after a restore, when ids may name other things."""
        with self.engine.connect() as connection:
            return replace(self, generation=current_generation(connection))


def database_url(settings: Settings) -> URL:
    """Give the URL of the user's server, or else start the private cluster and give its."""
    if settings.database_url:
        return parse_url(settings.database_url.get_secret_value())
    with translating_errors(settings.home):
        cluster = Cluster(settings.home)
        cluster.start()
    return parse_url(cluster.url)


def connect(settings: Settings, *, migrate: bool = False) -> Workspace:
    """Open a workspace that is not pinned, for a process that outlives restores.

    The private cluster migrates itself; a user's server does so only when told to.
    """
    engine = make_engine(database_url(settings))
    heartbeat = Heartbeat(engine, settings.lease_seconds)
    try:
        with translating_errors(settings.home):
            schema.require_current(engine, migrate=migrate or not settings.database_url)
    except BaseException:
        engine.dispose()
        raise
    return Workspace(settings, engine, heartbeat)


@contextmanager
def open_workspace(
    settings: Settings | None = None, *, migrate: bool = False
) -> Iterator[Workspace]:
    """Open a pinned workspace for one command or call, and close it afterwards."""
    workspace = connect(settings or load_settings(), migrate=migrate)
    try:
        with translating_errors(workspace.settings.home):
            yield workspace.pinned()
    finally:
        workspace.engine.dispose()
