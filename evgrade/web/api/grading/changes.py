"""What a job changed."""

from evgrade.reports.changes import change_fields
from evgrade.services.grading import changes
from evgrade.services.jobs import jobs
from evgrade.web.access import Viewer
from evgrade.web.api.routing import PAGE, Cursor, Fields, Limit, api_router, cursor_number, page
from evgrade.web.api.schemas.changes import Changes
from evgrade.web.dependencies import Id, Transaction

router = api_router("Jobs")


@router.get("/jobs/{job_id}/changes", response_model=Changes)
def list_changes(
    _: Viewer, connection: Transaction, job_id: Id, limit: Limit = PAGE, cursor: Cursor = None
) -> Fields:
    """Each item whose grade the job changed, in input order. The list grows until the job ends."""
    job = jobs.get(connection, job_id)
    summary = changes.summarise_changes(connection, job)
    counts = [
        {"before": before, "after": after, "items": count}
        for before in summary.values
        for after in summary.values
        if (count := summary.moves[before, after])
    ]
    found = changes.list_changes(connection, job, cursor_number(cursor) or 0, limit + 1)
    listed = page("changes", found, limit, change_fields, lambda last: last.position + 1)
    return {"counts": counts, **listed}
