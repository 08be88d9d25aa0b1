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
_CONCURRENT_HASHES = Semaphore(4)  # each hash takes 64 MB


def hash_password(password: str, name: str) -> str:
    """Hash a new password, refusing one that is too short, too long or easy to guess."""
    if not SHORTEST <= len(password) <= LONGEST:
        raise InputError(f"A password has {SHORTEST} to {LONGEST} characters.")
    if len(set(password)) < 4 or password.casefold() == name.casefold():
        raise InputError("That password is too easy to guess. A few unrelated words are good.")
    with _CONCURRENT_HASHES:
        return _HASHER.hash(_normalize(password))


def matches(password: str, stored: str | None) -> bool:
    """Check a password against its hash.

    It takes as long without a hash, so that the time does not tell who has an account.
    """
    try:
        with _CONCURRENT_HASHES:
            return _HASHER.verify(stored or _dummy_hash(), _normalize(password[: LONGEST + 1]))
    except VerificationError:
        return False


def _normalize(password: str) -> str:
    """Normalize Unicode, since keyboards differ in how they send an accent."""
    return unicodedata.normalize("NFKC", password)


@cache
def _dummy_hash() -> str:
    return _HASHER.hash(token_hex(32))
