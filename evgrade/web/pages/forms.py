"""Fields of forms and of addresses. A browser sends one that was left alone as empty text."""

from typing import Annotated, Any

from fastapi import Form, Path, Query
from pydantic import BeforeValidator

from evgrade.domain.advice import Notice
from evgrade.domain.browsing import Place
from evgrade.progress import Progress
from evgrade.web.advice import ADVICE

LARGEST = 2**53 - 1
BLANK_IS_NONE = BeforeValidator(lambda value: value or None)

Text = Annotated[str, Form()]
Switch = Annotated[bool, Form()]
Count = Annotated[int, Query(ge=0, le=LARGEST)]
Pmid = Annotated[int, Path(ge=1, le=2**31 - 1)]
Context = dict[str, Any]  # for a template


def place_of(cursor: str) -> Place | None:
    return Place.parse(cursor) if cursor else None


class Remarks(Progress):
    """Keeps what a service has to say, for the next page."""

    def __init__(self) -> None:
        self._said: list[str] = []

    def note(self, message: str) -> None:
        self._said.append(message)

    def advise(self, notice: Notice) -> None:
        self.note(notice.worded(ADVICE))

    def __str__(self) -> str:
        """The latest first, since a long message is cut."""
        return " ".join(reversed(self._said))
