"""Watches, news and suggestions. Only a person's request adds a study to an item."""

from operator import attrgetter
from typing import Annotated

from fastapi import Query, Request

from evgrade.domain.accounts import Person
from evgrade.domain.deferred_requests import AskedSuggestions
from evgrade.domain.watches import DEFAULT_LIMIT, SeenStudy
from evgrade.reports.watches import news_fields, suggestion_fields, watch_fields
from evgrade.services.grading import item_details
from evgrade.services.jobs.deferred_requests import found_suggestions
from evgrade.services.watches import news, study_decisions, watches
from evgrade.services.workspace import Workspace
from evgrade.web.access import Editor, Reviewer, Viewer
from evgrade.web.api.routing import (
    JSON_BODY,
    PAGE,
    Cursor,
    Fields,
    InCollection,
    Limit,
    api_router,
    cursor_number,
    page,
)
from evgrade.web.api.schemas import watches as schemas
from evgrade.web.deferring import call, collection_of, defer
from evgrade.web.dependencies import CurrentWorkspace, Id, Pmid, Transaction

router = api_router("Watches and news")
MOST_SUGGESTIONS = 200
_STUDY = "/items/{item_id}/studies/{pmid}"


@router.get("/watches", response_model=schemas.Watches)
def list_watches(
    _: Viewer,
    connection: Transaction,
    collection: InCollection = None,
    limit: Limit = PAGE,
    cursor: Cursor = None,
) -> Fields:
    """Oldest first."""
    after, by_age = cursor_number(cursor) or 0, attrgetter("id")
    later = [each for each in watches.list_watches(connection, collection) if each.id > after]
    return page("watches", sorted(later, key=by_age), limit, watch_fields, by_age)


@router.post("/watches", response_model=schemas.Watch, dependencies=[JSON_BODY])
def add_watch(person: Editor, connection: Transaction, new: schemas.NewWatch) -> Fields:
    """The nightly run then looks for new studies. A watch that exists is given as it is."""
    added = watches.add(connection, new.item, new.collection, query=new.query, by=person.name)
    return watch_fields(added)


@router.delete("/watches/{watch_id}", response_model=schemas.Watch)
def remove_watch(_: Editor, connection: Transaction, watch_id: Id) -> Fields:
    """Its news and the decisions stay."""
    return watch_fields(watches.remove(connection, watch_id))


@router.get("/news", response_model=schemas.News)
def list_news(
    _: Viewer,
    workspace: CurrentWorkspace,
    connection: Transaction,
    collection: InCollection = None,
    alerts: Annotated[bool, Query(description="Leave out the quiet news.")] = False,
    all: Annotated[bool, Query(description="Also what no longer awaits a person.")] = False,
    limit: Limit = PAGE,
    cursor: Cursor = None,
) -> Fields:
    """The studies that watches have found, item by item."""
    item_id, _mark, pmid = (cursor or "").partition("_")
    after = cursor_number(item_id) or 0, cursor_number(pmid) or 0
    found = news.news_after(
        connection, after, limit + 1, collection, everything=all, only_alerts=alerts
    )
    return page(
        "news",
        news.with_current_grades(workspace, found),
        limit,
        lambda each: news_fields(each) | {"item_id": each.item_id},
        lambda each: f"{each.item_id}_{each.pmid}",
    )


@router.get("/items/{item_id}/suggestions", response_model=schemas.Suggestions)
async def list_suggestions(
    request: Request,
    _: Viewer,
    item_id: Id,
    since: Annotated[int | None, Query(ge=1000, le=9999, description="The first year.")] = None,
    limit: Annotated[int, Query(ge=1, le=MOST_SUGGESTIONS)] = DEFAULT_LIMIT,
) -> Fields:
    """Stored studies that an item does not cite, best first. NCBI is not asked."""
    asked = AskedSuggestions(await collection_of(request, item_id), item_id, limit, since=since)
    found = await call(request, found_suggestions, await defer(request, asked))
    return {"suggestions": list(map(suggestion_fields, found.suggestions))}


@router.post(f"{_STUDY}/accept", response_model=schemas.Decided, dependencies=[JSON_BODY])
def accept_study(
    person: Editor,
    workspace: CurrentWorkspace,
    item_id: Id,
    pmid: Pmid,
    decision: schemas.StudyDecision,
) -> Fields:
    """Add a study of the news or the suggestions to an item's citations, and regrade it."""
    return _decide(workspace, person, item_id, pmid, decision, accept=True)


@router.post(f"{_STUDY}/dismiss", response_model=schemas.Decided, dependencies=[JSON_BODY])
def dismiss_study(
    person: Reviewer,
    workspace: CurrentWorkspace,
    item_id: Id,
    pmid: Pmid,
    decision: schemas.StudyDecision,
) -> Fields:
    """It is not offered for this item again."""
    return _decide(workspace, person, item_id, pmid, decision, accept=False)


def _decide(
    workspace: Workspace,
    person: Person,
    item_id: int,
    pmid: int,
    decision: schemas.StudyDecision,
    *,
    accept: bool,
) -> Fields:
    with workspace.transaction() as connection:
        item = item_details.get_item(connection, item_id).decisions
    decided = study_decisions.decide_study(
        workspace,
        item.name,
        pmid,
        accept=accept,
        collection=item.collection,
        by=person.decider,
        why=decision.why or None,
        seen=SeenStudy.from_token(decision.seen),
    )
    return {name: getattr(decided, name) for name in schemas.Decided.model_fields}
