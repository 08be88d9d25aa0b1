"""What a job changed, and regrading a collection with the active model."""

from typing import Annotated, Literal

from fastapi import Query, Request, Response

from evgrade.domain.deferred_requests import AskedDownload
from evgrade.domain.grading.changes import no_value
from evgrade.reports.changes import changes_sentence
from evgrade.services.grading import changes
from evgrade.services.grading.regrading import create_regrading_jobs
from evgrade.services.jobs import jobs
from evgrade.web.access import Editor, Viewer, page_router
from evgrade.web.deferring import read
from evgrade.web.dependencies import CurrentWorkspace, Id, Transaction
from evgrade.web.pages.forms import Count, Text
from evgrade.web.pages.grading.downloads import send_file
from evgrade.web.rendering import redirect, render, templates

router = page_router()
templates.globals.update(changes_sentence=changes_sentence, no_value=no_value)

_PAGE_SIZE = 25
Value = Annotated[str | None, Query(pattern="^[ -~]{1,20}$")]


@router.get("/jobs/{job_id}/changes")
def changes_page(
    request: Request,
    job_id: Id,
    _: Viewer,
    connection: Transaction,
    before: Value = None,
    after: Value = None,
    first: Count = 0,
) -> Response:
    job = jobs.get(connection, job_id)
    none, move = no_value(job.scale), None
    if before and after:
        move = (None if before == none else before, None if after == none else after)
    found = changes.list_changes(connection, job, first, _PAGE_SIZE + 1, move)
    return render(
        request,
        "jobs/changes.html",
        job=job,
        summary=changes.summarise_changes(connection, job),
        move=move,
        changes=found[:_PAGE_SIZE],
        following=found[-1].position if len(found) > _PAGE_SIZE else None,
    )


@router.get("/jobs/{job_id}/changes/download")
async def download_changes(
    request: Request, job_id: Id, _: Viewer, format: Literal["xlsx", "csv"] = "csv"
) -> Response:
    job = await read(request, jobs.get, job_id)
    summary = await read(request, changes.summarise_changes, job)
    asked = AskedDownload(job.collection, f"changes.{format}", job.id, original=True)
    return await send_file(request, asked, summary.changed)


@router.post("/collections/regrade-all")
def regrade_all(_: Editor, workspace: CurrentWorkspace, collection: Text) -> Response:
    job_ids = create_regrading_jobs(
        workspace, collection, only_changed=False, offline=True, foreground=False
    )
    if not job_ids:
        return redirect("/jobs", "There is nothing to regrade.")
    jobs.notify_workers(workspace)
    said = "Regrading with the active model. People's decisions stand."
    return redirect(f"/jobs/{job_ids[0]}", said)
