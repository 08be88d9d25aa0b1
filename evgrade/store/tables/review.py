"""People's decisions."""

from sqlalchemy import (
    Index,
    Integer,
)
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Mapped, mapped_column

from evgrade.store.tables.base import Base, Big, Id, Stamp, of_item_revision, one_of


class Label(Base):
    """Append-only. The latest for a set of citations counts, and one without a grade withdraws."""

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
    channel: Mapped[str | None]
    # What the person saw: see domain.decisions.Seen.
    fingerprint: Mapped[bytes]
    wording: Mapped[bytes | None]
    withdrawn: Mapped[list[int]] = mapped_column(ARRAY(Integer))
    latest_label: Mapped[Big] = mapped_column(server_default="0")
    supersedes: Mapped[list[int] | None]
    disputed: Mapped[bool] = mapped_column(server_default="false")  # an unseen label differs
