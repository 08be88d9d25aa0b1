"""Queries about people."""

from typing import Any

from sqlalchemy import Connection, Row

from evgrade.domain.accounts import Person, Role
from evgrade.store.database import run

COLUMNS = (
    "p.id, p.name, p.role, p.password_hash IS NOT NULL, p.disabled_at IS NOT NULL, p.created_at"
)


def as_person(row: Row[*tuple[Any, ...]]) -> Person:
    return Person(row[0], row[1], Role(row[2]), row[3], row[4], row[5])


def lock(connection: Connection) -> None:
    """Hold off other changes to people until commit. Reading them never waits."""
    run(connection, "LOCK TABLE accounts.people IN SHARE ROW EXCLUSIVE MODE")


def add(connection: Connection, name: str, name_key: str, role: Role) -> Person:
    sql = f"""INSERT INTO accounts.people AS p (name, name_key, role)
        VALUES (:name, :name_key, :role) RETURNING {COLUMNS}"""
    return as_person(run(connection, sql, name=name, name_key=name_key, role=role.value).one())


def find(connection: Connection, name_key: str) -> Person | None:
    sql = f"SELECT {COLUMNS} FROM accounts.people p WHERE name_key = :name_key"
    row = run(connection, sql, name_key=name_key).first()
    return as_person(row) if row else None


def list_all(connection: Connection) -> list[Person]:
    rows = run(connection, f"SELECT {COLUMNS} FROM accounts.people p ORDER BY name_key")
    return [as_person(row) for row in rows]


def password_hash(connection: Connection, person_id: int) -> str | None:
    sql = "SELECT password_hash FROM accounts.people WHERE id = :id"
    return run(connection, sql, id=person_id).scalar()


def set_password_hash(connection: Connection, person_id: int, hashed: str | None) -> None:
    sql = "UPDATE accounts.people SET password_hash = :hashed WHERE id = :id"
    run(connection, sql, id=person_id, hashed=hashed)


def set_role(connection: Connection, person_id: int, role: Role) -> None:
    sql = "UPDATE accounts.people SET role = :role WHERE id = :id"
    run(connection, sql, id=person_id, role=role.value)


def set_disabled(connection: Connection, person_id: int, disabled: bool) -> None:
    sql = """UPDATE accounts.people
        SET disabled_at = CASE WHEN :disabled THEN coalesce(disabled_at, now()) END
        WHERE id = :id"""
    run(connection, sql, id=person_id, disabled=disabled)


def site_address(connection: Connection) -> str | None:
    return run(connection, "SELECT address FROM accounts.site").scalar()


def set_site_address(connection: Connection, address: str) -> None:
    sql = """INSERT INTO accounts.site VALUES (true, :address)
        ON CONFLICT (single) DO UPDATE SET address = :address"""
    run(connection, sql, address=address)
