"""A job's results, in input order."""

from collections.abc import Iterator

from sqlalchemy import Connection

from evgrade.domain.jobs import Job
from evgrade.domain.results import Result
from evgrade.services.workspace import Workspace
from evgrade.store.grading import predictions
from evgrade.store.models import library

_PAGE = 2000


def results_between(connection: Connection, job: Job, first: int, last: int) -> list[Result]:
    """Those that exist so far, at these positions."""
    return predictions.page(connection, job.id, library.get(connection, job.model_id), first, last)


def stream_results(workspace: Workspace, job: Job) -> Iterator[Result]:
    """No transaction stays open while the caller reads."""
    for first in range(0, job.total, _PAGE):
        with workspace.transaction() as connection:
            page = results_between(connection, job, first, first + _PAGE - 1)
        yield from page
