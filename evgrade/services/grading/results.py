"""Results in input order: a job's own, or those that its items or a collection have now."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from more_itertools import sliced
from sqlalchemy import Connection

from evgrade.domain.grading.results import CitationOutcome, Result
from evgrade.domain.jobs import Job
from evgrade.domain.ratings import SORT, Rating
from evgrade.scales.registry import get_scale
from evgrade.services.workspace import Workspace
from evgrade.store.grading import predictions, ratings
from evgrade.store.models import registry
from evgrade.store.records import details

_PAGE = 1000
_REMEMBERED_OUTCOMES = 50_000


def results_between(connection: Connection, job: Job, first: int, last: int) -> list[Result]:
    """Load the results that a job has so far in a range of positions."""
    return _AuthorYears().added_to(connection, _page(connection, job, first, last))


def _page(connection: Connection, job: Job, first: int, last: int) -> list[Result]:
    page = predictions.page(connection, job.id, registry.get(connection, job.model_id), first, last)
    if job.scale == SORT:
        return page
    return _with_ratings(page, ratings.of_job(connection, job.id, first, last), job.scale)


def _with_ratings(page: list[Result], by_name: Mapping[str, Rating], scale: str) -> list[Result]:
    """Give each result its rating. An item that failed has one too, with no value."""

    def unrated(result: Result) -> Rating | None:
        why = "Not checked: grading failed."
        failed = result.error and scale != SORT
        return (
            Rating(get_scale(scale).terms, None, (), result.claimed_rating, why) if failed else None
        )

    return [each.changed(rating=by_name.get(each.id) or unrated(each)) for each in page]


def stream_results(workspace: Workspace, job: Job, start: int = 0) -> Iterator[Result]:
    """Yield a job's results in input order. No transaction stays open while the caller reads."""
    names = _AuthorYears()
    for first in range(start, job.total, _PAGE):
        with workspace.transaction() as connection:
            page = names.added_to(connection, _page(connection, job, first, first + _PAGE - 1))
        yield from page


def stream_current(workspace: Workspace, item_ids: Sequence[int]) -> Iterator[Result]:
    """Yield the current results of one collection's items, leaving out those that await grading."""
    for ids in sliced(item_ids, _PAGE):
        with workspace.transaction() as connection:
            model_of = partial(registry.get, connection)
            page = _AuthorYears().added_to(
                connection, predictions.current_results(connection, ids, model_of)
            )
            if scale := ratings.scales_of_items(connection, ids[:1]).get(ids[0]):
                found = ratings.of_items(connection, ids)
                page = _with_ratings(page, {name: r for (_, name), r in found.items()}, scale)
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
            named[each] = each.changed(author_year=names.get(each.pmid or 0))
        return [
            each.changed(citations=list(map(named.__getitem__, each.citations))) for each in page
        ]
