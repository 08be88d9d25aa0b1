"""The tables. A test holds them equal to what the migrations build."""

from datetime import date, datetime
from typing import Annotated, Any, ClassVar

from sqlalchemy import (
    JSON,
    BigInteger,
    CheckConstraint,
    DateTime,
    ForeignKey,
    ForeignKeyConstraint,
    Identity,
    Index,
    MetaData,
    Text,
    UniqueConstraint,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

Id = Annotated[int, mapped_column(BigInteger, Identity(), primary_key=True)]
Big = Annotated[int, mapped_column(BigInteger)]
Key = Annotated[int, mapped_column(primary_key=True, autoincrement=False)]
Count = Annotated[int, mapped_column(server_default="0")]
Stamp = Annotated[datetime, mapped_column(server_default=text("clock_timestamp()"))]
Document = Annotated[Any, mapped_column(JSONB(none_as_null=True))]
# json is smaller and quicker to write than jsonb, which tells in tables with a row per item.
Bulk = Annotated[Any, mapped_column(JSON)]


def _part_of(column: str, **options: Any) -> Any:
    return mapped_column(BigInteger, ForeignKey(column, ondelete="CASCADE"), **options)


def _one_of(column: str, *values: str) -> CheckConstraint:
    return CheckConstraint(f"{column} IN {values}", name=column)


def _of_item_revision() -> ForeignKeyConstraint:
    return ForeignKeyConstraint(
        ["item_id", "revision"],
        ["item_revisions.item_id", "item_revisions.revision"],
        ondelete="CASCADE",
    )


def _of_job_item() -> ForeignKeyConstraint:
    return ForeignKeyConstraint(
        ["job_id", "position"], ["job_items.job_id", "job_items.position"], ondelete="CASCADE"
    )


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "%(table_name)s_pkey",
            "fk": "%(table_name)s_%(column_0_name)s_fkey",
            "uq": "%(table_name)s_%(column_0_N_name)s_key",
            "ix": "%(table_name)s_%(column_0_N_name)s_idx",
            "ck": "%(table_name)s_%(constraint_name)s_check",
        }
    )
    type_annotation_map: ClassVar = {
        str: Text,
        datetime: DateTime(timezone=True),
        list[str]: ARRAY(Text),
        list[int]: ARRAY(BigInteger),
    }


class PublicationRevision(Base):
    """One content of a record. Never changed, so what a prediction saw stays readable."""

    __tablename__ = "publication_revisions"
    __table_args__ = (
        # A hash index takes a DOI of any length.
        Index("publication_revisions_doi_idx", text("lower(doi)"), postgresql_using="hash"),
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
        _one_of("state", "wanted", "present", "retracted", "deleted", "absent"),
        CheckConstraint(
            "state NOT IN ('present', 'retracted') OR revision_id IS NOT NULL", name="content"
        ),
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


class DoiLookup(Base):
    __tablename__ = "doi_lookups"
    doi: Mapped[str] = mapped_column(primary_key=True)
    pmid: Mapped[int | None]
    checked_at: Mapped[datetime | None]  # null until Entrez has answered


class EntrezTurn(Base):
    """One row: when any process last sent a request."""

    __tablename__ = "entrez_turns"
    id: Mapped[Key]
    taken_at: Mapped[Stamp]


class Analysis(Base):
    __tablename__ = "analyses"
    revision_id: Mapped[int] = _part_of("publication_revisions.id", primary_key=True)
    version: Mapped[str] = mapped_column(primary_key=True)
    sentences: Mapped[Document]
    appraisal: Mapped[Document]
    created_at: Mapped[Stamp]


class FeatureVector(Base):
    __tablename__ = "feature_vectors"
    revision_id: Mapped[int] = _part_of("publication_revisions.id", primary_key=True)
    feature_set: Mapped[str] = mapped_column(primary_key=True)
    keys: Mapped[bytes]  # little-endian uint32 term hashes
    counts: Mapped[bytes]  # little-endian uint16


class Collection(Base):
    __tablename__ = "collections"
    id: Mapped[Id]
    name: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[Stamp]


class Item(Base):
    __tablename__ = "items"
    __table_args__ = (
        # The name leads, so that a look-up without a collection can use the index too.
        UniqueConstraint("name", "collection_id"),
        _one_of("claimed_grade", "A", "B", "C"),
    )
    id: Mapped[Id]
    collection_id: Mapped[int] = _part_of("collections.id", index=True)
    name: Mapped[str]
    revision: Mapped[int]
    fingerprint: Mapped[bytes]  # of the current set of citations
    question: Mapped[str | None]
    recommendation: Mapped[str | None]
    claimed_grade: Mapped[str | None]
    extra: Mapped[Bulk | None] = mapped_column(nullable=True)


class ItemRevision(Base):
    __tablename__ = "item_revisions"
    item_id: Mapped[int] = _part_of("items.id", primary_key=True)
    revision: Mapped[Key]
    citations: Mapped[Bulk]
    created_at: Mapped[Stamp]


class Label(Base):
    """Append-only. An item's latest entry counts, and one without a grade withdraws."""

    __tablename__ = "labels"
    __table_args__ = (
        _of_item_revision(),
        Index(None, "item_id", "id"),
        _one_of("grade", "A", "B", "C"),
    )
    id: Mapped[Id]
    item_id: Mapped[Big]
    revision: Mapped[int]
    grade: Mapped[str | None]
    labelled_by: Mapped[str]
    why: Mapped[str | None]
    created_at: Mapped[Stamp]


class Model(Base):
    __tablename__ = "models"
    __table_args__ = (
        UniqueConstraint("name", "version"),
        _one_of("origin", "packaged", "trained", "retrained"),
    )
    id: Mapped[Id]
    name: Mapped[str]
    version: Mapped[int]
    origin: Mapped[str]
    recipe: Mapped[str]
    recipe_version: Mapped[int]
    base_id: Mapped[Big | None] = mapped_column(ForeignKey("models.id"))
    digest: Mapped[str]  # of its files
    members: Mapped[list[str]]
    feature_sets: Mapped[list[str]]
    needs_torch: Mapped[bool]
    trained_on: Mapped[int]
    label_ids: Mapped[list[int]] = mapped_column(deferred=True)
    evidence_keys: Mapped[list[str]] = mapped_column(deferred=True)  # PMIDs and questions seen
    fingerprint: Mapped[str | None]  # of recipe, labels and settings; ties it to an evaluation
    metrics: Mapped[Document | None] = mapped_column(nullable=True)
    created_at: Mapped[Stamp]

    @property
    def label(self) -> str:
        """Retraining makes many versions of one name, so even its first is numbered."""
        plain = self.version == 1 and self.origin != "retrained"
        return self.name if plain else f"{self.name}@{self.version}"


class ModelFile(Base):
    """Files are cut into parts, because one value holds at most 1 GB."""

    __tablename__ = "model_files"
    model_id: Mapped[int] = _part_of("models.id", primary_key=True)
    path: Mapped[str] = mapped_column(primary_key=True)
    part: Mapped[Key]
    data: Mapped[bytes]


class Activation(Base):
    """The latest names the active model. `previous_id` is where a rollback goes."""

    __tablename__ = "activations"
    id: Mapped[Id]
    model_id: Mapped[Big] = mapped_column(ForeignKey("models.id"))
    previous_id: Mapped[Big | None] = mapped_column(ForeignKey("activations.id"))
    reason: Mapped[str]
    created_at: Mapped[Stamp]


class Evaluation(Base):
    __tablename__ = "evaluations"
    id: Mapped[Id]
    fingerprints: Mapped[Document]  # by recipe, for results that describe a trainable model
    result: Mapped[Document]
    created_at: Mapped[Stamp]


class Decision(Base):
    """What a retraining decided. Models are named, not referenced: it outlives pruning."""

    __tablename__ = "decisions"
    id: Mapped[Id]
    labels_digest: Mapped[str]
    active: Mapped[str]
    candidate: Mapped[str | None]
    promoted: Mapped[bool]
    reason: Mapped[str]
    figures: Mapped[Document]
    created_at: Mapped[Stamp]


class Job(Base):
    __tablename__ = "jobs"
    __table_args__ = (CheckConstraint("graded + ungradable + failed <= total", name="counts"),)
    id: Mapped[Id]
    collection_id: Mapped[int] = _part_of("collections.id")
    model_id: Mapped[Big] = mapped_column(ForeignKey("models.id"))
    trial: Mapped[bool]  # its model was not the active one
    offline: Mapped[bool]
    foreground: Mapped[bool]
    total: Mapped[Count]
    graded: Mapped[Count]
    ungradable: Mapped[Count]
    failed: Mapped[Count]
    fetch_failures: Mapped[Count]  # in a row
    fetch_error: Mapped[str | None]
    fetch_after: Mapped[datetime | None]
    created_at: Mapped[Stamp]
    finished_at: Mapped[datetime | None]
    cancelled_at: Mapped[datetime | None]


class JobItem(Base):
    """An item as this job was given it."""

    __tablename__ = "job_items"
    job_id: Mapped[int] = _part_of("jobs.id", primary_key=True)
    position: Mapped[Key]
    item_id: Mapped[Big]
    revision: Mapped[int]
    citations: Mapped[Bulk]
    question: Mapped[str | None]
    recommendation: Mapped[str | None]
    claimed_grade: Mapped[str | None]
    extra: Mapped[Bulk | None] = mapped_column(nullable=True)


class Chunk(Base):
    """Open work on a range of a job's positions. It is deleted as its results are written."""

    __tablename__ = "chunks"
    __table_args__ = (
        _one_of("queue", "fetch", "features", "grade", "torch"),
        CheckConstraint("first <= last", name="range"),
        CheckConstraint("num_nulls(lease, leased_until, worker) IN (0, 3)", name="lease"),
    )
    job_id: Mapped[int] = _part_of("jobs.id", primary_key=True)
    first: Mapped[Key]
    last: Mapped[int]
    queue: Mapped[str]
    attempts: Mapped[Count]
    error: Mapped[str | None]
    lease: Mapped[str | None]
    leased_until: Mapped[datetime | None]
    worker: Mapped[str | None]


class Prediction(Base):
    """Append-only. The job names the model."""

    __tablename__ = "predictions"
    __table_args__ = (
        _of_job_item(),
        _of_item_revision(),
        Index(None, "item_id"),
        _one_of("grade", "A", "B", "C"),
        CheckConstraint("num_nulls(grade, p_a, p_b, p_c) IN (0, 4)", name="probabilities"),
    )
    job_id: Mapped[Big] = mapped_column(primary_key=True)
    position: Mapped[Key]
    item_id: Mapped[Big]
    revision: Mapped[int]
    grade: Mapped[str | None]  # null: ungradable
    p_a: Mapped[float | None]
    p_b: Mapped[float | None]
    p_c: Mapped[float | None]
    votes: Mapped[str]  # a letter for each of the model's members
    reason: Mapped[str]
    review_causes: Mapped[list[str]]
    publications: Mapped[Bulk]  # each citation, its status, and the revision that was read
    withdrawn_at: Mapped[datetime | None]  # the latest retraction or deletion among them
    created_at: Mapped[Stamp]


class Failure(Base):
    """An item that was set aside. A retry deletes the row."""

    __tablename__ = "failures"
    __table_args__ = (_of_job_item(),)
    job_id: Mapped[Big] = mapped_column(primary_key=True)
    position: Mapped[Key]
    item_id: Mapped[Big] = mapped_column(index=True)
    revision: Mapped[int]
    error: Mapped[str]
    publications: Mapped[Bulk]
    created_at: Mapped[Stamp]


class Worker(Base):
    __tablename__ = "workers"
    name: Mapped[str] = mapped_column(primary_key=True)
    queues: Mapped[list[str]]
    seen_at: Mapped[Stamp]


class NightlyRun(Base):
    __tablename__ = "nightly_runs"
    __table_args__ = (_one_of("status", "running", "done", "failed"),)
    night: Mapped[date] = mapped_column(primary_key=True)
    status: Mapped[str]
    attempts: Mapped[int]
    summary: Mapped[str | None]
    started_at: Mapped[Stamp]
    finished_at: Mapped[datetime | None]
