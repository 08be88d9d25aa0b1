"""Uploaded files, and what was learnt in reading a job's references and rows."""

from sqlalchemy import BigInteger, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from evgrade.store.tables.base import Base, Bulk, Id, Stamp, part_of


class JobReference(Base):
    """Append-only. A reference that an outage left open gets a second row."""

    __tablename__ = "job_references"
    __table_args__ = (Index(None, "cited_as", postgresql_using="hash"),)
    id: Mapped[Id]
    job_id: Mapped[int] = part_of("jobs.id", index=True)
    cited_as: Mapped[str]
    reference: Mapped[Bulk]
    match: Mapped[Bulk]
    provisional: Mapped[bool]


class GoneRow(Base):
    """A labelled item that the job's draft lacked."""

    __tablename__ = "gone_rows"
    job_id: Mapped[int] = part_of("jobs.id", primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    recommendation: Mapped[str]
    grade: Mapped[str]
    labelled_by: Mapped[str]


class ReferenceChoice(Base):
    """Append-only. A person's references for a wording that cites none; empty if withdrawn."""

    __tablename__ = "reference_choices"
    id: Mapped[Id]
    wording: Mapped[bytes] = mapped_column(index=True)  # a digest of the recommendation
    recommendation: Mapped[str]
    reference_texts: Mapped[list[str]]
    chosen_by: Mapped[str]
    created_at: Mapped[Stamp]


class Upload(Base):
    __tablename__ = "uploads"
    id: Mapped[Id]
    name: Mapped[str]
    each_reference: Mapped[bool]
    offline: Mapped[bool]
    scale: Mapped[str | None]  # that a person chose
    uploaded_by: Mapped[str]
    job_id: Mapped[int | None] = mapped_column(
        BigInteger, ForeignKey("jobs.id", ondelete="CASCADE")
    )
    created_at: Mapped[Stamp]


class UploadPart(Base):
    """One value takes several times its size in memory on its way to or from the database."""

    __tablename__ = "upload_parts"
    upload_id: Mapped[int] = part_of("uploads.id", primary_key=True)
    start: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    content: Mapped[bytes]


class UploadReference(Base):
    """With neither a match nor a problem, it is open work for the fetch queue."""

    __tablename__ = "upload_references"
    id: Mapped[Id]
    upload_id: Mapped[int] = part_of("uploads.id", index=True)
    reference: Mapped[Bulk]
    match: Mapped[Bulk | None] = mapped_column(nullable=True)
    problem: Mapped[str | None]
