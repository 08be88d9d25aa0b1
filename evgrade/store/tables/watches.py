"""The tables of watches, what they find, and people's decisions about studies."""

from datetime import date, datetime

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from evgrade.store.tables.base import Base, Big, Id, Key, Stamp, one_of, part_of
from evgrade.store.tables.records import PublicationContent

# A record arrived with its first content.
Index(None, PublicationContent.pmid)


class WatchRow(Base):
    """A watch, with the two content ids that say which records it has yet to screen."""

    __tablename__ = "watches"
    id: Mapped[Id]
    collection_id: Mapped[int] = part_of("collections.id", index=True)
    item_id: Mapped[int | None] = part_of("items.id", index=True)
    query: Mapped[str | None]
    added_by: Mapped[str]
    added_at: Mapped[Stamp]
    began_after: Mapped[Big]
    looked_up_to: Mapped[Big]
    looked_at: Mapped[datetime | None]
    searched_on: Mapped[date | None]  # with its query
    problem: Mapped[str | None]


class WatchHit(Base):
    """A record that a watch's query found, until it is made news."""

    __tablename__ = "watch_hits"
    watch_id: Mapped[int] = part_of("watches.id", primary_key=True)
    pmid: Mapped[Key]


class ItemSearch(Base):
    """How far PubMed has been asked about a watched item."""

    __tablename__ = "item_searches"
    item_id: Mapped[int] = part_of("items.id", primary_key=True)
    searched_on: Mapped[date | None]
    linked_on: Mapped[date | None]
    newest_link: Mapped[int | None]


class BrowsedRecord(Base):
    """An old record that was stored only to be suggested, and so is no arrival."""

    __tablename__ = "browsed_records"
    pmid: Mapped[Key]


class NewsRow(Base):
    """A study that was found for an item, with its impact."""

    __tablename__ = "news"
    __table_args__ = (one_of("source", "arrival", "query", "person"),)
    item_id: Mapped[int] = part_of("items.id", primary_key=True)
    pmid: Mapped[Key]
    source: Mapped[str]
    found_at: Mapped[Stamp]

    # What the rest is based on: the item as it was, the study's content and the active model.
    revision: Mapped[int]
    job_id: Mapped[Big | None]
    input_version: Mapped[int | None]
    content_id: Mapped[Big]
    model_id: Mapped[Big | None]

    closeness: Mapped[float]
    design: Mapped[str]
    level: Mapped[int | None]
    grade: Mapped[str | None]
    grade_if_added: Mapped[str | None]
    rating: Mapped[str | None]  # null on SORT
    rating_if_added: Mapped[str | None]
    alerts: Mapped[list[str]]
    why: Mapped[list[str]]


class StudyDecisionRow(Base):
    """A person's acceptance or dismissal of a study. Only appended."""

    __tablename__ = "study_decisions"
    __table_args__ = (Index(None, "item_id", "pmid", "id"),)
    id: Mapped[Id]
    item_id: Mapped[int] = part_of("items.id")
    pmid: Mapped[int]
    accepted: Mapped[bool]
    decided_by: Mapped[str]
    why: Mapped[str | None]
    decided_at: Mapped[Stamp]
    revision: Mapped[int]  # that the person saw
    seen: Mapped[str]
    job_id: Mapped[Big | None] = mapped_column(index=True)  # that regraded the item
    undone_at: Mapped[datetime | None]


class DigestEntry(Base):
    """What a digest has told."""

    __tablename__ = "digest_entries"
    item_id: Mapped[int] = part_of("items.id", primary_key=True)
    pmid: Mapped[Key]
    withdrawal: Mapped[bool] = mapped_column(primary_key=True)
    sent_at: Mapped[Stamp]
    told_only: Mapped[list[str] | None]  # the recipients who have it, while others do not
