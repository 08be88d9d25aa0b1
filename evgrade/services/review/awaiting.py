"""What awaits a person: retractions, alerts, disagreements, reviews and a night that failed."""

from sqlalchemy import Connection

from evgrade.domain.accounts import Person, Role
from evgrade.domain.grading.item_views import CollectionCounts, ItemList, PageCursor
from evgrade.domain.review.awaiting import MOST_COUNTED, Awaiting
from evgrade.domain.review.causes import ReviewCause
from evgrade.domain.review.decisions import Decider
from evgrade.services.grading import collection_counts, item_lists
from evgrade.store.operations.overview import nights
from evgrade.store.review import awaiting

_ALERTS = (ReviewCause.NEW_EVIDENCE, ReviewCause.ACCEPTED_STUDY_MISSING)


def what_awaits(connection: Connection, person: Person) -> Awaiting:
    """Count what awaits a person, in all collections."""

    def count(*causes: ReviewCause) -> int:
        return len(awaiting.with_causes(connection, causes, MOST_COUNTED + 1))

    editor = person.may(Role.EDITOR)
    latest = nights(connection, 1) if editor else []
    return Awaiting(
        retractions=len(awaiting.with_retractions(connection, 0, MOST_COUNTED + 1)),
        out_of_date=count(ReviewCause.OUT_OF_DATE),
        alerts=count(*_ALERTS),
        disagreements=count(ReviewCause.REVIEWERS_DISAGREE) if editor else 0,
        reviews=count_reviews(connection, person.decider) if person.may(Role.REVIEWER) else 0,
        failed_night=next((each.night for each in latest if each.status == "failed"), None),
    )


def count_reviews(connection: Connection, by: Decider, collection: str | None = None) -> int:
    """Count the items that need review, but for those that this person has done or may not do."""
    collection_id = collection_counts.id_of(connection, collection)
    left = collection_counts.count_to_review(connection, collection)
    held = awaiting.held_by_name(connection, collection_id)
    left -= sum(count for name, count in held if by.is_called(name))
    if not by.may_settle:
        disputed = [ReviewCause.REVIEWERS_DISAGREE]
        left -= len(awaiting.with_causes(connection, disputed, None, collection_id))
    return max(left, 0)


def counts_for(connection: Connection, person: Person, collection: str) -> CollectionCounts:
    """Give a collection's counts, with how many of its reviews are not this person's to do."""
    return with_own_reviews(connection, person, collection_counts.counts_of(connection, collection))


def with_own_reviews(
    connection: Connection, person: Person, counts: CollectionCounts
) -> CollectionCounts:
    if not (counts.to_review and person.may(Role.REVIEWER)):
        return counts
    own = count_reviews(connection, person.decider, counts.name)
    return counts._replace(left_to_others=max(counts.to_review - own, 0))


def list_retractions(connection: Connection, after: PageCursor | None) -> ItemList:
    """Give a page of the items with a retracted or deleted citation that nobody has looked at."""
    start = after.item_id if after else 0
    ahead = awaiting.with_retractions(connection, start, item_lists.PAGE_SIZE + 1)
    cursors = [PageCursor(0, item_id) for item_id in ahead[: item_lists.PAGE_SIZE]]
    following = cursors[-1] if len(ahead) > len(cursors) else None
    return ItemList(item_lists.load_rows(connection, cursors), following)
