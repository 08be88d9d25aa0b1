"""The review queue: listing what needs a person, and leading a reviewer through it."""

from collections.abc import Iterator
from dataclasses import replace

from sqlalchemy import Connection

from evgrade.domain.claims import Support
from evgrade.domain.grading.item_views import ItemQuery, ListedItem, Order, PageCursor, ReviewScope
from evgrade.domain.review.causes import ReviewCause, ReviewEntry
from evgrade.domain.review.decisions import Decider
from evgrade.services.grading.collection_counts import id_of
from evgrade.services.review.two_reviewers import own_decision
from evgrade.store.review import history, queue

_FIRST_PAGE, _LATER_PAGES = 10, 200
_QUERIES = {
    ReviewScope.DOUBTFUL: ItemQuery(needs_review=True),
    ReviewScope.UNDECIDED: ItemQuery(labelled=False),
    ReviewScope.DISPUTED: ItemQuery(cause=ReviewCause.REVIEWERS_DISAGREE),
}


def awaiting_review(
    connection: Connection,
    collection: str | None,
    limit: int | None,
    support: Support | None = None,
) -> Iterator[ReviewEntry]:
    """List the items that need a person, the most urgent first."""
    return queue.most_urgent_first(connection, id_of(connection, collection), limit, support)


def next_to_review(
    connection: Connection,
    by: Decider,
    scope: ReviewScope,
    collection: str | None,
    after: PageCursor | None,
) -> ListedItem | None:
    """Find the next most doubtful item that this person may decide, and has not."""
    from evgrade.services.grading.item_lists import list_items  # `evgrade review` need not load it

    query = replace(_QUERIES[scope], collection=collection, order=Order.DOUBT)
    size = _FIRST_PAGE
    while True:
        page = list_items(connection, query, after, size)
        held = (item.id for item in page.items if ReviewCause.AWAITS_SECOND in item.review_causes)
        waiting = history.load_items(connection, list(held))
        for item in page.items:
            own = own_decision(waiting[item.id], by) if item.id in waiting else None
            decided = own and not own.outdated
            disputed = ReviewCause.REVIEWERS_DISAGREE in item.review_causes
            if not decided and (by.may_settle or not disputed):
                return item
        if not (after := page.next):
            return None
        size = _LATER_PAGES
