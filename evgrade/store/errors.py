"""What an error of the database means, and whether trying again can help."""

import re
from typing import NamedTuple

import psycopg

from evgrade.store.database import describe


class Diagnosis(NamedTuple):
    """The cause of a database error, and what to do about it."""

    heading: str
    advice: str = ""
    passing: bool = False  # it can end with nobody's help
    of_statement: bool = False  # other statements would work

    def message(self, error: BaseException) -> str:
        return f"{self.heading}: {describe(error).rstrip('.')}. {self.advice}".strip()


_AWAY = Diagnosis(
    "PostgreSQL is not available",
    "Check the server, and EVGRADE_DATABASE_URL if you have set it.",
    passing=True,
)
_BUSY = Diagnosis("Another process held the data", "Try again.", passing=True)
_CROWDED = Diagnosis(
    "PostgreSQL has no connection to spare",
    "Run fewer worker processes, or raise its max_connections.",
    passing=True,
)
_LOGIN = Diagnosis(
    "PostgreSQL refused the login",
    "Check the user and the password in EVGRADE_DATABASE_URL, PGPASSWORD or ~/.pgpass, "
    "and that the server lets this user in.",
)
_NO_DATABASE = Diagnosis(
    "The database does not exist", "Create it, or correct its name in EVGRADE_DATABASE_URL."
)
_CONNECTION_OPTIONS = Diagnosis(
    "The connection to PostgreSQL cannot be made as asked",
    "Check the options in EVGRADE_DATABASE_URL, and the server's certificate.",
)
_DAMAGED = Diagnosis("PostgreSQL cannot use its files", "Check its disk and its log.")
_TOO_LARGE = Diagnosis(
    "The statement is too large for PostgreSQL", "Ask for less at once.", of_statement=True
)
_REFUSED = Diagnosis("PostgreSQL refused", of_statement=True)

# By SQLSTATE, or by its class, which is its first two characters.
_BY_STATE = {
    "08": _AWAY,
    "25006": Diagnosis(
        "The database is read-only",
        "Check that EVGRADE_DATABASE_URL names the owner, and the primary and not a standby.",
    ),
    "25P03": Diagnosis(
        "This process stalled, and PostgreSQL let go of it", "Try again.", passing=True
    ),
    "28": _LOGIN,
    "40": _BUSY,
    "53100": Diagnosis("PostgreSQL's disk is full", "Free some space there, and try again."),
    "53200": Diagnosis(
        "PostgreSQL ran out of memory", "Ask for less at once, or give it more.", of_statement=True
    ),
    "53300": _CROWDED,
    "53400": _TOO_LARGE,
    "54": _TOO_LARGE,
    "55P03": _BUSY,
    "57": _AWAY,
    "57014": Diagnosis(
        "PostgreSQL cancelled a statement",
        "If nobody asked it to, raise its statement_timeout.",
    ),
    "58": _DAMAGED,
    "XX001": _DAMAGED,
    "XX002": _DAMAGED,
}
# The driver gives no SQLSTATE for a failure to connect.
_BY_WORDS = {
    r"authentication failed|no password supplied|pg_hba\.conf|not permitted to log in"
    r'|role ".*" does not exist|permission denied for database': _LOGIN,
    r'database ".*" does not exist': _NO_DATABASE,
    r"too many (clients|connections)|connection slots are reserved": _CROWDED,
    r"certificate|does not support SSL|invalid \w+ value|invalid connection option": (
        _CONNECTION_OPTIONS
    ),
}


def diagnose(error: BaseException) -> Diagnosis:
    """Classify a database error by its SQLSTATE, or else by its text."""
    cause = getattr(error, "orig", None) or error
    if state := getattr(cause, "sqlstate", None):
        return _BY_STATE.get(state) or _BY_STATE.get(state[:2], _REFUSED)
    for words, diagnosis in _BY_WORDS.items():
        if re.search(words, str(cause)):
            return diagnosis
    return _AWAY if isinstance(cause, psycopg.OperationalError) else _REFUSED
