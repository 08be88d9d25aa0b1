"""One doubtful item after another, with the evidence beside the decision."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import Depends, Form, Request, Response

from evgrade.domain.accounts import Person
from evgrade.domain.browsing import ReviewScope
from evgrade.domain.errors import InputError
from evgrade.domain.review.causes import ReviewCause
from evgrade.services.grading import collection_counts, item_details
from evgrade.services.grading.regrading import out_of_date_warning
from evgrade.services.review import decisions
from evgrade.services.review.queue import next_to_review
from evgrade.services.workspace import Workspace
from evgrade.web.access import Reviewer, page_router
from evgrade.web.context import Id, Space, Tx
from evgrade.web.errors import refused
from evgrade.web.pages.forms import Context, Count, Switch, Text, place_of
from evgrade.web.pages.grading.items import (
    RegradingJobs,
    about_evidence,
    about_own_decision,
    about_regrading,
)
from evgrade.web.pages.template_helpers import address
from evgrade.web.rendering import redirect, render

router = page_router(prefix="/review")

_PAGE = "review/item.html"


@dataclass(frozen=True)
class Round:
    """What the reviewer is going through. It stays in the address from page to page."""

    collection: str = ""
    scope: ReviewScope | None = None  # by default, what is doubtful
    alone: bool = False  # they came from one item's page, and go back to it

    def address(self, path: str, **more: object) -> str:
        return address(path, vars(self), **more)


InRound = Annotated[Round, Depends()]


@router.get("")
def next_item(
    request: Request,
    person: Reviewer,
    connection: Tx,
    round_: InRound,
    after: str = "",
    decided: Count = 0,
) -> Response:
    asked = (connection, person.decider, round_.scope or ReviewScope.DOUBTFUL, round_.collection)
    item = next_to_review(*asked, place_of(after))
    behind = next_to_review(*asked, None) if after and not item else None
    # The other reviewer's decisions move items up, past this one's place.
    if decided and behind and ReviewCause.AWAITS_SECOND in behind.review_causes:
        item = behind
    if item:
        return redirect(round_.address(f"/review/{item.id}", decided=decided))
    return render(
        request,
        "review/end.html",
        round=round_,
        mix=collection_counts.mix_of(connection, round_.collection) if round_.collection else None,
        skipped=bool(behind),
        out_of_date=out_of_date_warning(connection, round_.collection or None),
        waiting=collection_counts.count_to_review(connection, round_.collection),
        **about_own_decision(connection, person, None, decided),
    )


@router.get("/{item_id}")
def review_page(
    request: Request,
    item_id: Id,
    person: Reviewer,
    workspace: Space,
    round_: InRound,
    regrading: RegradingJobs,
    skip: Count = 0,
    decided: Count = 0,
) -> Response:
    shown = _page(workspace, person, item_id, round_, skip, decided, regrading)
    return render(request, _PAGE, problem=None, typed=None, **shown)


@router.post("/{item_id}")
def decide(
    request: Request,
    item_id: Id,
    person: Reviewer,
    workspace: Space,
    round_: InRound,
    seen: Text,
    grade: Annotated[Literal["A", "B", "C"] | None, Form()] = None,
    why: Text = "",
    withdraw: Switch = False,
    place: Text = "",
) -> Response:
    try:
        if not (grade or withdraw):
            raise InputError("Choose A, B or C.")
        with workspace.transaction() as connection:
            decisions.set_label(
                connection,
                item_id,
                None if withdraw else grade,
                by=person.decider,
                why=why.replace("\r\n", "\n").strip() or None,
                seen=seen,
            )
    except InputError as error:
        shown = _page(workspace, person, item_id, round_, 0, 0, [])
        return refused(request, error, _PAGE, typed={"grade": grade, "why": why}, **shown)
    if round_.alone:
        return redirect(address(f"/items/{item_id}", decided=item_id))
    return redirect(round_.address("/review", after=place, decided=item_id))


@router.post("/{item_id}/undo")
def undo(
    item_id: Id,
    person: Reviewer,
    workspace: Space,
    round_: InRound,
    decision_id: Text,
    back: Text = "",
) -> Response:
    decisions.undo(workspace, item_id, decision_id, by=person.decider)
    return redirect(back or round_.address(f"/review/{item_id}"), "Your decision was undone.")


def _page(
    workspace: Workspace,
    person: Person,
    item_id: int,
    round_: Round,
    skip: int,
    decided: int,
    regrading: list[int],
) -> Context:
    with workspace.transaction() as connection:
        item = item_details.get_item(connection, item_id)
        shown = {
            "round": round_,
            "waiting": collection_counts.count_to_review(connection, round_.collection),
            **about_own_decision(connection, person, item, decided),
            **about_regrading(connection, regrading),
        }
    return shown | about_evidence(workspace, item, skip)
