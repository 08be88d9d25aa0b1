"""Changing the active model from a page, which may be out of date or sent twice."""

from sqlalchemy import Connection

from evgrade.domain.errors import Conflict
from evgrade.domain.models import Model
from evgrade.services.models import library
from evgrade.store.models import library as stored


def switch(connection: Connection, to: str | None, *, seen_active: int) -> Model:
    """Promotes `to`, or without it rolls back."""
    stored.lock(connection)
    if (active := library.active(connection)).id != seen_active:
        raise Conflict(f"Meanwhile {active.name} became the active model. Nothing was changed.")
    return library.promote(connection, to) if to else library.roll_back(connection)
