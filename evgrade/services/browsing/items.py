"""One item, as it is now and as it came to be."""

from collections.abc import Sequence

from sqlalchemy import Connection

from evgrade.domain.browsing import LARGEST_ID, Event, ItemView, Regrading, WatchOver
from evgrade.domain.errors import NotFound
from evgrade.domain.results import Result
from evgrade.services.grading.results import results_between
from evgrade.store.browsing import items
from evgrade.store.queue import jobs
from evgrade.store.review import labels


def get_item(connection: Connection, item_id: int) -> ItemView:
    # Read first: if the item changes meanwhile, a decision from this view is refused.
    decided = labels.of_items(connection, [item_id]) if 0 < item_id <= LARGEST_ID else {}
    source = items.source_of(connection, item_id) if decided else None
    if not source or not (listed := items.at_places(connection, [source.place])):
        raise NotFound(f"There is no item {item_id}. Its collection may have been deleted.")
    (now,), result = listed, Result(listed[0].name, "")
    if source.job_id and source.position is not None:
        job = jobs.get(connection, source.job_id)
        result = next(
            iter(results_between(connection, job, source.position, source.position)), result
        )
    standing = decided[item_id].open_labels() if now.human_grade else []
    result = result._replace(
        question=now.question,
        recommendation=now.recommendation,
        claimed_grade=now.claimed_grade,
        human_grade=now.human_grade,
        review_causes=now.review_causes,
        labelled_by=standing[-1].by if standing else None,
        why=standing[-1].why if standing else None,
    )
    return ItemView(
        decided[item_id], now.status, source.citations, result, source.job_id, source.place
    )


def history_of(connection: Connection, item: ItemView) -> list[Event]:
    """Newest first."""
    events: list[Event] = [
        *items.revisions(connection, item.id),
        *items.gradings(connection, item.id),
        *item.labels.history,
        *items.study_decisions(connection, item.id),
    ]
    return sorted(events, key=lambda event: event.created_at, reverse=True)


def watches_over(connection: Connection, item: ItemView) -> list[WatchOver]:
    return items.watches_over(connection, item.id)


def regraded_by(connection: Connection, job_ids: Sequence[int], limit: int) -> list[Regrading]:
    """What these jobs have made of their first items so far. Changed grades come first."""
    found: list[Regrading] = []
    for job_id in job_ids:
        found += items.regraded_in(connection, job_id, limit - len(found))
    return sorted(found, key=lambda each: each.before == each.after)
