"""Listing what the watches have found."""

from collections.abc import Sequence

from sqlalchemy import Connection

from evgrade.domain.watches import News
from evgrade.services.watches.watches import find_item
from evgrade.services.workspace import Workspace
from evgrade.store.grading.items import find_collection
from evgrade.store.watches import news


def list_news(
    connection: Connection,
    item: str | None = None,
    collection: str | None = None,
    *,
    everything: bool = False,
    only_alerts: bool = False,
    limit: int | None = None,
    offset: int = 0,
) -> list[News]:
    """List news, alerts first and then the latest. Without `everything`, only the undecided."""
    choice = news.NewsSelection(
        *_collection_and_item_ids(connection, item, collection), everything, only_alerts
    )
    return news.load_by_priority(connection, choice, limit, offset)


def news_after(
    connection: Connection,
    after: tuple[int, int],
    limit: int,
    collection: str | None = None,
    *,
    everything: bool = False,
    only_alerts: bool = False,
) -> list[News]:
    """List a page of news by item and PMID, an order that deciding does not disturb."""
    choice = news.NewsSelection(
        *_collection_and_item_ids(connection, None, collection), everything, only_alerts
    )
    return news.load_after(connection, choice, after, limit)


def _collection_and_item_ids(
    connection: Connection, item: str | None, collection: str | None
) -> tuple[int | None, int | None]:
    return (
        find_collection(connection, collection) if collection else None,
        find_item(connection, item, collection).id if item else None,
    )


def with_current_grades(workspace: Workspace, found: Sequence[News]) -> list[News]:
    """Return the same news, assessed again where its item, record or model has changed."""
    if not (pairs := [(each.item_id, each.pmid) for each in found if each.outdated]):
        return list(found)
    from evgrade.services.watches.impact import record_news  # loads the numerical libraries

    record_news(workspace, pairs, news.NewsSource.ARRIVAL)
    with workspace.transaction() as connection:
        fresh = {(each.item_id, each.pmid): each for each in news.load_pairs(connection, pairs)}
    return [fresh.get((each.item_id, each.pmid), each) for each in found]
