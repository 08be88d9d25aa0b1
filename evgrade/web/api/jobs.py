"""Following jobs, and reading their results."""

from collections.abc import Sequence
from operator import attrgetter

from sqlalchemy import Connection

from evgrade.domain.jobs import JobStatus
from evgrade.reports.fields import job_fields
from evgrade.reports.results.fields import result_fields
from evgrade.services.grading import collection_counts, item_lists
from evgrade.services.jobs import jobs
from evgrade.services.jobs.diagnostics import explain
from evgrade.services.jobs.jobs import retry_on_workers
from evgrade.web.access import Editor, Viewer
from evgrade.web.advice import ADVICE
from evgrade.web.api.routing import (
    PAGE,
    Cursor,
    Fields,
    InCollection,
    Limit,
    api_router,
    cursor_number,
    page,
)
from evgrade.web.api.schemas.grading import ExplainedJob, Jobs, Results
from evgrade.web.dependencies import CurrentWorkspace, Id, Transaction

router = api_router("Jobs")


def explained_job(connection: Connection, job_id: int, warnings: Sequence[str] = ()) -> Fields:
    job = jobs.get(connection, job_id)
    notices = (notice.worded(ADVICE) for notice in explain(connection, job, routine=False))
    return job_fields(job) | {"explanation": [*warnings, *notices]}


@router.get("/jobs", response_model=Jobs)
def list_jobs(
    _: Viewer,
    connection: Transaction,
    collection: InCollection = None,
    limit: Limit = PAGE,
    cursor: Cursor = None,
) -> Fields:
    """Newest first."""
    found = collection_counts.latest_jobs(connection, collection, cursor_number(cursor), limit + 1)
    return page("jobs", found, limit, job_fields, attrgetter("id"))


@router.get("/jobs/{job_id}", response_model=ExplainedJob)
def get_job(_: Viewer, connection: Transaction, job_id: Id) -> Fields:
    """Where a job stands and, if it is stuck, why."""
    return explained_job(connection, job_id)


@router.get("/jobs/{job_id}/results", response_model=Results, response_model_exclude_unset=True)
def list_results(
    _: Viewer, connection: Transaction, job_id: Id, limit: Limit = PAGE, cursor: Cursor = None
) -> Fields:
    """In input order, as `evgrade results --format jsonl` gives them.

    While the job runs, a page ends before the first item that has no result yet, and may be
    empty. Following `next` until it is null therefore misses nothing.
    """
    job = jobs.get(connection, job_id)
    results, following = item_lists.page_of_results(
        connection, job, cursor_number(cursor) or 0, limit
    )
    return {
        "results": list(map(result_fields, results)),
        "next": None if following is None else str(following),
    }


@router.post("/jobs/{job_id}/cancel", response_model=ExplainedJob)
def cancel_job(_: Editor, connection: Transaction, job_id: Id) -> Fields:
    """Stop a job. The results that it has are kept, and one that has ended stays as it is."""
    return explained_job(connection, jobs.cancel(connection, job_id).id)


@router.post("/jobs/{job_id}/retry", response_model=ExplainedJob)
def retry_job(_: Editor, workspace: CurrentWorkspace, job_id: Id) -> Fields:
    """Have the workers do again what failed, was cancelled or was interrupted."""
    with workspace.transaction() as connection:
        job = jobs.get(connection, job_id)
    if not job.status.is_open and job.status is not JobStatus.DONE:
        retry_on_workers(workspace, job_id)
    with workspace.transaction() as connection:
        return explained_job(connection, job_id)
