"""People's decisions."""

from sqlalchemy import (
    Index,
)
from sqlalchemy.orm import Mapped

from evgrade.store.tables.base import Base, Big, Id, Stamp, of_item_revision, one_of


class Label(Base):
    """Append-only. An item's latest entry counts, and one without a grade withdraws."""

    __tablename__ = "labels"
    __table_args__ = (
        of_item_revision(),
        Index(None, "item_id", "id"),
        one_of("grade", "A", "B", "C"),
    )
    id: Mapped[Id]
    item_id: Mapped[Big]
    revision: Mapped[int]
    grade: Mapped[str | None]
    labelled_by: Mapped[str]
    why: Mapped[str | None]
    created_at: Mapped[Stamp]
