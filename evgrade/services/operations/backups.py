"""Backing the database up, and putting a backup back.

Neither needs the database's schema to be today's: people back up before an upgrade, and restore
when something is broken.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple

from sqlalchemy import Connection

from evgrade.domain.accounts import Credential, Person
from evgrade.domain.advice import Remedy
from evgrade.domain.errors import Conflict, EvgradeError, InputError
from evgrade.progress import SILENT, Progress
from evgrade.runtime import dumps
from evgrade.runtime.dumps import Archive
from evgrade.services.accounts import people, tokens
from evgrade.services.errors import translating_errors
from evgrade.services.operations import database
from evgrade.services.workspace import database_url
from evgrade.settings import Settings
from evgrade.store import schema
from evgrade.store.accounts import restoring as accounts
from evgrade.store.database import Lock, driver, lock_until_commit, open_engine
from evgrade.store.operations import restoring, roles

_SECTIONS = ("pre-data", "data", "post-data")


class Restored(NamedTuple):
    """What a restore did, to tell the operator."""

    upgraded: bool
    readers_kept: list[str]
    readers_missing: list[str]  # the backup's. It holds no role and no password
    # Those that work on the backup's word alone: the database knew nothing of them.
    accounts: list[Person]
    tokens: list[Credential]


class HoldsData(Conflict):
    """The database is not empty, and replacing its data was not asked for."""


def back_up(settings: Settings, out: IO[bytes]) -> None:
    """Write the whole database to `out` as a pg_dump archive."""
    with _transaction(settings) as connection:
        if schema.applied_migration(connection) is None:
            raise InputError("The database has no evgrade schema yet, so there is nothing to keep.")
        info = driver(connection).info
        password, major = info.password, info.server_version // 10_000
    dumps.dump(database.address(settings), password, major, out)


def restore(
    settings: Settings,
    archive: Archive,
    *,
    replace: bool,
    drop_others: bool,
    progress: Progress = SILENT,
) -> Restored:
    """Replace all that is stored with a backup, but keep the accounts as they are now.

    It is one transaction, upgrade included, so that a failure leaves everything as it was.
    """
    made_with = _schema_of(archive)
    with _transaction(settings) as connection:
        schema.require_access(connection)
        if not replace:
            _require_empty(connection)  # asked before the long wait, and again under the lock
    archive.check_whole()
    had_readers = archive.default_readers("reporting")
    with _transaction(settings) as connection:
        lock_until_commit(connection, Lock.MIGRATION)
        restoring.lock_everything(connection)
        if not replace:
            _require_empty(connection)
        before, grants = restoring.relations(connection), restoring.grants(connection)
        readers, live_accounts = roles.readers(connection), accounts.save(connection)
        _replace_contents(connection, archive, progress)
        if not drop_others and (lost := before - restoring.relations(connection)):
            raise Conflict(
                f"Nothing was restored, since the database has tables or views that {archive.name} "
                f"lacks: {', '.join(sorted(lost))}.",
                remedy=Remedy.DROP_OTHERS,
            )
        restoring.grant_again(connection, grants)
        for name in readers:
            roles.grant_reporting(connection, name)
        roles.confine_readers(connection)
        added = accounts.put_back(connection, live_accounts)
        working = [p for p in people.list_people(connection) if p.id in added and not p.disabled]
        their_tokens = [token for p in working for token in tokens.list_tokens(connection, p)]
    upgraded = made_with != schema.LATEST_MIGRATION
    return Restored(upgraded, readers, sorted(had_readers - set(readers)), working, their_tokens)


def _schema_of(archive: Archive) -> str:
    """Give the migration that a backup was made at, refusing a foreign or newer one."""
    made_with = archive.first_row(schema.VERSION_TABLE)
    if made_with is None or not (len(made_with) == 4 and made_with.isdigit()):
        raise InputError(f"{archive.name} is not a backup of evgrade.")
    if made_with > schema.LATEST_MIGRATION:
        raise EvgradeError(
            f"The schema in {archive.name} ({made_with}) is newer than this evgrade's "
            f"({schema.LATEST_MIGRATION}). Install the release that wrote it, or a later one."
        )
    return made_with


def _require_empty(connection: Connection) -> None:
    if restoring.holds_data(connection):
        raise HoldsData("The database holds data.", remedy=Remedy.REPLACE_DATA)


def _replace_contents(connection: Connection, archive: Archive, progress: Progress) -> None:
    """Drop everything, load the backup, and upgrade it."""
    restoring.drop_everything(connection)
    for done, name in enumerate(_SECTIONS):
        progress.step("Restoring", done, len(_SECTIONS))
        with archive.section(name) as script:
            restoring.load(connection, script, rows=name == "data")
    restoring.end_loading(connection)
    schema.migrate(connection)
    restoring.expire_leases(connection)


@contextmanager
def _transaction(settings: Settings) -> Iterator[Connection]:
    """Open a transaction without checking the schema's version."""
    with (
        open_engine(database_url(settings)) as engine,
        translating_errors(settings.home),
        engine.begin() as connection,
    ):
        yield connection
