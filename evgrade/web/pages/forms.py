"""Fields of forms and of addresses."""

from typing import Annotated, Any

from fastapi import Depends, Form, Query, Request

from evgrade.domain.advice import Notice
from evgrade.domain.grading.item_views import PageCursor
from evgrade.progress import Progress
from evgrade.web.advice import ADVICE

LARGEST = 2**53 - 1
PASTED = "pasted.txt"  # the name under which pasted text is kept

Text = Annotated[str, Form()]
Switch = Annotated[bool, Form()]
Count = Annotated[int, Query(ge=0, le=LARGEST)]
Context = dict[str, Any]  # for a template


def _remembered_reason(request: Request, why: Text = "") -> str:
    request.state.why = why
    return why


# The reason that a person typed. An error page shows it, so that no failure loses it.
Why = Annotated[str, Depends(_remembered_reason)]


def parse_cursor(cursor: str) -> PageCursor | None:
    return PageCursor.parse(cursor) if cursor else None


class CollectedNotes(Progress):
    """A Progress that keeps a service's notes, for the page to show."""

    def __init__(self) -> None:
        self.notes: list[str] = []

    def note(self, message: str) -> None:
        self.notes.append(message)

    def advise(self, notice: Notice) -> None:
        self.note(notice.worded(ADVICE))
