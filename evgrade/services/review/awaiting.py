"""What awaits a person."""

from collections.abc import Iterator

from sqlalchemy import Connection

from evgrade.domain.review.causes import ReviewEntry
from evgrade.store.grading import items
from evgrade.store.review import queue


def awaiting_review(
    connection: Connection, collection: str | None, limit: int | None
) -> Iterator[ReviewEntry]:
    collection_id = items.find_collection(connection, collection) if collection else None
    return queue.most_urgent_first(connection, collection_id, limit)
