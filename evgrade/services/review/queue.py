"""Leading a reviewer from one item to the next."""

from dataclasses import replace

from sqlalchemy import Connection

from evgrade.domain.browsing import ItemQuery, ListedItem, Order, Place, ReviewScope
from evgrade.domain.people.decisions import Decider
from evgrade.domain.review.causes import ReviewCause
from evgrade.services.grading.item_lists import list_items
from evgrade.services.review.two_reviewers import own_decisions

_FIRST_PAGE, _LATER_PAGES = 10, 200
_QUERIES = {
    ReviewScope.DOUBTFUL: ItemQuery(needs_review=True),
    ReviewScope.UNDECIDED: ItemQuery(labelled=False),
    ReviewScope.DISPUTED: ItemQuery(cause=ReviewCause.REVIEWERS_DISAGREE),
}


def next_to_review(
    connection: Connection,
    by: Decider,
    scope: ReviewScope,
    collection: str | None,
    after: Place | None,
) -> ListedItem | None:
    """The most doubtful first. It passes over what this person has decided, or may not decide."""
    query = replace(_QUERIES[scope], collection=collection, order=Order.DOUBT)
    size = _FIRST_PAGE
    while True:
        page = list_items(connection, query, after, size)
        own = own_decisions(connection, [item.id for item in page.items], by.name)
        for item in page.items:
            decided = item.id in own and not own[item.id].outdated
            disputed = ReviewCause.REVIEWERS_DISAGREE in item.review_causes
            if not decided and (by.may_settle or not disputed):
                return item
        if not (after := page.next):
            return None
        size = _LATER_PAGES
