"""Lists of items and of a job's results, a page at a time."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection

from evgrade.domain.errors import InputError
from evgrade.domain.grading.item_views import ItemList, ItemQuery, PageCursor
from evgrade.domain.grading.results import Result
from evgrade.domain.jobs import Job
from evgrade.services.grading.collection_counts import id_of
from evgrade.services.grading.results import results_between
from evgrade.store.grading import item_details, item_search, pagination, ratings

PAGE_SIZE = 25
MOST_MATCHES = 1000
LONGEST_SEARCH = 300
_PAGES_READ_IN_TURN = 10


def list_items(
    connection: Connection,
    query: ItemQuery,
    after: PageCursor | None = None,
    limit: int = PAGE_SIZE,
) -> ItemList:
    """Give a page of the items that fit a query.

    An item that was never graded is not in a list that is filtered or sorted by grade.
    """
    query = replace(query, text=query.text.strip())
    if len(query.text) > LONGEST_SEARCH or "\0" in query.text:
        raise InputError(f"A search is text of at most {LONGEST_SEARCH} characters.")
    collection_id = id_of(connection, query.collection)
    if query.text or query.cause or query.support or query.by_rating:
        found, partial = _search(connection, query, collection_id, after, limit + 1)
    else:
        found, partial = (
            pagination.following(connection, query, collection_id, after, limit + 1),
            False,
        )
    following = found[limit - 1] if len(found) > limit else None
    listed = item_details.load_listed(connection, found[:limit])
    rated = ratings.of_items(connection, [each.id for each in listed])
    listed = [each._replace(rating=rated.get((each.id, each.name))) for each in listed]
    return ItemList(listed, following, partial)


class ResultPage(NamedTuple):
    results: Sequence[Result]
    next: int | None  # the position to go on from


def page_of_results(connection: Connection, job: Job, first: int, limit: int) -> ResultPage:
    """Give a page of a job's results. While it runs, a page ends before the first gap."""
    if first >= job.total:
        return ResultPage([], None)
    ready = pagination.positions_with_results(connection, job.id, first, limit + 1)
    if job.status.is_open:
        ready = [at for expected, at in enumerate(ready, first) if at == expected]
    end = ready[:limit][-1] + 1 if ready else first
    more = len(ready) > limit or (job.status.is_open and end < job.total)
    return ResultPage(results_between(connection, job, first, end - 1), end if more else None)


def _search(
    connection: Connection,
    query: ItemQuery,
    collection_id: int | None,
    after: PageCursor | None,
    limit: int,
) -> tuple[list[PageCursor], bool]:
    """Find a page of matches, and say whether some were left unread.

    What is common fills the page from the next items in turn. What is rare is looked up.
    """
    reach = _PAGES_READ_IN_TURN * limit
    ahead = pagination.following(connection, query, collection_id, after, reach)
    item_ids = [cursor.item_id for cursor in ahead]
    if query.cause or query.support or query.by_rating:
        item_ids = [
            each.item_id for each in pagination.among(connection, item_ids, query, after, reach)
        ]
    if query.text:
        item_ids = item_search.first_matching(connection, item_ids, query.text, limit)
    partial = False
    if len(item_ids) < limit and len(ahead) == reach:
        matches = _looked_up(connection, query, collection_id)
        item_ids, partial = list(matches.union(item_ids)), len(matches) >= MOST_MATCHES
    return pagination.among(connection, item_ids, query, after, limit), partial


def _looked_up(connection: Connection, query: ItemQuery, collection_id: int | None) -> set[int]:
    if query.by_rating and not query.text:
        wanted = query.rating, query.claimed_rating
        return ratings.matching(connection, *wanted, collection_id, MOST_MATCHES)
    if query.support and not query.text:
        return item_search.with_support(connection, query.support, collection_id, MOST_MATCHES)
    if query.cause and not query.text:
        return item_search.with_cause(connection, query.cause, collection_id, MOST_MATCHES)
    return item_search.matching(connection, query.text, collection_id, MOST_MATCHES)
