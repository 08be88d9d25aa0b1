"""How records are cited, and the references that people have settled."""

from datetime import date
from typing import Annotated

from sqlalchemy import CheckConstraint, Index, Text, text
from sqlalchemy.dialects.postgresql import ARRAY, TSVECTOR
from sqlalchemy.orm import Mapped, mapped_column

from evgrade.store.tables.base import Base, Id, Key, Stamp, one_of

_Names = Annotated[list[str], mapped_column(ARRAY(Text), server_default="{}")]
_Part = Annotated[str, mapped_column(server_default="")]
# In the order of their bytes, whatever the database's language.
_SearchKey = Annotated[str, mapped_column(Text(collation="C"))]


class PublicationDetails(Base):
    """A stored PMID's bibliographic details, and the keys by which references find it."""

    __tablename__ = "publication_details"
    __table_args__ = (
        Index(None, "title_key"),
        Index(None, "place_key", postgresql_where=text("place_key IS NOT NULL")),
        Index(None, "pmcid", postgresql_where=text("pmcid IS NOT NULL")),
    )
    pmid: Mapped[Key]
    authors: Mapped[_Names]
    journal_abbreviations: Mapped[_Names]
    volume: Mapped[_Part]
    issue: Mapped[_Part]
    pages: Mapped[_Part]
    article_number: Mapped[_Part]
    electronic_date: Mapped[date | None]
    pmcid: Mapped[str | None]
    languages: Mapped[_Names]
    vernacular_title: Mapped[_Part]
    author_year: Mapped[str | None]
    title_key: Mapped[_SearchKey]
    place_key: Mapped[_SearchKey | None]


class StudyAuthors(Base):
    """All of a cited record's surnames, and its year, as words. See views/4_study_authors.sql."""

    __tablename__ = "study_authors"
    pmid: Mapped[Key]
    words: Mapped[str] = mapped_column(TSVECTOR)


class ManualMatchRow(Base):
    """A person's choice for a reference. Append-only: the latest for a wording counts."""

    __tablename__ = "settlements"
    __table_args__ = (
        Index(None, "wording_hash", "id"),
        one_of("choice", "record", "outside", "withdrawn"),
        CheckConstraint("(choice = 'record') = (pmid IS NOT NULL)", name="pmid"),
    )
    id: Mapped[Id]
    wording_hash: Mapped[bytes]
    reference: Mapped[str]
    choice: Mapped[str]
    pmid: Mapped[int | None]
    settled_by: Mapped[str]
    why: Mapped[str | None]
    created_at: Mapped[Stamp]
