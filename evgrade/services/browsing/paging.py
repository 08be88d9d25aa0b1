"""For programs: a job's results a page at a time, and an item by its own id."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from evgrade.domain.grading.results import Result
from evgrade.domain.jobs import Job
from evgrade.services.grading.results import results_between
from evgrade.services.review.decisions import choose
from evgrade.store.browsing import positions
from evgrade.store.grading.items import find_named


class ResultPage(NamedTuple):
    results: Sequence[Result]
    next: int | None  # the position to go on from


def page_of_results(connection: Connection, job: Job, first: int, limit: int) -> ResultPage:
    """While the job runs, a page ends before the first item without a result: none is skipped."""
    if first >= job.total:
        return ResultPage([], None)
    ready = positions.with_results(connection, job.id, first, limit + 1)
    if job.status.is_open:
        ready = [at for expected, at in enumerate(ready, first) if at == expected]
    end = ready[:limit][-1] + 1 if ready else first
    more = len(ready) > limit or (job.status.is_open and end < job.total)
    return ResultPage(results_between(connection, job, first, end - 1), end if more else None)


def item_id_of(connection: Connection, name: str, collection: str | None) -> int:
    return choose(find_named(connection, [name]), name, collection).id
