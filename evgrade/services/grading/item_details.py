"""One item with its result, its history and its watches."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection

from evgrade.domain.errors import NotFound
from evgrade.domain.grading.item_views import (
    LARGEST_ID,
    Event,
    ItemView,
    ItemWatch,
    ListedItem,
    PageCursor,
    RegradedItem,
)
from evgrade.domain.grading.results import Result
from evgrade.domain.review.decisions import Decider
from evgrade.services.grading.results import results_between
from evgrade.store.claims import checks
from evgrade.store.grading import item_details
from evgrade.store.jobs import jobs
from evgrade.store.review import history


def get_item(connection: Connection, item_id: int) -> ItemView:
    # Read first: if the item changes meanwhile, a decision from this view is refused.
    """Load an item with its current result and its decisions."""
    decided = history.load_items(connection, [item_id]) if 0 < item_id <= LARGEST_ID else {}
    source = item_details.source_of(connection, item_id) if decided else None
    if not source or not (listed := item_details.load_listed(connection, [source.cursor])):
        raise NotFound(f"There is no item {item_id}. Its collection may have been deleted.")
    (now,), result = listed, Result(listed[0].name, "")
    if source.job_id and source.position is not None:
        job = jobs.get(connection, source.job_id)
        result = next(
            iter(results_between(connection, job, source.position, source.position)), result
        )
    standing = decided[item_id].open_labels() if now.human_grade else []
    result = result.with_claim_check(checks.of_item(connection, item_id)).changed(
        question=now.question,
        recommendation=now.recommendation,
        claimed_grade=now.claimed_grade,
        human_grade=now.human_grade,
        review_causes=now.review_causes,
        labelled_by=standing[-1].by if standing else None,
        why=standing[-1].why if standing else None,
    )
    return ItemView(
        decided[item_id],
        now.status,
        source.citations,
        result,
        source.job_id,
        source.cursor,
        now.withdrawn_since,
    )


def history_of(connection: Connection, item: ItemView, viewer: Decider) -> list[Event]:
    """List what has happened to an item, newest first, with its studies' corrections."""
    events: list[Event] = [
        *item_details.revisions(connection, item.id),
        *item_details.gradings(connection, item.id),
        *item.decisions.visible_to(viewer),
        *item.decisions.corrections,
    ]
    return sorted(events, key=lambda event: event.created_at, reverse=True)


def listed_by_id(connection: Connection, item_ids: Iterable[int]) -> dict[int, ListedItem]:
    """Load these items as a list's rows, leaving out any that are gone."""
    listed = item_details.load_listed(
        connection, [PageCursor(0, item_id) for item_id in set(item_ids)]
    )
    return {each.id: each for each in listed}


def watches_on_item(connection: Connection, item: ItemView) -> list[ItemWatch]:
    return item_details.watches_on_item(connection, item.id)


def regraded_by(connection: Connection, job_ids: Sequence[int], limit: int) -> list[RegradedItem]:
    """List the first items that these jobs have graded so far. Changed grades come first."""
    found: list[RegradedItem] = []
    for job_id in job_ids:
        found += item_details.regraded_in(connection, job_id, limit - len(found))
    return sorted(found, key=lambda each: each.before == each.after)
