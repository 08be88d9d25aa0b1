"""The folder of NLM's files, and those of them that have been applied."""

from datetime import datetime

from sqlalchemy import CheckConstraint
from sqlalchemy.orm import Mapped

from evgrade.store.tables.base import Base, Count, Key, Stamp, one_of


class Mirror(Base):
    """At most one row."""

    __tablename__ = "mirror"
    __table_args__ = (CheckConstraint("id = 1", name="id"), one_of("keep", "all", "cited"))
    id: Mapped[Key]
    folder: Mapped[str]
    keep: Mapped[str]
    start: Mapped[int | None]  # the file before which none is asked for
    synced_at: Mapped[datetime | None]
    problem: Mapped[str | None]
    waiting: Mapped[Count]


class MirrorFile(Base):
    __tablename__ = "mirror_files"
    file: Mapped[Key]  # 260123 for pubmed26n0123
    name: Mapped[str]
    kept_all: Mapped[bool]
    applied_at: Mapped[Stamp]
    new: Mapped[int]
    updated: Mapped[int]
    unchanged: Mapped[int]
    deleted: Mapped[int]
    unreadable: Mapped[int]
