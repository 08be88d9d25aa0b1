"""Watches and their news, suggested studies, and accepting or dismissing either."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import Depends, Request, Response

from evgrade.domain.accounts import Person
from evgrade.domain.deferred_requests import AskedSuggestions
from evgrade.domain.errors import InputError
from evgrade.domain.watches import SeenStudy, StudyDecisionResult
from evgrade.services.grading import collection_counts, item_details
from evgrade.services.review.awaiting import counts_for
from evgrade.services.watches import news, study_decisions, watches
from evgrade.web.access import Editor, Reviewer, Viewer, page_router
from evgrade.web.deferring import collection_of
from evgrade.web.dependencies import CurrentWorkspace, Id, Pmid, Transaction
from evgrade.web.errors import render_refusal
from evgrade.web.pages.deferred_requests import answer_or_progress
from evgrade.web.pages.forms import Count, Text, Why
from evgrade.web.pages.grading.items import RegradeJobIds, own_decision_context, regrade_context
from evgrade.web.pages.refusals import refuse_decision
from evgrade.web.pages.template_helpers import address
from evgrade.web.rendering import redirect, render

router = page_router()

_PAGE_SIZE = 25
_SUGGESTIONS = 10
_PATIENCE_SECONDS = 2  # before the progress is shown
_NAMES_OFFERED = 500


@router.get("/news")
def news_page(
    request: Request,
    person: Viewer,
    workspace: CurrentWorkspace,
    connection: Transaction,
    regrading: RegradeJobIds,
    collection: str = "",
    item: str = "",
    show: Literal["", "alerts", "everything"] = "",
    skip: Count = 0,
    decided: Count = 0,
) -> Response:
    found = news.list_news(
        connection,
        item or None,
        collection or None,
        everything=show == "everything",
        only_alerts=show == "alerts",
        limit=_PAGE_SIZE + 1,
        offset=skip,
    )
    return render(
        request,
        "watches/news.html",
        mix=counts_for(connection, person, collection) if collection else None,
        chosen={"collection": collection, "item": item, "show": show},
        skip=skip,
        news=news.with_current_grades(workspace, found[:_PAGE_SIZE]),
        listed=item_details.listed_by_id(connection, (each.item_id for each in found)),
        following=skip + _PAGE_SIZE if found[_PAGE_SIZE:] else None,
        watches=watches.list_watches(connection, collection),
        mixes=[] if collection else collection_counts.list_counts(connection, limit=_NAMES_OFFERED),
        **own_decision_context(connection, person, None, decided),
        **regrade_context(connection, regrading),
    )


@router.post("/watches")
def add_watch(
    request: Request,
    person: Editor,
    workspace: CurrentWorkspace,
    collection: Text,
    item: Text = "",
    query: Text = "",
    back: Text = "/news",
) -> Response:
    try:
        with workspace.transaction() as connection:
            watches.add(connection, item or None, collection, query=query, by=person.name)
    except InputError as error:
        typed = {"collection": collection, "item": item, "query": query, "back": back}
        return render_refusal(request, error, "watches/watch.html", **typed)
    return redirect(back, "It is under watch. Each night, evgrade looks for new studies.")


@router.post("/watches/{watch_id}/remove")
def remove_watch(
    watch_id: Id, _: Editor, connection: Transaction, back: Text = "/news"
) -> Response:
    watches.remove(connection, watch_id)
    return redirect(back, "The watch has ended. Its news and the decisions stay.")


@router.get("/items/{item_id}/suggestions")
async def stored_suggestions(request: Request, item_id: Id, _: Viewer) -> Response:
    asked = AskedSuggestions(await collection_of(request, item_id), item_id, _SUGGESTIONS)
    return await answer_or_progress(request, asked, _PATIENCE_SECONDS)


@router.post("/items/{item_id}/suggestions")
async def ask_pubmed(request: Request, item_id: Id, _: Reviewer) -> Response:
    collection = await collection_of(request, item_id)
    asked = AskedSuggestions(collection, item_id, _SUGGESTIONS, offline=False)
    return await answer_or_progress(request, asked)


@dataclass(frozen=True)
class StudyForm:
    """What a page sends to accept or dismiss a study."""

    item_id: Id
    pmid: Pmid
    workspace: CurrentWorkspace
    seen: Text
    why: Why
    back: Text = "/news"


@router.post("/items/{item_id}/studies/{pmid}/accept")
def accept(request: Request, person: Editor, form: Annotated[StudyForm, Depends()]) -> Response:
    return _decide(request, person, form, accept=True)


@router.post("/items/{item_id}/studies/{pmid}/dismiss")
def dismiss(request: Request, person: Reviewer, form: Annotated[StudyForm, Depends()]) -> Response:
    return _decide(request, person, form, accept=False)


def _decide(request: Request, person: Person, form: StudyForm, *, accept: bool) -> Response:
    item_id, pmid, workspace = form.item_id, form.pmid, form.workspace
    with workspace.transaction() as connection:
        item = item_details.get_item(connection, item_id).decisions
    try:
        decided = study_decisions.decide_study(
            workspace,
            item.name,
            pmid,
            accept=accept,
            collection=item.collection,
            by=person.decider,
            why=form.why.strip() or None,
            seen=SeenStudy.from_token(form.seen),
        )
    except InputError as error:
        with workspace.transaction() as connection:
            known = news.list_news(connection, item.name, item.collection, everything=True)
        now = [each for each in known if each.pmid == pmid]
        return refuse_decision(
            request, workspace, error, item_id, why=form.why, back=form.back, news=now
        )
    back = address(form.back, decided=item_id)
    if not accept:
        return redirect(back, f"PMID {pmid} is dismissed, and will not be offered for it again.")
    return redirect(address(back, regraded=decided.job_id), _set_aside_message(decided))


def _set_aside_message(decided: StudyDecisionResult) -> str | None:
    grade = decided.label_set_aside
    return grade and f"A person's {grade} was for other citations: review the item again."
