"""What was sent to a language model, what it cost and what it answered."""

from datetime import datetime

from sqlalchemy import ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from evgrade.store.tables.base import Base, Big, Document, Id, Stamp


class ReaderRequest(Base):
    """One request. It outlives its job, since the day's budget and other jobs need it."""

    __tablename__ = "reader_requests"
    __table_args__ = (
        Index(None, "question"),
        Index(None, "job_id"),
        Index(None, "wording"),
        Index(None, "sent_at"),
        Index(None, "open_until", postgresql_where=text("open_until IS NOT NULL")),
    )
    id: Mapped[Id]
    job_id: Mapped[Big | None] = mapped_column(ForeignKey("jobs.id", ondelete="SET NULL"))
    url: Mapped[str]
    model: Mapped[str]
    question: Mapped[bytes]  # the SHA-256 of the prompt, the schema and the message
    wording: Mapped[bytes | None]  # the SHA-256 of the recommendation that it sent
    tokens: Mapped[int]  # until it is answered, the most that it can cost
    answer: Mapped[str | None]
    error: Mapped[str | None]  # why the answer was of no use. A retry of the job clears it
    holder: Mapped[str]  # the name of its process's sessions
    sent_at: Mapped[Stamp]
    open_until: Mapped[datetime | None]


class ReaderCheck(Base):
    __tablename__ = "reader_checks"
    id: Mapped[Id]
    holder: Mapped[str | None]  # of the process that is running it
    result: Mapped[Document | None] = mapped_column(nullable=True)  # null until it has run
