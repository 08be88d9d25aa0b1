"""The tables of PubMed records, their links, Entrez lookups and the mirror."""

from datetime import date, datetime

from sqlalchemy import CheckConstraint, ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from evgrade.store.tables.base import Base, Big, Count, Document, Id, Key, Stamp, one_of, part_of


class PublicationContent(Base):
    """One content of a record. Never changed, so what a prediction saw stays readable."""

    __tablename__ = "publication_revisions"
    __table_args__ = (
        # A hash index takes a DOI of any length.
        Index("publication_revisions_doi_idx", text("lower(doi)"), postgresql_using="hash"),
        # Suggestions find their candidates by these three.
        Index(
            "publication_revisions_title_idx",
            text("to_tsvector('english'::regconfig, \"left\"(title, 1000))"),
            postgresql_using="gin",
        ),
        Index(None, "year"),
        Index(
            None,
            "corrections",
            postgresql_using="gin",
            postgresql_ops={"corrections": "jsonb_path_ops"},
            postgresql_where=text("corrections <> '[]'"),
        ),
    )
    id: Mapped[Id]
    pmid: Mapped[int]
    content_hash: Mapped[bytes] = mapped_column(unique=True)
    title: Mapped[str]
    sections: Mapped[Document]
    year: Mapped[int | None]
    doi: Mapped[str | None]
    journal: Mapped[str]
    journal_id: Mapped[str]
    publication_types: Mapped[list[str]]
    mesh: Mapped[list[str]]
    corrections: Mapped[Document]
    registry_ids: Mapped[list[str]]
    is_book: Mapped[bool]
    version: Mapped[int]
    retracted: Mapped[bool]


class PublicationState(Base):
    """What is known of a PMID now. `wanted` rows are what fetchers lock."""

    __tablename__ = "publications"
    __table_args__ = (
        one_of("state", "wanted", "present", "retracted", "deleted", "absent"),
        CheckConstraint(
            "state NOT IN ('present', 'retracted') OR revision_id IS NOT NULL", name="content"
        ),
        Index("publications_withdrawn_idx", "pmid", postgresql_where="withdrawn_at IS NOT NULL"),
    )
    pmid: Mapped[Key]
    state: Mapped[str]
    revision_id: Mapped[Big | None] = mapped_column(ForeignKey("publication_revisions.id"))
    version: Mapped[Count]
    revised: Mapped[date | None]
    checked_at: Mapped[Stamp]
    withdrawn_at: Mapped[datetime | None]  # when it was first seen retracted or deleted
    # It counts as deleted only because Entrez left it out, so a file can restore it.
    unlisted: Mapped[bool] = mapped_column(server_default="false")
    unanswered_at: Mapped[datetime | None]  # when Entrez last left it out, or sent it unreadable
    misses: Mapped[Count]  # the sound replies in a row that left it out
    mirror_file: Mapped[int | None]  # the last of the mirror's files that changed or confirmed it
    # It was first stored from a baseline file, so it is no news.
    backlog: Mapped[bool] = mapped_column(server_default="false")
    retracted_by: Mapped[int | None]  # a notice, or a review's withdrawn latest version


class PublicationLink(Base):
    """A content's link to its retracted paper, or to another version."""

    __tablename__ = "publication_links"
    __table_args__ = (one_of("kind", "retraction", "update", "republication"),)
    content_id: Mapped[int] = part_of("publication_revisions.id", primary_key=True)
    kind: Mapped[str] = mapped_column(primary_key=True)
    earlier: Mapped[int] = mapped_column(primary_key=True, index=True)
    later: Mapped[int] = mapped_column(primary_key=True, index=True)
    stated_by: Mapped[int]


class CochraneVersion(Base):
    """The review and version that a content's DOI names."""

    __tablename__ = "cochrane_versions"
    content_id: Mapped[int] = part_of("publication_revisions.id", primary_key=True)
    pmid: Mapped[int] = mapped_column(index=True)
    review: Mapped[str] = mapped_column(index=True)
    version: Mapped[int]


class DoiLookup(Base):
    """Entrez's answer about a DOI."""

    __tablename__ = "doi_lookups"
    doi: Mapped[str] = mapped_column(primary_key=True)
    pmid: Mapped[int | None]
    checked_at: Mapped[datetime | None]  # null until Entrez has answered


class EntrezTurn(Base):
    """When any process last sent Entrez a request, in one row."""

    __tablename__ = "entrez_turns"
    id: Mapped[Key]
    taken_at: Mapped[Stamp]


class Mirror(Base):
    """The mirror's settings and last sync, in at most one row."""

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
    """One of NLM's files that the mirror has applied."""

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
