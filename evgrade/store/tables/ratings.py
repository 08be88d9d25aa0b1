"""Ratings on scales other than SORT, and people's judgements of GRADE's domains."""

from datetime import datetime

from sqlalchemy import BigInteger, Index
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Mapped, mapped_column

from evgrade.store.tables.base import Base, Bulk, Id, Key, Stamp, part_of


class RatingRow(Base):
    """Append-only. One prediction's rating, stored in the same transaction."""

    __tablename__ = "ratings"
    job_id: Mapped[int] = part_of("jobs.id", primary_key=True)
    position: Mapped[Key]
    scale: Mapped[str]
    value: Mapped[str | None]  # null: not checked
    range: Mapped[list[str]]
    claimed: Mapped[str | None]
    reason: Mapped[str]
    domains: Mapped[Bulk]
    stated_by: Mapped[int | None]
    profile: Mapped[Bulk | None] = mapped_column(nullable=True)
    judgement_ids: Mapped[list[int]] = mapped_column(ARRAY(BigInteger))  # in force at the time


class CertaintyJudgementRow(Base):
    """A person's judgement of one of GRADE's domains for an item, or its withdrawal."""

    __tablename__ = "certainty_judgements"
    __table_args__ = (Index(None, "item_id"),)
    id: Mapped[Id]
    item_id: Mapped[int] = part_of("items.id")
    domain: Mapped[str]
    judgement: Mapped[str | None]  # null: withdrawn
    basis: Mapped[str]  # of the evidence profile, as seen
    wording: Mapped[bytes | None]  # as seen
    decided_by: Mapped[str]
    why: Mapped[str | None]
    seen: Mapped[str]
    created_at: Mapped[Stamp]
    undone_at: Mapped[datetime | None]
