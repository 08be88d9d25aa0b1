"""Slow requests that the web app leaves to the workers, and their answers. Backups omit both."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from evgrade.store.tables.base import Base, Big, Count, Document, Id, Key, part_of


class DeferredRequest(Base):
    __tablename__ = "deferred_requests"
    id: Mapped[Id]
    collection_id: Mapped[int | None] = part_of("collections.id")
    person_id: Mapped[Big]
    queue: Mapped[str]
    asked: Mapped[Document]
    attempts: Mapped[Count]  # also names the lease
    worker: Mapped[str | None]
    leased_until: Mapped[datetime | None]
    step: Mapped[Document | None] = mapped_column(nullable=True)
    failure: Mapped[Document | None] = mapped_column(nullable=True)
    finished_at: Mapped[datetime | None]


class DeferredAnswer(Base):
    __tablename__ = "deferred_answers"
    request_id: Mapped[int] = part_of("deferred_requests.id", primary_key=True)
    part: Mapped[Key]
    content: Mapped[bytes]
