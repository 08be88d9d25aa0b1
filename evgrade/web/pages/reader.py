"""The language model: its check, and where it differs from the built-in reader on a job."""

from itertools import groupby, islice
from operator import attrgetter

from fastapi import Request, Response

from evgrade.services.findings.reader_check import queue_check, reader_status
from evgrade.services.grading.foreground import load_job
from evgrade.services.grading.reader_comparison import compare_readers
from evgrade.services.jobs.jobs import notify_workers
from evgrade.web.access import Admin, Viewer, page_router
from evgrade.web.dependencies import CurrentWorkspace, Id, Transaction, workspace_of
from evgrade.web.rendering import redirect, render

router = page_router()

_ITEMS_SHOWN = 300


@router.get("/admin/reader")
def reader_page(request: Request, _: Admin, connection: Transaction) -> Response:
    reader = reader_status(connection, workspace_of(request).settings)
    return render(request, "findings/reader.html", reader=reader)


@router.post("/admin/reader/check")
def check(_: Admin, workspace: CurrentWorkspace) -> Response:
    with workspace.transaction() as connection:
        queue_check(connection, workspace.settings)
    notify_workers(workspace)
    return redirect("/admin/reader")


@router.get("/admin/reader/progress")
def check_progress(request: Request, _: Admin, connection: Transaction) -> Response:
    reader = reader_status(connection, workspace_of(request).settings)
    if not (reader and reader.check_queued):
        return Response(status_code=204)
    return render(request, "findings/reader_progress.html")


@router.get("/jobs/{job_id}/readers")
def comparison_page(
    request: Request, job_id: Id, _viewer: Viewer, workspace: CurrentWorkspace
) -> Response:
    job = load_job(workspace, job_id)
    by_item = groupby(compare_readers(workspace, job), attrgetter("id"))
    items = [list(own) for _, own in islice(by_item, _ITEMS_SHOWN + 1)]
    shown = sorted(items[:_ITEMS_SHOWN], key=lambda own: not own[0].changes_grade)
    more = len(items) > _ITEMS_SHOWN
    return render(request, "findings/readers.html", job=job, items=shown, more=more)
