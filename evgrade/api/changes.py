"""What a job changed."""

from collections.abc import Iterator
from typing import Any

from evgrade.api.arguments import as_job_id
from evgrade.api.common import opened_workspace


def changes(job: int) -> Iterator[dict[str, Any]]:
    """Stream each item whose grade a job changed, with `before`, `after` and `cause`."""
    from evgrade.reports.changes import change_fields
    from evgrade.services.grading.changes import stream_changes
    from evgrade.services.jobs import jobs

    job_id = as_job_id(job)
    with opened_workspace() as workspace:
        with workspace.transaction() as connection:
            found = jobs.get(connection, job_id)
        yield from map(change_fields, stream_changes(workspace, found))
