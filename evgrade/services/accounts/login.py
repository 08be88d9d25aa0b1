"""Signing in and out, with a growing delay after failed attempts."""

import hashlib
import math
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Connection

from evgrade.domain.accounts import Person, SecretKind, TooManyAttempts
from evgrade.domain.errors import InputError
from evgrade.services.accounts import passwords
from evgrade.services.accounts.people import NAME_CHARACTERS, name_key
from evgrade.services.workspace import Workspace
from evgrade.store.accounts import login_attempts, people, secrets
from evgrade.wording import counted

LIFETIME = timedelta(days=14)
FREE_FAILURES_OF_NAME = 5
FREE_FAILURES_OF_ADDRESS = 30  # a whole office may share one
_FIRST_WAIT, _LONGEST_WAIT = timedelta(seconds=15), timedelta(minutes=15)
_REMEMBERED = timedelta(hours=1)


class WrongPassword(InputError):
    def __init__(self) -> None:
        super().__init__("The name or the password is wrong.")


class _Verified(NamedTuple):
    person: Person
    password_hash: str | None


def sign_in(workspace: Workspace, name: str, password: str, address: str) -> str:
    """Check a name and password, and give the secret of a new sign-in.

    It commits in steps, so that a failure stays counted.
    """
    verified = _verify(workspace, name, password, address)
    with workspace.transaction() as connection:
        return start_session(connection, _require_same_password(connection, verified))


def change_password(workspace: Workspace, person: Person, old: str, new: str, address: str) -> str:
    """Change a person's password, end their sign-ins, and give the secret of a new one."""
    verified = _verify(workspace, person.name, old, address)
    hashed = passwords.hash_password(new, person.name)
    with workspace.transaction() as connection:
        return replace_password(connection, _require_same_password(connection, verified), hashed)


def start_session(connection: Connection, person: Person) -> str:
    """Sign a person in without a check, and give the secret for their cookie."""
    return secrets.issue(connection, SecretKind.SIGN_IN, person.id, LIFETIME)


def replace_password(connection: Connection, person: Person, hashed: str) -> str:
    """Store a new password hash, end the person's sign-ins and links, and sign them in."""
    people.set_password_hash(connection, person.id, hashed)
    secrets.delete_all(connection, person.id, SecretKind.SIGN_IN, SecretKind.INVITATION)
    login_attempts.forget(connection, _attempts_key("name", name_key(person.name)))
    return start_session(connection, person)


def signed_in(connection: Connection, secret: str) -> Person | None:
    """Find whose sign-in a cookie's secret is, if it still works."""
    return secrets.owner_of(connection, SecretKind.SIGN_IN, secret)


def sign_out(connection: Connection, secret: str) -> None:
    secrets.delete_secret(connection, SecretKind.SIGN_IN, secret)


def _verify(workspace: Workspace, name: str, password: str, address: str) -> _Verified:
    """Check a password, counting the attempt against the name and the address."""
    key = name_key(name[: 10 * NAME_CHARACTERS])
    of_name, of_address = _attempts_key("name", key), _attempts_key("address", address)
    with workspace.transaction() as connection:
        # Counted before the check, or guesses that arrive together would all be free.
        _count_attempt(connection, of_name, FREE_FAILURES_OF_NAME)
        _count_attempt(connection, of_address, FREE_FAILURES_OF_ADDRESS)
        login_attempts.forget_older(connection, _REMEMBERED)
        person = people.find(connection, key)
        stored = people.password_hash(connection, person.id) if person else None
    if not passwords.matches(password, stored) or not person:
        raise WrongPassword
    with workspace.transaction() as connection:
        login_attempts.forget(connection, of_name)
        login_attempts.remove_failure(connection, of_address)
    return _Verified(person, stored)


def _require_same_password(connection: Connection, verified: _Verified) -> Person:
    """Refuse a person who was disabled, or given a new password, while theirs was checked."""
    people.lock(connection)
    if people.password_hash(connection, verified.person.id) != verified.password_hash:
        raise WrongPassword
    return verified.person


def _count_attempt(connection: Connection, subject: bytes, free: int) -> None:
    """Count one more failure, or raise TooManyAttempts if the next try is not yet due."""
    failures, since = login_attempts.lock(connection, subject, _REMEMBERED)
    if failures >= free:
        wait = min(_FIRST_WAIT * 2 ** min(failures - free, 10), _LONGEST_WAIT) - since
        if (seconds := math.ceil(wait.total_seconds())) > 0:
            minutes = counted(math.ceil(seconds / 60), "minute")
            when = minutes if seconds > 60 else counted(seconds, "second")
            raise TooManyAttempts(f"Too many sign-ins have failed. Try again in {when}.", seconds)
    login_attempts.add_failure(connection, subject)


def _attempts_key(kind: str, value: str) -> bytes:
    return hashlib.sha256(f"{kind} {value}".encode()).digest()
