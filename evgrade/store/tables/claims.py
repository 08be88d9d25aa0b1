"""Claim checks, and the citations that people have excluded from an item."""

from datetime import datetime

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from evgrade.store.tables.base import Base, Big, Bulk, Id, Key, Stamp, part_of


class ClaimJudgement(Base):
    """One claim beside one content of a record. It serves every item that has both."""

    __tablename__ = "claim_judgements"
    claim: Mapped[bytes] = mapped_column(primary_key=True)  # the SHA-256 of its exact words
    revision_id: Mapped[Big] = mapped_column(
        ForeignKey("publication_revisions.id"), primary_key=True
    )
    checker: Mapped[str] = mapped_column(primary_key=True)
    stance: Mapped[str]
    sure: Mapped[bool]
    quote: Mapped[str | None]
    difference: Mapped[str | None]
    phrase: Mapped[str | None]
    reader: Mapped[str | None]  # who judged it, where the checker is a language model


class ClaimCheck(Base):
    """The support for one prediction's claim. Only a failed one is ever deleted, by a retry."""

    __tablename__ = "claim_checks"
    job_id: Mapped[int] = part_of("jobs.id", primary_key=True)
    position: Mapped[Key]
    wording: Mapped[bytes | None]  # as items.wording
    checker: Mapped[str | None]
    support: Mapped[str | None]  # null: it failed
    reason: Mapped[str]
    studies: Mapped[Bulk]  # {pmid: [stance, sure, quote]}
    created_at: Mapped[Stamp]


class CitationExclusion(Base):
    """A person's word that a cited study does not bear on an item, or that it does after all."""

    __tablename__ = "citation_exclusions"
    __table_args__ = (Index(None, "item_id"),)
    id: Mapped[Id]
    item_id: Mapped[int] = part_of("items.id")
    pmid: Mapped[int]
    excluded: Mapped[bool]
    wording: Mapped[bytes | None]  # as seen
    decided_by: Mapped[str]
    why: Mapped[str | None]
    seen: Mapped[str]
    created_at: Mapped[Stamp]
    undone_at: Mapped[datetime | None]
