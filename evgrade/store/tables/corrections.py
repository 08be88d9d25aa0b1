"""People's corrections of findings."""

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from evgrade.store.tables.base import Base, Big, Document, Id, Stamp


class FindingCorrection(Base):
    """A person's value for a finding. Append-only: the latest for a record's finding counts."""

    __tablename__ = "finding_corrections"
    __table_args__ = (Index(None, "pmid", "id"),)
    id: Mapped[Id]
    pmid: Mapped[int]
    content_id: Mapped[Big] = mapped_column(ForeignKey("publication_revisions.id"))  # as read
    name: Mapped[str]
    value: Mapped[Document]
    withdraws: Mapped[bool]
    found: Mapped[Document]  # the appraiser's value at the time
    in_force: Mapped[Document]  # the values of all the record's corrections after this entry
    corrected_by: Mapped[str]
    why: Mapped[str | None]
    created_at: Mapped[Stamp]
