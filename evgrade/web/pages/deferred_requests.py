"""The page of a deferred request: its progress, and then its answer."""

from collections.abc import AsyncIterator

from fastapi import Request, Response
from fastapi.responses import StreamingResponse

from evgrade.domain.deferred_requests import (
    KEPT_MINUTES,
    Asked,
    AskedDownload,
    AskedRecord,
    AskedSuggestions,
    DeferredRequest,
    FoundSuggestions,
)
from evgrade.domain.errors import NotFound
from evgrade.services.grading import item_details
from evgrade.services.jobs import deferred_requests
from evgrade.services.workspace import Workspace
from evgrade.web.access import Viewer, page_router
from evgrade.web.advice import ADVICE
from evgrade.web.deferring import call, defer, look_up
from evgrade.web.dependencies import Id
from evgrade.web.rendering import download_headers, redirect, render

router = page_router(prefix="/requests/{request_id}")


async def answer_or_progress(request: Request, asked: Asked, patience: float = 0) -> Response:
    """Queue a request. Show its answer if that comes in time, or else go to its page."""
    deferred = await defer(request, asked, patience)
    if deferred.finished_at:
        return await call(request, _page, request, deferred)
    return redirect(f"/requests/{deferred.id}")


@router.get("")
async def request_page(request: Request, request_id: Id, _: Viewer) -> Response:
    return await call(request, _page, request, await look_up(request, request_id))


@router.get("/progress")
async def request_progress(request: Request, request_id: Id, _: Viewer) -> Response:
    if (deferred := await look_up(request, request_id)).finished_at:
        return Response(status_code=204)
    return render(request, "requests/progress.html", deferred=deferred)


@router.get("/file")
async def request_file(request: Request, request_id: Id, _: Viewer) -> Response:
    deferred = await look_up(request, request_id)
    if not isinstance(asked := deferred.asked, AskedDownload):
        raise NotFound("There is no such download.")
    sizes = await call(request, deferred_requests.part_sizes, deferred)

    async def parts() -> AsyncIterator[bytes]:
        for part in range(len(sizes)):
            yield await call(request, deferred_requests.load_part, deferred, part)

    headers = download_headers(asked.file_name) | {"Content-Length": str(sum(sizes))}
    return StreamingResponse(
        parts(), media_type=deferred_requests.media_type_of(asked), headers=headers
    )


def _page(workspace: Workspace, request: Request, deferred: DeferredRequest) -> Response:
    if isinstance(deferred.asked, AskedSuggestions):
        return _suggestions_page(workspace, request, deferred, deferred.asked)
    if isinstance(deferred.asked, AskedRecord):
        if deferred.finished_at:
            return redirect(f"/uploads/{deferred.asked.upload_id}?fetched={deferred.id}")
        return render(request, "requests/record.html", deferred=deferred)
    page = render(request, "requests/download.html", deferred=deferred, minutes=KEPT_MINUTES)
    if deferred.finished_at and not deferred.failure:
        page.headers["Refresh"] = f"0; url=/requests/{deferred.id}/file"
    return page


def _suggestions_page(
    workspace: Workspace, request: Request, deferred: DeferredRequest, asked: AskedSuggestions
) -> Response:
    with workspace.transaction() as connection:
        item = item_details.get_item(connection, asked.item_id)
    found = FoundSuggestions([], [], [deferred.failure.notice] if deferred.failure else [])
    if deferred.finished_at and not deferred.failure:
        found = deferred_requests.found_suggestions(workspace, deferred)
    return render(
        request,
        "watches/suggestions.html",
        item=item,
        deferred=deferred,
        related=[each for each in found.suggestions if each.pmid in found.related],
        distant=[each for each in found.suggestions if each.pmid not in found.related],
        remarks=[notice.worded(ADVICE) for notice in found.notices],
        offline=asked.offline,
    )
