"""Carrying accounts across a restore, so that a backup revives no access that has ended."""

from typing import NamedTuple

from sqlalchemy import Connection

from evgrade.store.database import run


class LiveAccounts(NamedTuple):
    """The rows of `people` and `secrets` before a restore, as JSON, which suits any schema."""

    people: str = "[]"
    secrets: str = "[]"


def save(connection: Connection) -> LiveAccounts:
    """Read the accounts as they are now, if the database has any."""
    if not run(connection, "SELECT to_regclass('accounts.secrets')").scalar():
        return LiveAccounts()
    sql = """SELECT (SELECT coalesce(json_agg(p ORDER BY id), '[]')::text FROM accounts.people p),
        (SELECT coalesce(json_agg(s), '[]')::text FROM accounts.secrets s)"""
    return LiveAccounts(*run(connection, sql).one())


def put_back(connection: Connection, live: LiveAccounts) -> list[int]:
    """Write the live accounts over the backup's, and give the ids of those that only it has.

    These keep their passwords and tokens. All other secrets of the backup end.
    """
    people = "json_populate_recordset(NULL::accounts.people, :people)"
    secrets = "json_populate_recordset(NULL::accounts.secrets, :secrets)"
    sql = f"SELECT id FROM accounts.people WHERE name_key NOT IN (SELECT name_key FROM {people})"
    restored = list(run(connection, sql, people=live.people).scalars())
    for statement in (
        f"""INSERT INTO accounts.people
            (name, name_key, role, password_hash, disabled_at, created_at)
        SELECT name, name_key, role, password_hash, disabled_at, created_at FROM {people}
        ON CONFLICT (name_key) DO UPDATE SET role = excluded.role,
            password_hash = excluded.password_hash, disabled_at = excluded.disabled_at""",
        "DELETE FROM accounts.secrets WHERE kind <> 'token' OR person_id <> ALL(:restored)",
        # A token is revoked by its id, so the live ones keep theirs.
        f"""SELECT setval(name, greatest(nextval(name), (SELECT max(id) FROM {secrets})))
        FROM pg_get_serial_sequence('accounts.secrets', 'id') name""",
        f"UPDATE accounts.secrets SET id = DEFAULT WHERE id IN (SELECT id FROM {secrets})",
        f"""INSERT INTO accounts.secrets
            (id, digest, kind, person_id, purpose, created_at, expires_at, last_used_at)
        OVERRIDING SYSTEM VALUE
        SELECT s.id, digest, kind, p.id, purpose, s.created_at, expires_at, last_used_at
        FROM {secrets} s JOIN {people} was ON was.id = s.person_id
            JOIN accounts.people p USING (name_key)""",
    ):
        run(connection, statement, restored=restored, **live._asdict())
    return restored
