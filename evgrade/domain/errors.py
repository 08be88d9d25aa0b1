"""The errors that users see as a message, not as a traceback."""

from collections.abc import Sequence
from typing import NamedTuple

from evgrade.domain.advice import Notice, Remedy


class EvgradeError(Exception):
    """Something failed. The message says what, and the `remedy` what to do about it."""

    exit_code = 1

    def __init__(self, *args: object, remedy: Remedy | None = None, subject: object = None) -> None:
        super().__init__(*args)
        self.remedy, self.subject = remedy, subject

    @property
    def notice(self) -> Notice:
        return Notice(str(self), self.remedy, self.subject)


class InputError(EvgradeError):
    """Wrong use, or input that cannot be read."""

    exit_code = 2


class NotFound(InputError):
    """What was named does not exist."""


class Conflict(InputError):
    """What was asked for does not fit what is stored now."""


class Fault(NamedTuple):
    place: str | None  # "line 3", "row 2"; None for the file as a whole
    cause: str


class FaultyFile(InputError):
    """Its message lists the `faults`."""

    faults: Sequence[Fault] = ()
