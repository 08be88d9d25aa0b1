"""Collections, and the evidence items in them."""

from sqlalchemy import (
    Index,
    Integer,
)
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Mapped, mapped_column

from evgrade.store.tables.base import Base, Big, Bulk, Id, Key, Stamp, one_of, part_of


class Collection(Base):
    __tablename__ = "collections"
    id: Mapped[Id]
    name: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[Stamp]
    items: Mapped[Big] = mapped_column(server_default="0")
    two_reviewers: Mapped[bool] = mapped_column(server_default="false")
    scale: Mapped[str | None]  # null: SORT, until a file or a person says otherwise


class Item(Base):
    __tablename__ = "items"
    __table_args__ = (
        # The name leads, so that a look-up without a collection can use the index too. It is in
        # the order of its bytes, so that the start of an id is a range under every locale.
        Index(
            "items_name_collection_id_key",
            "name",
            "collection_id",
            unique=True,
            postgresql_ops={"name": "text_pattern_ops"},
        ),
        one_of("claimed_grade", "A", "B", "C"),
    )
    id: Mapped[Id]
    collection_id: Mapped[int] = part_of("collections.id")
    name: Mapped[str]
    revision: Mapped[int]
    fingerprint: Mapped[bytes]  # of the current set of citations
    question: Mapped[str | None]
    recommendation: Mapped[str | None]
    claimed_grade: Mapped[str | None]
    claimed_rating: Mapped[str | None]  # a level of evidence on another scale
    extra: Mapped[Bulk | None] = mapped_column(nullable=True)
    wording: Mapped[bytes | None]  # a digest of the recommendation


class ItemRevision(Base):
    __tablename__ = "item_revisions"
    __table_args__ = (
        Index(None, "pmids", postgresql_using="gin"),
        Index(None, "dois", postgresql_using="gin", postgresql_where="dois IS NOT NULL"),
    )
    item_id: Mapped[Big] = mapped_column(primary_key=True)  # no foreign key, for speed
    revision: Mapped[Key]
    citations: Mapped[Bulk]
    created_at: Mapped[Stamp]
    fingerprint: Mapped[bytes]
    pmids: Mapped[list[int]] = mapped_column(ARRAY(Integer))
    dois: Mapped[list[str] | None]  # of the citations that have no PMID
