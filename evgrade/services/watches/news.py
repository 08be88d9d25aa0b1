"""Reading what the watches have found."""

from sqlalchemy import Connection

from evgrade.domain.watches import News
from evgrade.services.watches.watches import find_item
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
    """Alerts first, then the latest. Without `everything`, only what awaits a person."""
    choice = news.Choice(*_ids(connection, item, collection), everything, only_alerts)
    return news.listed(connection, choice, limit, offset)


def news_after(
    connection: Connection,
    after: tuple[int, int],
    limit: int,
    collection: str | None = None,
    *,
    everything: bool = False,
    only_alerts: bool = False,
) -> list[News]:
    """By item and PMID, an order that deciding does not disturb."""
    choice = news.Choice(*_ids(connection, None, collection), everything, only_alerts)
    return news.following(connection, choice, after, limit)


def _ids(
    connection: Connection, item: str | None, collection: str | None
) -> tuple[int | None, int | None]:
    return (
        find_collection(connection, collection) if collection else None,
        find_item(connection, item, collection).id if item else None,
    )
