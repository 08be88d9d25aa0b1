"""Tokens, with which programs act as a person."""

from datetime import timedelta

from sqlalchemy import Connection

from evgrade.domain.accounts import Credential, Person, SecretKind
from evgrade.domain.errors import Conflict, InputError, NotFound
from evgrade.services.accounts import people
from evgrade.store.accounts import secrets

PURPOSE_CHARACTERS = 200
MOST_PER_PERSON = 100
MOST_DAYS = 3650


def create(
    connection: Connection, name: str, purpose: str | None = None, days: int | None = None
) -> str:
    """Make a token for a person, and give it. Without `days`, it works until it is revoked."""
    purpose = " ".join((purpose or "").split()) or None
    if purpose and len(purpose) > PURPOSE_CHARACTERS:
        raise InputError(f"Say what the token is for in {PURPOSE_CHARACTERS} characters or fewer.")
    if days is not None and not 1 <= days <= MOST_DAYS:
        raise InputError(f"A token lasts 1 to {MOST_DAYS:,} days, or until it is revoked.")
    person = people.get_enabled(connection, name)
    if len(list_tokens(connection, person)) >= MOST_PER_PERSON:
        raise Conflict(f"{person.name} has {MOST_PER_PERSON} tokens already. Revoke one first.")
    lifetime = timedelta(days=days) if days else None
    return secrets.issue(connection, SecretKind.TOKEN, person.id, lifetime, purpose)


def owner_of(connection: Connection, token: str) -> Person | None:
    return secrets.owner_of(connection, SecretKind.TOKEN, token)


def list_tokens(connection: Connection, of: Person | None = None) -> list[Credential]:
    """List the tokens that work: one person's, or everyone's."""
    return secrets.list_live(connection, SecretKind.TOKEN, of.id if of else None)


def revoke(connection: Connection, token_id: int, of: Person | None = None) -> None:
    """End a token by its id. With `of`, it must be that person's."""
    if token_id not in {token.id for token in list_tokens(connection, of)}:
        raise NotFound(f"There is no token {token_id}. It may have expired or been revoked.")
    secrets.delete(connection, token_id)


def revoke_by_value(connection: Connection, token: str) -> None:
    """End a token given in full, such as one that has leaked."""
    if not secrets.delete_secret(connection, SecretKind.TOKEN, token):
        raise NotFound("That is neither a token's id nor a token that works.")
