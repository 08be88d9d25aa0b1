"""The first page, which lists the collections, and regrading what has changed."""

from fastapi import Request, Response

from evgrade.services.grading import collection_counts
from evgrade.services.grading.regrading import create_regrading_jobs
from evgrade.services.jobs import jobs
from evgrade.web.access import Editor, Viewer, page_router
from evgrade.web.dependencies import CurrentWorkspace, Transaction
from evgrade.web.pages.forms import Text
from evgrade.web.pages.template_helpers import address
from evgrade.web.rendering import redirect, render

router = page_router()

_PAGE_SIZE = 50


@router.get("/")
def collections_page(
    request: Request, _: Viewer, connection: Transaction, after: str = ""
) -> Response:
    mixes = collection_counts.list_counts(connection, after, _PAGE_SIZE + 1)
    following = mixes[-2].name if len(mixes) > _PAGE_SIZE else None
    return render(
        request, "grading/collections.html", mixes=mixes[:_PAGE_SIZE], following=following
    )


@router.post("/collections/regrade")
def regrade_changed(_: Editor, workspace: CurrentWorkspace, collection: Text = "") -> Response:
    job_ids = create_regrading_jobs(
        workspace, collection or None, only_changed=True, offline=True, foreground=False
    )
    if not job_ids:
        return redirect(address("/items", collection=collection), "No grade is behind its records.")
    jobs.notify_workers(workspace)
    said = "Regrading the items whose records have changed. People's decisions stand."
    return redirect(f"/jobs/{job_ids[0]}" if len(job_ids) == 1 else "/jobs", said)
