"""Downloading reports and tables."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import Request, Response
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from evgrade.domain.errors import InputError, NotFound
from evgrade.services.grading import collection_counts
from evgrade.services.grading.regrading import out_of_date_warning
from evgrade.services.grading.reporting import DOWNLOADS, CurrentItems, ReportScope, write_download
from evgrade.services.jobs import jobs
from evgrade.services.workspace import Workspace
from evgrade.web.access import Viewer, page_router
from evgrade.web.dependencies import CurrentWorkspace, Id, Transaction
from evgrade.web.rendering import download_headers, render

router = page_router()

MOST_ITEMS = 200_000  # a download is written while the person waits


@router.get("/collections/downloads")
def downloads_page(
    request: Request, _: Viewer, connection: Transaction, collection: str
) -> Response:
    return render(
        request,
        "grading/downloads.html",
        mix=collection_counts.counts_of(connection, collection),
        draft=collection_counts.latest_draft(connection, collection),
        out_of_date=out_of_date_warning(connection, collection),
        downloads=DOWNLOADS,
    )


@router.get("/collections/downloads/{name}")
def download_collection(
    name: str, _: Viewer, workspace: CurrentWorkspace, collection: str
) -> Response:
    with workspace.transaction() as connection:
        mix = collection_counts.counts_of(connection, collection)
    return _send(workspace, CurrentItems(mix.name), mix.items, name, mix.name)


@router.get("/jobs/{job_id}/downloads/{name}")
def download_job(
    job_id: Id, name: str, _: Viewer, workspace: CurrentWorkspace, original: bool = False
) -> Response:
    with workspace.transaction() as connection:
        job = jobs.get(connection, job_id)
    if original:
        return _send(workspace, job, job.total, name, f"{job.collection} job {job.id}")
    return _send(workspace, CurrentItems(job.collection, job), job.total, name, job.collection)


def _send(
    workspace: Workspace, subject: ReportScope, items: int, name: str, title: str
) -> Response:
    if not (download := DOWNLOADS.get(name)):
        raise NotFound("There is no such download.")
    write = partial(write_download, workspace, subject, download)
    return send_file(write, items, title, download.name, download.media_type)


def send_file(
    write: Callable[[Path], None], items: int, title: str, name: str, media_type: str | None = None
) -> Response:
    """Write a file of this many items, and offer it as a download."""
    if items > MOST_ITEMS:
        raise InputError(
            f"A download holds at most {MOST_ITEMS:,} items. The API and the command give more."
        )
    folder = TemporaryDirectory(prefix="evgrade-")
    try:
        write(out := Path(folder.name, name))
    except BaseException:
        folder.cleanup()
        raise
    return FileResponse(
        out,
        media_type=media_type,
        headers=download_headers(f"{title} {name}"),
        background=BackgroundTask(folder.cleanup),
    )
