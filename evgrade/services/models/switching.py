"""Changing the active model from a page, which may be out of date or sent twice."""

from sqlalchemy import Connection

from evgrade.domain.errors import Conflict, NotFound
from evgrade.domain.models import Model
from evgrade.services.models import registry
from evgrade.store.models import registry as stored


def before_active(connection: Connection) -> Model | None:
    """The model that a rollback would make active."""
    return stored.before_active(connection)


def switch(connection: Connection, to: int | None, *, seen_active: int) -> Model:
    """Promotes the model with the id `to`, or without it rolls back."""
    stored.lock(connection)
    if (active := registry.active(connection)).id != seen_active:
        raise Conflict(f"Meanwhile {active.name} became the active model. Nothing was changed.")
    if to is None:
        return registry.roll_back(connection)
    # Not by name: that of a first version also means the latest.
    for model in stored.newest_first(connection):
        if model.id == to:
            stored.activate(connection, model.id, "promoted by hand")
            return model
    raise NotFound(f"There is no model {to}. Old candidates are deleted.")
