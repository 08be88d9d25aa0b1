"""Reading what the watches have found."""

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


def with_current_grades(workspace: Workspace, found: Sequence[News]) -> list[News]:
    """The same news, worked out again where its item, record or model has changed."""
    if not (pairs := [(each.item_id, each.pmid) for each in found if each.outdated]):
        return list(found)
    from evgrade.services.watches.impact import record_news  # loads the numerical libraries

    record_news(workspace, pairs, news.Source.ARRIVAL)
    with workspace.transaction() as connection:
        fresh = {(each.item_id, each.pmid): each for each in news.of_pairs(connection, pairs)}
    return [fresh.get((each.item_id, each.pmid), each) for each in found]
