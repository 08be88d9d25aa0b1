"""Checking and migrating the schema."""

from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, Engine

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import EvgradeError
from evgrade.store.database import Lock, driver, lock_until_commit, run

if TYPE_CHECKING:
    from alembic.config import Config

# Read from the files' names, because importing Alembic would slow every command.
LATEST_MIGRATION = max(
    each.name[:4] for each in files("evgrade.migrations").iterdir() if each.name[0].isdecimal()
)
VERSION_TABLE = "evgrade_schema"


def is_installed(connection: Connection) -> bool:
    """Tell whether the database has evgrade's schema, even if this user may not read it."""
    sql = "SELECT FROM pg_class WHERE relname = :table"
    return run(connection, sql, table=VERSION_TABLE).rowcount > 0


def require_access(connection: Connection) -> None:
    """Refuse a reader's role, to which the database would seem empty."""
    stranger = run(
        connection,
        """SELECT current_user FROM pg_class WHERE relname = :table
        HAVING NOT bool_or(has_table_privilege(oid, 'SELECT'))""",
        table=VERSION_TABLE,
    ).scalar()
    if stranger:
        raise EvgradeError(
            f"The user {stranger} may not read evgrade's tables. A reader's address is for psql, "
            "pandas or a BI tool; EVGRADE_DATABASE_URL needs the owner's."
        )


def applied_migration(connection: Connection) -> str | None:
    """Give the schema's version, or None without one. A newer one than ours is refused."""
    require_access(connection)
    if run(connection, "SELECT to_regclass(:table)", table=VERSION_TABLE).scalar() is None:
        return None
    applied = run(connection, f"SELECT version_num FROM {VERSION_TABLE}").scalar()
    if applied is not None and applied > LATEST_MIGRATION:
        raise EvgradeError(
            f"The database's schema ({applied}) is newer than this evgrade's ({LATEST_MIGRATION}).",
            remedy=Remedy.INSTALL_NEWER,
        )
    return applied


def require_current(engine: Engine, *, migrate: bool) -> None:
    """Make sure that the schema is today's, by migrating it or else by refusing."""
    with engine.connect() as connection:
        applied = applied_migration(connection)
    if applied == LATEST_MIGRATION:
        return
    if not migrate:
        found = f"an older schema ({applied})" if applied else "no evgrade schema yet"
        raise EvgradeError(f"The database has {found}.", remedy=Remedy.UPGRADE_SCHEMA)
    upgrade(engine)


def upgrade(engine: Engine) -> None:
    """Migrate the schema in a transaction of its own."""
    with engine.begin() as connection:
        migrate(connection)


def migrate(connection: Connection) -> None:
    """Apply the pending migrations and replace the views, in the caller's transaction."""
    from alembic import command

    lock_until_commit(connection, Lock.MIGRATION)
    applied_migration(connection)
    command.upgrade(alembic_config(connection), "head")
    _replace_views(connection)


def _replace_views(connection: Connection) -> None:
    """Redefine the views in place, so that rights and users' own views on them remain."""
    for script in view_scripts():
        driver(connection).execute(script.encode())


def view_scripts() -> list[str]:
    """Read the SQL that defines the views and functions, in the order to run it."""
    folder = Path(__file__).with_name("views")
    return [script.read_text(encoding="utf-8") for script in sorted(folder.glob("*.sql"))]


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    # The two folders are siblings, in a checkout as in the wheel.
    migrations = Path(str(files("evgrade.migrations")))
    config = Config(attributes={"connection": connection})
    config.set_main_option("path_separator", "newline")
    for option, folder in (("script_location", "alembic"), ("version_locations", "migrations")):
        config.set_main_option(option, str(migrations.with_name(folder)).replace("%", "%%"))
    return config


def current_generation(connection: Connection) -> str:
    """Give a value that changes with each restore or upgrade, after which ids may differ.

    Reading it also keeps a restore waiting until the transaction ends.
    """
    return run(connection, f"SELECT tableoid || '.' || xmin FROM {VERSION_TABLE}").scalar_one()
