"""The review pages: one doubtful item after another, with the evidence beside the decision."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import Depends, Form, Request, Response

from evgrade.domain.accounts import Person
from evgrade.domain.errors import InputError
from evgrade.domain.grading.item_views import ItemQuery, ReviewScope
from evgrade.domain.review.causes import ReviewCause
from evgrade.services.grading import collection_counts, item_details, item_lists
from evgrade.services.grading.regrading import out_of_date_warning
from evgrade.services.review import decisions, two_reviewers
from evgrade.services.review.awaiting import counts_for
from evgrade.services.review.queue import next_to_review
from evgrade.services.workspace import Workspace
from evgrade.web.access import Editor, Reviewer, Viewer, page_router
from evgrade.web.dependencies import CurrentWorkspace, Id, Transaction
from evgrade.web.errors import render_refusal
from evgrade.web.pages.forms import Context, Count, Switch, Text, Why, parse_cursor
from evgrade.web.pages.grading.items import (
    RegradeJobIds,
    evidence_context,
    own_decision_context,
    regrade_context,
)
from evgrade.web.pages.template_helpers import address
from evgrade.web.rendering import redirect, render
from evgrade.wording import counted

router = page_router()

_PAGE = "review/item.html"


@dataclass(frozen=True)
class ReviewSession:
    """Which items a reviewer is going through. It stays in the address from page to page."""

    collection: str = ""
    scope: ReviewScope | None = None  # by default, what is doubtful
    alone: bool = False  # they came from one item's page, and go back to it

    def address(self, path: str, **more: object) -> str:
        return address(path, vars(self), **more)


InSession = Annotated[ReviewSession, Depends()]


@router.get("/review")
def next_item(
    request: Request,
    person: Reviewer,
    connection: Transaction,
    session: InSession,
    after: str = "",
    decided: Count = 0,
    skipped: Count = 0,
) -> Response:
    asked = (connection, person.decider, session.scope or ReviewScope.DOUBTFUL, session.collection)
    item = next_to_review(*asked, parse_cursor(after))
    if after and item and item.id in (decided, skipped):  # a regrade has moved it down the queue
        item = next_to_review(*asked, item.cursor)
    behind = next_to_review(*asked, None) if after and not item else None
    # The other reviewer's decisions move items up, past this one's place.
    if decided and behind and ReviewCause.AWAITS_SECOND in behind.review_causes:
        item = behind
    if item:
        return redirect(session.address(f"/review/{item.id}", decided=decided, after=after))
    return render(
        request,
        "review/end.html",
        session=session,
        mix=collection_counts.counts_of(connection, session.collection)
        if session.collection
        else None,
        skipped=bool(behind),
        out_of_date=out_of_date_warning(connection, session.collection or None),
        waiting=collection_counts.count_to_review(connection, session.collection),
        **own_decision_context(connection, person, None, decided),
    )


@router.get("/review/{item_id}")
def review_page(
    request: Request,
    item_id: Id,
    person: Reviewer,
    workspace: CurrentWorkspace,
    session: InSession,
    regrading: RegradeJobIds,
    skip: Count = 0,
    decided: Count = 0,
    place: str = "",
) -> Response:
    """Show an item. `place` is where it stood in the queue, before any regrade moved it."""
    shown = _page(workspace, person, item_id, session, skip, decided, regrading)
    return render(request, _PAGE, problem=None, typed=None, place=place, **shown)


@router.post("/review/{item_id}")
def decide(
    request: Request,
    item_id: Id,
    person: Reviewer,
    workspace: CurrentWorkspace,
    session: InSession,
    seen: Text,
    why: Why,
    grade: Annotated[Literal["A", "B", "C"] | None, Form()] = None,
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
        shown = _page(workspace, person, item_id, session, 0, 0, [])
        typed = {"grade": grade, "why": why}
        return render_refusal(request, error, _PAGE, typed=typed, place=place, **shown)
    if session.alone:
        return redirect(address(f"/items/{item_id}", decided=item_id))
    return redirect(session.address("/review", after=place, decided=item_id))


@router.post("/review/{item_id}/undo")
def undo(
    request: Request,
    item_id: Id,
    person: Reviewer,
    workspace: CurrentWorkspace,
    session: InSession,
    decision_id: Text,
    back: Text = "",
    place: str = "",
) -> Response:
    try:
        decisions.undo(workspace, item_id, decision_id, by=person.decider)
    except InputError as error:
        shown = _page(workspace, person, item_id, session, 0, 0, [])
        return render_refusal(request, error, _PAGE, typed=None, place=place, **shown)
    back = back or session.address(f"/review/{item_id}", place=place)
    return redirect(back, "Your decision was undone.")


@router.get("/collections/reviewers")
def reviewers_page(
    request: Request, person: Viewer, connection: Transaction, collection: str
) -> Response:
    disputed = ItemQuery(collection, cause=ReviewCause.REVIEWERS_DISAGREE)
    return render(
        request,
        "review/reviewers.html",
        mix=counts_for(connection, person, collection),
        two=two_reviewers.has_two_reviewers(connection, collection),
        agreements=two_reviewers.agreement(connection, collection),
        disputed=item_lists.list_items(connection, disputed),
    )


@router.post("/collections/reviewers")
def set_reviewers(
    request: Request,
    _: Editor,
    connection: Transaction,
    collection: Text,
    two: Switch = False,
    release: Annotated[int, Form()] = 0,
) -> Response:
    """Set the number of reviewers. `release` is how many held items the editor agreed to show."""
    held = 0 if two else two_reviewers.count_awaiting_a_second(connection, collection)
    if held > release:
        return render(request, "review/release.html", status=409, collection=collection, held=held)
    released = two_reviewers.set_two_reviewers(connection, collection, two)
    done = "Each item now needs two independent decisions." if two else "One decision is enough."
    if released:
        done += f" Recorded {counted(released, 'decision')} that awaited a second."
    return redirect(address("/collections/reviewers", collection=collection), done)


def _page(
    workspace: Workspace,
    person: Person,
    item_id: int,
    session: ReviewSession,
    skip: int,
    decided: int,
    regrading: list[int],
) -> Context:
    with workspace.transaction() as connection:
        item = item_details.get_item(connection, item_id)
        shown = {
            "session": session,
            "waiting": collection_counts.count_to_review(connection, session.collection),
            **own_decision_context(connection, person, item, decided),
            **regrade_context(connection, regrading),
        }
    return shown | evidence_context(workspace, item, skip)
