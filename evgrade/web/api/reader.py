"""The language model that jobs may choose as their reader."""

from itertools import islice

from evgrade.domain.errors import NotFound
from evgrade.reports.readers import check_fields, difference_fields
from evgrade.services.findings.reader_check import queue_check, reader_status
from evgrade.services.grading.foreground import load_job
from evgrade.services.grading.reader_comparison import compare_readers
from evgrade.services.jobs.jobs import notify_workers
from evgrade.settings import NO_READER
from evgrade.web.access import Admin, Editor, Viewer
from evgrade.web.api.routing import PAGE, Cursor, Fields, Limit, api_router, cursor_number, page
from evgrade.web.api.schemas.reader import Reader, ReaderDifferences
from evgrade.web.dependencies import CurrentWorkspace, Id

router = api_router("The language model")


@router.get("/reader", response_model=Reader)
def get_reader(_: Editor, workspace: CurrentWorkspace) -> Fields:
    """Its address, its limits and its last check. 404 if the operator has set none up."""
    with workspace.transaction() as connection:
        if not (status := reader_status(connection, workspace.settings)):
            raise NotFound(NO_READER)
    return status._asdict() | {"check": status.check and check_fields(status.check)}


@router.post("/reader/check", status_code=202, response_model=Reader)
def check_reader(person: Admin, workspace: CurrentWorkspace) -> Fields:
    """Have the workers try it on invented studies. They are done when `check_queued` is false."""
    with workspace.transaction() as connection:
        queue_check(connection, workspace.settings)
    notify_workers(workspace)
    return get_reader(person, workspace)


@router.get("/jobs/{job_id}/readers", response_model=ReaderDifferences)
def list_differences(
    _: Viewer, workspace: CurrentWorkspace, job_id: Id, limit: Limit = PAGE, cursor: Cursor = None
) -> Fields:
    """Where a job's language model and the built-in reader differ, with the grade under each."""
    start = cursor_number(cursor) or 0
    found = compare_readers(workspace, load_job(workspace, job_id))
    rows = list(islice(found, start, start + limit + 1))
    return page("differences", rows, limit, difference_fields, lambda last: start + limit)
