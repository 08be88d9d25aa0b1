"""What a password must be, and how it is kept."""

import unicodedata
from functools import cache
from secrets import token_hex
from threading import Semaphore

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from evgrade.domain.errors import InputError

SHORTEST, LONGEST = 10, 200
_HASHER = PasswordHasher()
_TURNS = Semaphore(4)  # each hash takes 64 MB


def hashed(password: str, name: str) -> str:
    if not SHORTEST <= len(password) <= LONGEST:
        raise InputError(f"A password has {SHORTEST} to {LONGEST} characters.")
    if len(set(password)) < 4 or password.casefold() == name.casefold():
        raise InputError("That password is too easy to guess. A few unrelated words are good.")
    with _TURNS:
        return _HASHER.hash(_normal(password))


def matches(password: str, stored: str | None) -> bool:
    """Takes as long without a stored hash, so that the time does not tell who has an account."""
    try:
        with _TURNS:
            return _HASHER.verify(stored or _of_nobody(), _normal(password[: LONGEST + 1]))
    except VerificationError:
        return False


def _normal(password: str) -> str:
    """Keyboards differ in how they send an accent."""
    return unicodedata.normalize("NFKC", password)


@cache
def _of_nobody() -> str:
    return _HASHER.hash(token_hex(32))
