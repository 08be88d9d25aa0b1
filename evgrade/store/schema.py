"""Checking and migrating the schema."""

from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, Engine

from evgrade.domain.errors import EvgradeError
from evgrade.store.database import Lock, lock_until_commit, run

if TYPE_CHECKING:
    from alembic.config import Config

# The newest migration. It stands here because importing Alembic would slow every command.
REVISION = "0002"
VERSION_TABLE = "evgrade_schema"


def stored_revision(connection: Connection) -> str | None:
    if run(connection, "SELECT to_regclass(:table)", table=VERSION_TABLE).scalar() is None:
        return None
    revision = run(connection, f"SELECT version_num FROM {VERSION_TABLE}").scalar()
    if revision is not None and revision > REVISION:
        raise EvgradeError(
            f"The database's schema ({revision}) is newer than this evgrade's ({REVISION}). "
            "Install the release that last ran `evgrade db upgrade` on it, or a later one."
        )
    return revision


def require_current(engine: Engine, *, migrate: bool) -> None:
    with engine.connect() as connection:
        revision = stored_revision(connection)
    if revision == REVISION:
        return
    if not migrate:
        found = f"an older schema ({revision})" if revision else "no evgrade schema yet"
        raise EvgradeError(f"The database has {found}. Run `evgrade db upgrade`.")
    upgrade(engine)


def upgrade(engine: Engine) -> None:
    from alembic import command

    with engine.begin() as connection:
        lock_until_commit(connection, Lock.MIGRATION)
        stored_revision(connection)
        command.upgrade(alembic_config(connection), "head")


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    # The two folders are siblings, in a checkout as in the wheel.
    migrations = Path(str(files("evgrade.migrations")))
    config = Config(attributes={"connection": connection})
    config.set_main_option("path_separator", "newline")
    for option, folder in (("script_location", "alembic"), ("version_locations", "migrations")):
        config.set_main_option(option, str(migrations.with_name(folder)).replace("%", "%%"))
    return config
