"""Grades that a retraction or a deletion has overtaken."""

from sqlalchemy import Connection

from evgrade.store.grading import regrading
from evgrade.wording import counted


def still_counted(connection: Connection, collection: str | None = None) -> str | None:
    """A warning, if there are any. Storing a record regrades nothing by itself."""
    if not (items := regrading.count_behind_withdrawals(connection, collection)):
        return None
    verb = "counts" if items == 1 else "count"
    return f"{counted(items, 'item')} still {verb} a retracted or deleted record as evidence."
