"""Lists of items, and one item with its studies and its history."""

from typing import Annotated, Literal

from fastapi import Depends, Query, Request, Response
from pydantic import BaseModel, Field, model_validator
from sqlalchemy import Connection

from evgrade.domain.accounts import Person
from evgrade.domain.claims import Support
from evgrade.domain.grading.item_views import CurrentGrade, ItemQuery, ItemView, Order
from evgrade.domain.jobs import REGRADED_AT_ONCE
from evgrade.domain.review.causes import ReviewCause
from evgrade.reports.wording.studies import deciding_first
from evgrade.services.findings import study_cards
from evgrade.services.grading import item_details, item_lists
from evgrade.services.jobs import jobs
from evgrade.services.review import two_reviewers
from evgrade.services.review.awaiting import counts_for
from evgrade.services.watches import news
from evgrade.services.workspace import Workspace
from evgrade.web.access import Viewer, page_router
from evgrade.web.dependencies import CurrentWorkspace, Id, Transaction
from evgrade.web.pages.forms import LARGEST, Context, Count, parse_cursor
from evgrade.web.rendering import render

router = page_router(prefix="/items")

STUDIES_SHOWN = 20
_NEWS_SHOWN = 3


class Filters(BaseModel):
    collection: str = ""
    q: str = ""
    grade: CurrentGrade | None = None
    support: Support | None = None
    rating: str | None = None
    claimed: str | None = None
    show: Literal["review", "clear", "decided", "undecided"] | ReviewCause | None = None
    order: Order | None = None
    after: str = ""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, object]) -> dict[str, object]:
        return {name: value for name, value in given.items() if value}

    @property
    def query(self) -> ItemQuery:
        return ItemQuery(
            self.collection or None,
            self.q,
            self.grade,
            needs_review={"review": True, "clear": False}.get(self.show or ""),
            labelled={"decided": True, "undecided": False}.get(self.show or ""),
            cause=self.show if isinstance(self.show, ReviewCause) else None,
            order=self.order or Order.SUBMITTED,
            support=self.support,
            rating=self.rating,
            claimed_rating=self.claimed,
        )


def _regrading_jobs(
    regraded: Annotated[
        list[Annotated[int, Field(ge=1, le=LARGEST)]] | None, Query(max_length=REGRADED_AT_ONCE)
    ] = None,
) -> list[int]:
    return regraded or []


RegradeJobIds = Annotated[list[int], Depends(_regrading_jobs)]


@router.get("")
def items_page(
    request: Request, person: Viewer, connection: Transaction, filters: Annotated[Filters, Query()]
) -> Response:
    found = item_lists.list_items(connection, filters.query, parse_cursor(filters.after))
    matches = len(found.items)
    if filters.q.strip() and (found.next or filters.after):
        matches = item_lists.count_matches(connection, filters.query)
    return render(
        request,
        "grading/items.html",
        filters=filters,
        mix=counts_for(connection, person, filters.collection) if filters.collection else None,
        found=found,
        matches=matches,
        most_counted=item_lists.MOST_COUNTED,
    )


@router.get("/{item_id}")
def item_page(
    request: Request,
    item_id: Id,
    person: Viewer,
    workspace: CurrentWorkspace,
    regrading: RegradeJobIds,
    skip: Count = 0,
    decided: Count = 0,
) -> Response:
    with workspace.transaction() as connection:
        item = item_details.get_item(connection, item_id)
        shown = {
            "history": item_details.history_of(connection, item, person.decider),
            "watched": item_details.watches_on_item(connection, item),
            **own_decision_context(connection, person, item, decided),
            **regrade_context(connection, regrading),
        }
    return render(request, "grading/item.html", **shown, **evidence_context(workspace, item, skip))


def evidence_context(workspace: Workspace, item: ItemView, skip: int) -> Context:
    result = item.result
    entries = deciding_first(result.citations)[skip : skip + STUDIES_SHOWN]
    with workspace.transaction() as connection:
        found = news.list_news(connection, item.decisions.name, item.collection, limit=_NEWS_SHOWN)
    return {
        "item": item,
        "news": news.with_current_grades(workspace, found),
        "studies": study_cards.cards_as_graded(workspace, result, entries),
        "skip": skip,
        "step": STUDIES_SHOWN,
    }


def own_decision_context(
    connection: Connection, person: Person, item: ItemView | None, decided: int
) -> Context:
    """Give the person's held decision, and their latest about the item `decided`, for Undo."""
    last = item_details.get_item(connection, decided) if decided else None
    return {
        "own": item and two_reviewers.own_decision(item.decisions, person.decider),
        "last": last,
        "last_decided": last and last.decisions.last_by(person.decider),
    }


def regrade_context(connection: Connection, job_ids: list[int]) -> Context:
    waiting = [job for job_id in job_ids if (job := jobs.get(connection, job_id)).pending]
    return {
        "regraded": item_details.regraded_by(connection, job_ids, REGRADED_AT_ONCE),
        "regrading": waiting,
    }
