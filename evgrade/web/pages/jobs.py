"""Jobs: their progress, cancelling and retrying."""

from fastapi import Request, Response

from evgrade.services.grading import collection_counts, uploads
from evgrade.services.grading.changes import summarise_changes
from evgrade.services.grading.regrading import out_of_date_warning
from evgrade.services.grading.reporting import DOWNLOADS
from evgrade.services.jobs import jobs
from evgrade.services.jobs.diagnostics import explain, waits_for_pubmed
from evgrade.services.jobs.jobs import retry_on_workers
from evgrade.services.references import match_summary
from evgrade.services.review.awaiting import counts_for
from evgrade.web.access import Editor, Viewer, page_router
from evgrade.web.dependencies import CurrentWorkspace, Id, Transaction
from evgrade.web.pages.forms import Count
from evgrade.web.rendering import redirect, render

router = page_router(prefix="/jobs")

_PAGE_SIZE = 25


@router.get("")
def jobs_page(
    request: Request,
    person: Viewer,
    connection: Transaction,
    collection: str = "",
    before: Count = 0,
) -> Response:
    found = collection_counts.latest_jobs(connection, collection, before, _PAGE_SIZE + 1)
    return render(
        request,
        "jobs/list.html",
        mix=counts_for(connection, person, collection) if collection else None,
        jobs=found[:_PAGE_SIZE],
        following=found[-2].id if len(found) > _PAGE_SIZE else None,
    )


@router.get("/{job_id}")
def job_page(request: Request, job_id: Id, person: Viewer, connection: Transaction) -> Response:
    job = jobs.get(connection, job_id)
    unmatched = [] if job.status.is_open else match_summary.unsettled_references(connection, job)
    return render(
        request,
        "jobs/job.html",
        job=job,
        notices=explain(connection, job, routine=False),
        fetching=waits_for_pubmed(connection, job),
        mix=counts_for(connection, person, job.collection),
        unmatched=unmatched,
        gone=match_summary.gone_rows(connection, job),
        upload_id=uploads.of_job(connection, job_id),
        out_of_date=None if job.status.is_open else out_of_date_warning(connection, job.collection),
        changed=summarise_changes(connection, job),
        downloads=DOWNLOADS,
    )


@router.get("/{job_id}/progress")
def progress(request: Request, job_id: Id, _: Viewer, connection: Transaction) -> Response:
    job = jobs.get(connection, job_id)
    if not job.status.is_open:
        return Response(status_code=204)
    notices = explain(connection, job, routine=False)
    fetching = waits_for_pubmed(connection, job)
    return render(request, "jobs/progress.html", job=job, notices=notices, fetching=fetching)


@router.post("/{job_id}/cancel")
def cancel(job_id: Id, _: Editor, connection: Transaction) -> Response:
    jobs.cancel(connection, job_id)
    return redirect(f"/jobs/{job_id}")


@router.post("/{job_id}/retry")
def retry(job_id: Id, _: Editor, workspace: CurrentWorkspace) -> Response:
    retry_on_workers(workspace, job_id)
    return redirect(f"/jobs/{job_id}")
