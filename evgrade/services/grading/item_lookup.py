"""Finding an item by the id that it was submitted with."""

from collections.abc import Sequence

from sqlalchemy import Connection

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import InputError, NotFound
from evgrade.store.grading.items import ItemName, find_named


def item_id_of(connection: Connection, item: str | int, collection: str | None) -> int:
    """Give an item's number, from that or from the id that it was submitted with."""
    if isinstance(item, int):
        return item
    return choose(find_named(connection, [item]), item, collection).id


def choose(named: Sequence[ItemName], name: str, collection: str | None) -> ItemName:
    """Pick the one item of a name, or say why there is not exactly one."""
    found = [item for item in named if collection in (None, item.collection)]
    if not found:
        where = f" in the collection {collection!r}" if collection else ""
        hint = " Did a spreadsheet drop its leading zeros?" if name.isdecimal() else ""
        raise NotFound(f"There is no item {name!r}{where}.{hint}")
    if len(found) > 1:
        listed = ", ".join(item.collection for item in found)
        raise InputError(
            f"Item {name!r} is in several collections ({listed}).", remedy=Remedy.NAME_COLLECTION
        )
    return found[0]
