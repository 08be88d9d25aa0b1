"""Lists of items and of a job's results, a page at a time."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from evgrade.domain.errors import InputError
from evgrade.domain.grading.item_views import (
    LARGEST_ID,
    ItemList,
    ItemQuery,
    ListedItem,
    Order,
    PageCursor,
)
from evgrade.domain.grading.results import Result
from evgrade.domain.jobs import Job
from evgrade.domain.ratings import NOT_CHECKED
from evgrade.inputs.citations import try_citations
from evgrade.scales.registry import SCALES
from evgrade.services.grading.collection_counts import id_of
from evgrade.services.grading.results import results_between
from evgrade.store.grading import item_details, item_search, pagination, ratings
from evgrade.store.grading.item_search import Search

PAGE_SIZE = 25
MOST_COUNTED = 1000
LONGEST_SEARCH = 300
_PAGES_READ_IN_TURN = 10
_GROWTH = 4


def list_items(
    connection: Connection,
    query: ItemQuery,
    after: PageCursor | None = None,
    limit: int = PAGE_SIZE,
) -> ItemList:
    """Give a page of the items that fit a query.

    An item that was never graded is not in a list that is filtered or sorted by grade.
    """
    values = dict.fromkeys([*(one for scale in SCALES for one in scale.terms.values), NOT_CHECKED])
    if unknown := {query.rating, query.claimed_rating} - {*values, None}:
        raise InputError(f"{str(unknown.pop())[:80]!r} is no rating. Use {', '.join(values)}.")
    collection_id, search = id_of(connection, query.collection), _prepare(connection, query.text)
    if search or _has_unindexed_filter(query):
        found = _search(connection, query, search, collection_id, after, limit + 1)
    else:
        found = pagination.following(connection, query, collection_id, after, limit + 1)
    partial = bool(search and search.partial)
    following = found[limit - 1] if len(found) > limit else None
    return ItemList(load_rows(connection, found[:limit]), following, partial)


def load_rows(connection: Connection, cursors: Sequence[PageCursor]) -> list[ListedItem]:
    """Load the items at these cursors, with their ratings."""
    listed = item_details.load_listed(connection, cursors)
    rated = ratings.of_items(connection, [each.id for each in listed])
    return [each._replace(rating=rated.get((each.id, each.name))) for each in listed]


def count_matches(connection: Connection, query: ItemQuery) -> int:
    """Count the items that fit a query with a text, stopping at one over MOST_COUNTED."""
    collection_id, search = id_of(connection, query.collection), _prepare(connection, query.text)
    most = MOST_COUNTED + 1
    return len(_search(connection, query, search, collection_id, None, most, in_order=False))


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


def _prepare(connection: Connection, text: str) -> Search | None:
    if len(text := text.strip()) > LONGEST_SEARCH or "\0" in text:
        raise InputError(f"A search is text of at most {LONGEST_SEARCH} characters.")
    return item_search.prepare(connection, text, try_citations(text) or ()) if text else None


def _has_unindexed_filter(query: ItemQuery) -> bool:
    """Whether a query has a filter that the indexes of the lists' orders do not hold."""
    return bool(query.cause or query.support or query.by_rating)


def _search(
    connection: Connection,
    query: ItemQuery,
    search: Search | None,
    collection_id: int | None,
    after: PageCursor | None,
    limit: int,
    *,
    in_order: bool = True,
) -> list[PageCursor]:
    """Find the next `limit` matches, or without `in_order` any that many.

    What is common is found among the next items in turn, and what is rare is looked up. Both
    reach further each round, until one of them has the whole answer.
    """
    reach = _PAGES_READ_IN_TURN * min(limit, PAGE_SIZE + 1)
    while True:
        ahead = pagination.following(connection, query, collection_id, after, reach)
        item_ids = [cursor.item_id for cursor in ahead]
        if _has_unindexed_filter(query):
            passed = pagination.among(connection, item_ids, query, after, reach)
            item_ids = [cursor.item_id for cursor in passed]
        if search and (len(item_ids) >= limit or len(ahead) < reach):
            item_ids = item_search.first_matching(connection, item_ids, search, limit)
        if len(item_ids) >= limit or len(ahead) < reach:
            return pagination.among(connection, item_ids, query, after, limit)
        reach *= _GROWTH
        if search:
            matches = _matches(connection, query, search, collection_id, after, reach)
        else:
            filtered = _passing_filter(connection, query, collection_id, reach)
            matches = _Matches(filtered, are_all=len(filtered) < reach)
        if matches.are_all or matches.are_first or not in_order:
            found = pagination.among(connection, set(matches.item_ids), query, after, limit)
            if matches.are_all or len(found) == limit:
                return found


class _Matches(NamedTuple):
    """What the indexes gave."""

    item_ids: Collection[int]
    are_all: bool
    are_first: bool = False  # in the list's order, none is missing before the last of them


def _matches(
    connection: Connection,
    query: ItemQuery,
    search: Search,
    collection_id: int | None,
    after: PageCursor | None,
    limit: int,
) -> _Matches:
    """Look up a search's matches, about `limit` at most."""
    either = search.either
    others = item_search.by_id_or_citation(connection, search.text, either, collection_id, limit)
    has_all_others = len(others) < limit
    for terms in search.mixed:
        found, are_all = item_search.by_author_and_words(connection, terms, collection_id, limit)
        others += found
        has_all_others &= are_all
    backwards = query.order is Order.NEWEST
    by_id = backwards or query.order is Order.SUBMITTED
    start = after.item_id if after and by_id else LARGEST_ID if backwards else 0
    worded = item_search.by_words(connection, either, collection_id, limit, start, backwards)
    if has_all_others and len(worded) >= limit and by_id:
        before = [each for each in others if (each > worded[-1]) == backwards]
        return _Matches(worded + before, are_all=False, are_first=True)
    return _Matches(worded + others, are_all=has_all_others and len(worded) < limit)


def _passing_filter(
    connection: Connection, query: ItemQuery, collection_id: int | None, limit: int
) -> Collection[int]:
    if query.by_rating:
        wanted = query.rating, query.claimed_rating
        return ratings.matching(connection, *wanted, collection_id, limit)
    if query.support:
        return item_search.with_support(connection, query.support, collection_id, limit)
    assert query.cause
    return item_search.with_cause(connection, query.cause, collection_id, limit)
