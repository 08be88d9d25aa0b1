"""People's decisions."""

from datetime import datetime

from sqlalchemy import (
    Index,
    Integer,
)
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Mapped, mapped_column

from evgrade.store.tables.base import Base, Big, Document, Id, Stamp, of_item_revision, one_of


class Label(Base):
    """A person's grade, or its withdrawal. Append-only: the latest for its citations counts."""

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
    channel: Mapped[str]
    # What the person saw: see domain.review.decisions.ItemVersion.
    fingerprint: Mapped[bytes]
    wording: Mapped[bytes | None]
    withdrawn: Mapped[list[int]] = mapped_column(ARRAY(Integer))
    latest_label: Mapped[Big] = mapped_column(server_default="0")
    supersedes: Mapped[list[int]]
    disputed: Mapped[bool] = mapped_column(server_default="false")  # an unseen label differs


class BlindDecision(Base):
    """A first reviewer's decision, kept apart from the labels so that nothing can show it."""

    __tablename__ = "blind_decisions"
    __table_args__ = (
        of_item_revision(),
        Index(None, "item_id"),
        Index("blind_decisions_held_idx", "labelled_by", postgresql_where="closed_at IS NULL"),
        one_of("grade", "A", "B", "C"),
    )
    id: Mapped[Id]
    item_id: Mapped[Big]
    revision: Mapped[int]
    grade: Mapped[str]
    labelled_by: Mapped[str]
    why: Mapped[str | None]
    created_at: Mapped[Stamp]
    channel: Mapped[str]
    fingerprint: Mapped[bytes]
    wording: Mapped[bytes | None]
    withdrawn: Mapped[list[int]] = mapped_column(ARRAY(Integer))
    latest_label: Mapped[Big]
    closed_at: Mapped[datetime | None]  # when it became a label, was replaced or was taken back
    second_by: Mapped[str | None]
    second_grade: Mapped[str | None]
    latest: Mapped[Document]
    ending: Mapped[str | None]  # see domain.review.history.HeldEnding
