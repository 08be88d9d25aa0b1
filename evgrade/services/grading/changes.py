"""What a job changed: the counts of before against after, and each item with its cause."""

from collections.abc import Iterator

from sqlalchemy import Connection

from evgrade.domain.grading.changes import ChangeSummary, GradeChange
from evgrade.domain.jobs import Job
from evgrade.services.workspace import Workspace
from evgrade.store.grading import changes

_PAGE = 1000


def summarise_changes(connection: Connection, job: Job) -> ChangeSummary:
    """Count the job's items that had a result before, by their values before and after."""
    return changes.summary(connection, job)


def list_changes(
    connection: Connection,
    job: Job,
    first: int,
    limit: int,
    move: tuple[str | None, str | None] | None = None,
) -> list[GradeChange]:
    """List the job's changes from a position on. `move` keeps one pair of before and after."""
    return changes.page(connection, job.id, min(first, job.total), limit, move)


def stream_changes(workspace: Workspace, job: Job) -> Iterator[GradeChange]:
    """Yield the job's changes in input order. No transaction stays open while the caller reads."""
    first = 0
    while True:
        with workspace.transaction() as connection:
            page = list_changes(connection, job, first, _PAGE)
        yield from page
        if len(page) < _PAGE:
            return
        first = page[-1].position + 1
