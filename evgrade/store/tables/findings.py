"""What was read from records: sentences, findings and feature vectors."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from evgrade.store.tables.base import Base, Document, Key, Stamp, part_of


class Sentences(Base):
    __tablename__ = "sentences"
    revision_id: Mapped[int] = part_of("publication_revisions.id", primary_key=True)
    tagger: Mapped[Key]  # its version
    tagged: Mapped[Document]


class Findings(Base):
    __tablename__ = "findings"
    revision_id: Mapped[int] = part_of("publication_revisions.id", primary_key=True)
    reader: Mapped[str] = mapped_column(primary_key=True)
    version: Mapped[str] = mapped_column(primary_key=True)
    appraisal: Mapped[Document]
    created_at: Mapped[Stamp]


class FeatureVector(Base):
    __tablename__ = "feature_vectors"
    revision_id: Mapped[int] = part_of("publication_revisions.id", primary_key=True)
    feature_set: Mapped[str] = mapped_column(primary_key=True)
    keys: Mapped[bytes]  # little-endian uint32 term hashes
    counts: Mapped[bytes]  # little-endian uint16


class ReadingLease(Base):
    """A record that some process is reading now."""

    __tablename__ = "reading_leases"
    revision_id: Mapped[int] = part_of("publication_revisions.id", primary_key=True)
    reader: Mapped[str] = mapped_column(primary_key=True)
    token: Mapped[str]
    holder: Mapped[str]  # the name of its process's sessions
    leased_until: Mapped[datetime]
