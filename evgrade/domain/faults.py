"""What is wrong in a user's file, and where."""

from collections.abc import Sequence
from typing import NamedTuple

from evgrade.domain.errors import InputError


class Fault(NamedTuple):
    place: str | None  # "line 3", "row 2"; None for the file as a whole
    cause: str


class FaultyFile(InputError):
    """Its message lists the `faults`."""

    faults: Sequence[Fault] = ()
