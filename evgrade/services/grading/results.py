"""Results in input order: a job's own, or those that its items or a collection have now."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from sqlalchemy import Connection

from evgrade.domain.jobs import Job
from evgrade.domain.results import CitationOutcome, Result
from evgrade.services.workspace import Workspace
from evgrade.store.grading import current, predictions
from evgrade.store.models import library
from evgrade.store.records import details

_PAGE = 2000


def results_between(connection: Connection, job: Job, first: int, last: int) -> list[Result]:
    """Those that exist so far, at these positions."""
    page = predictions.page(connection, job.id, library.get(connection, job.model_id), first, last)
    return _named(connection, page)


def stream_results(workspace: Workspace, job: Job) -> Iterator[Result]:
    """No transaction stays open while the caller reads."""
    for first in range(0, job.total, _PAGE):
        with workspace.transaction() as connection:
            page = results_between(connection, job, first, first + _PAGE - 1)
        yield from page


def stream_current(workspace: Workspace, item_ids: Sequence[int]) -> Iterator[Result]:
    """Whichever job made each. An item that awaits grading is left out."""
    for first in range(0, len(item_ids), _PAGE):
        with workspace.transaction() as connection:
            ids, model_of = item_ids[first : first + _PAGE], partial(library.get, connection)
            page = _named(connection, current.results_of(connection, ids, model_of))
        yield from page


def _named(connection: Connection, page: list[Result]) -> list[Result]:
    names = details.author_years(connection, {c.pmid for result in page for c in result.citations})
    return [_with_names(result, names) for result in page] if names else page


def _with_names(result: Result, author_years: Mapping[int, str]) -> Result:
    named = [
        # `author_year` is the last field; _replace would take three times as long.
        CitationOutcome._make((*outcome[:-1], author_years.get(outcome.pmid or 0)))
        for outcome in result.citations
    ]
    return result._replace(citations=named)
