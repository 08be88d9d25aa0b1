"""Sign-ins, tokens and links. Only a digest of each is kept."""

import hashlib
from datetime import timedelta
from secrets import token_urlsafe

from sqlalchemy import Connection

from evgrade.domain.accounts import Credential, Person, SecretKind
from evgrade.store.accounts import people
from evgrade.store.database import run

_LIVE = "(s.expires_at IS NULL OR s.expires_at > now())"


def _digest(secret: str) -> bytes:
    """Hash a secret for storing. SHA-256 will do, as 256 random bits cannot be guessed."""
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def issue(
    connection: Connection,
    kind: SecretKind,
    person_id: int | None,
    lifetime: timedelta | None,
    purpose: str | None = None,
) -> str:
    """Make a random secret, store its digest, and give it. Expired ones are deleted."""
    run(connection, f"DELETE FROM accounts.secrets s WHERE NOT {_LIVE}")
    # The prefix lets a scanner know a leaked token, and keeps a dash from the start.
    secret = ("evg_" if kind is SecretKind.TOKEN else "") + token_urlsafe(32)
    run(
        connection,
        """INSERT INTO accounts.secrets (digest, kind, person_id, purpose, expires_at)
        VALUES (:digest, :kind, :person_id, :purpose, now() + CAST(:lifetime AS interval))""",
        digest=_digest(secret),
        kind=kind.value,
        person_id=person_id,
        purpose=purpose,
        lifetime=lifetime,
    )
    return secret


def owner_of(connection: Connection, kind: SecretKind, secret: str) -> Person | None:
    """Find the enabled person whose secret this is, if it still works.

    The use is noted at most once a minute, so that most requests write nothing.
    """
    row = run(
        connection,
        f"""SELECT {people.COLUMNS}, s.id AS secret_id,
            coalesce(s.last_used_at < now() - interval '1 minute', true) AS due
        FROM accounts.secrets s JOIN accounts.people p ON p.id = s.person_id
        WHERE s.digest = :digest AND s.kind = :kind AND {_LIVE} AND p.disabled_at IS NULL""",
        digest=_digest(secret),
        kind=kind.value,
    ).first()
    if row and row.due and kind in (SecretKind.SIGN_IN, SecretKind.TOKEN):
        sql = "UPDATE accounts.secrets SET last_used_at = now() WHERE id = :id"
        run(connection, sql, id=row.secret_id)
    return people.as_person(row) if row else None


def is_live(connection: Connection, kind: SecretKind, secret: str) -> bool:
    """Tell whether a secret exists and has not expired."""
    sql = f"SELECT FROM accounts.secrets s WHERE digest = :digest AND kind = :kind AND {_LIVE}"
    return run(connection, sql, digest=_digest(secret), kind=kind.value).rowcount > 0


def list_live(connection: Connection, kind: SecretKind, person_id: int | None) -> list[Credential]:
    """List the unexpired secrets of a kind: one person's, or everyone's."""
    rows = run(
        connection,
        f"""SELECT s.id, p.name, s.purpose, s.created_at, s.expires_at, s.last_used_at
        FROM accounts.secrets s LEFT JOIN accounts.people p ON p.id = s.person_id
        WHERE s.kind = :kind AND {_LIVE} AND (CAST(:id AS bigint) IS NULL OR p.id = :id)
        ORDER BY s.id""",
        kind=kind.value,
        id=person_id,
    )
    return [Credential(row[0], kind, *row[1:]) for row in rows]


def delete(connection: Connection, secret_id: int) -> None:
    run(connection, "DELETE FROM accounts.secrets WHERE id = :id", id=secret_id)


def delete_secret(connection: Connection, kind: SecretKind, secret: str) -> bool:
    """Delete a secret by its value, and tell whether there was one."""
    sql = "DELETE FROM accounts.secrets WHERE digest = :digest AND kind = :kind"
    return run(connection, sql, digest=_digest(secret), kind=kind.value).rowcount > 0


def delete_all(connection: Connection, person_id: int | None, *kinds: SecretKind) -> None:
    """Delete a person's secrets of these kinds. Set-up links belong to None."""
    run(
        connection,
        """DELETE FROM accounts.secrets
        WHERE person_id IS NOT DISTINCT FROM CAST(:id AS bigint) AND kind = ANY(:kinds)""",
        id=person_id,
        kinds=[kind.value for kind in kinds],
    )
