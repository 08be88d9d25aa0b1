"""Downloading reports and tables."""

from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import Request, Response
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from evgrade.domain.deferred_requests import AskedDownload
from evgrade.domain.errors import InputError, NotFound
from evgrade.progress import SILENT
from evgrade.services.grading import collection_counts
from evgrade.services.grading.regrading import out_of_date_warning
from evgrade.services.grading.reporting import DOWNLOADS
from evgrade.services.jobs import jobs
from evgrade.services.jobs.deferred_requests import media_type_of, write_asked_download
from evgrade.services.review.awaiting import counts_for
from evgrade.services.workspace import Workspace
from evgrade.web.access import Viewer, page_router
from evgrade.web.deferring import call, read
from evgrade.web.dependencies import Id, Transaction
from evgrade.web.pages.deferred_requests import answer_or_progress
from evgrade.web.rendering import download_headers, render

router = page_router()

MOST_ITEMS = 200_000
WRITTEN_AT_ONCE = 300  # a file of more items is left to the workers


@router.get("/collections/downloads")
def downloads_page(
    request: Request, person: Viewer, connection: Transaction, collection: str
) -> Response:
    return render(
        request,
        "grading/downloads.html",
        mix=counts_for(connection, person, collection),
        draft=collection_counts.latest_draft(connection, collection),
        out_of_date=out_of_date_warning(connection, collection),
        downloads=DOWNLOADS,
    )


@router.get("/collections/downloads/{name}")
async def download_collection(request: Request, name: str, _: Viewer, collection: str) -> Response:
    mix = await read(request, collection_counts.counts_of, collection)
    return await _send(request, AskedDownload(mix.name, name), mix.items)


@router.get("/jobs/{job_id}/downloads/{name}")
async def download_job(
    request: Request, job_id: Id, name: str, _: Viewer, original: bool = False
) -> Response:
    job = await read(request, jobs.get, job_id)
    return await _send(request, AskedDownload(job.collection, name, job.id, original), job.total)


async def _send(request: Request, asked: AskedDownload, items: int) -> Response:
    if asked.name not in DOWNLOADS:
        raise NotFound("There is no such download.")
    return await send_file(request, asked, items)


async def send_file(request: Request, asked: AskedDownload, items: int) -> Response:
    """Offer a file of this many items as a download: at once, or through its progress page."""
    if items > MOST_ITEMS:
        raise InputError(
            f"A download holds at most {MOST_ITEMS:,} items. The API and the command give more."
        )
    if items > WRITTEN_AT_ONCE:
        return await answer_or_progress(request, asked)
    async with request.app.state.slow_turns:
        return await call(request, _written_now, asked)


def _written_now(workspace: Workspace, asked: AskedDownload) -> Response:
    folder = TemporaryDirectory(prefix="evgrade-")
    try:
        write_asked_download(workspace, asked, out := Path(folder.name, asked.name), SILENT)
    except BaseException:
        folder.cleanup()
        raise
    return FileResponse(
        out,
        media_type=media_type_of(asked),
        headers=download_headers(asked.file_name),
        background=BackgroundTask(folder.cleanup),
    )
