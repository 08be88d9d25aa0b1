"""Results in input order: a job's own, or those that its items or a collection have now."""

from collections.abc import Iterator, Sequence
from functools import partial

from more_itertools import sliced
from sqlalchemy import Connection

from evgrade.domain.grading.results import CitationOutcome, Result
from evgrade.domain.jobs import Job
from evgrade.services.workspace import Workspace
from evgrade.store.grading import predictions
from evgrade.store.models import registry
from evgrade.store.records import details

_PAGE = 1000
_REMEMBERED_OUTCOMES = 50_000


def results_between(connection: Connection, job: Job, first: int, last: int) -> list[Result]:
    """Load the results that a job has so far in a range of positions."""
    page = predictions.page(connection, job.id, registry.get(connection, job.model_id), first, last)
    return _AuthorYears().added_to(connection, page)


def stream_results(workspace: Workspace, job: Job, start: int = 0) -> Iterator[Result]:
    """Yield a job's results in input order. No transaction stays open while the caller reads."""
    names = _AuthorYears()
    for first in range(start, job.total, _PAGE):
        with workspace.transaction() as connection:
            model = registry.get(connection, job.model_id)
            page = predictions.page(connection, job.id, model, first, first + _PAGE - 1)
            page = names.added_to(connection, page)
        yield from page


def stream_current(workspace: Workspace, item_ids: Sequence[int]) -> Iterator[Result]:
    """Yield these items' current results, leaving out those that await grading."""
    for ids in sliced(item_ids, _PAGE):
        with workspace.transaction() as connection:
            model_of = partial(registry.get, connection)
            page = _AuthorYears().added_to(
                connection, predictions.current_results(connection, ids, model_of)
            )
        yield from page


class _AuthorYears:
    """Adds names such as "Smith 2019" to citations, with a cache for those often cited."""

    def __init__(self) -> None:
        self._named: dict[CitationOutcome, CitationOutcome] = {}

    def added_to(self, connection: Connection, page: list[Result]) -> list[Result]:
        if len(named := self._named) > _REMEMBERED_OUTCOMES:
            named.clear()
        unnamed = set().union(*(result.citations for result in page)).difference(named)
        names = details.author_years(connection, {outcome.pmid for outcome in unnamed})
        for each in unnamed:
            named[each] = each._replace(author_year=names.get(each.pmid or 0))
        return [
            each._replace(citations=list(map(named.__getitem__, each.citations))) for each in page
        ]
