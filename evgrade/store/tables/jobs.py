"""Jobs, their open work and their results.

Job items and predictions have no foreign keys, whose checks took most of the time of writing them.
Only deleting a collection removes what they refer to, and it removes them too.
"""

from datetime import date, datetime
from uuid import UUID

from sqlalchemy import (
    REAL,
    CheckConstraint,
    ForeignKey,
    Identity,
    Index,
    Integer,
    SmallInteger,
)
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Mapped, mapped_column

from evgrade.store.tables.base import (
    Base,
    Big,
    Bulk,
    Count,
    Id,
    Key,
    Stamp,
    of_job_item,
    one_of,
    part_of,
)


class Job(Base):
    __tablename__ = "jobs"
    __table_args__ = (CheckConstraint("graded + ungradable + failed <= total", name="counts"),)
    id: Mapped[Id]
    collection_id: Mapped[int] = part_of("collections.id")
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
    input_version: Mapped[Count]  # when it was created
    reader: Mapped[str] = mapped_column(server_default="builtin")
    scale: Mapped[str] = mapped_column(server_default="sort")
    check_claims: Mapped[bool | None]  # null: of those items whose last job did
    claims: Mapped[Count]  # its predictions that have a claim to check
    claims_checked: Mapped[Count]
    claims_failed: Mapped[Count]
    reader_model: Mapped[str | None]
    reader_chosen: Mapped[bool] = mapped_column(server_default="false")  # it is no regrade
    reader_error: Mapped[str | None]
    reader_after: Mapped[datetime | None]
    requests_needed: Mapped[int | None]


class JobItem(Base):
    """An item as this job was given it. A dry run of other citations is of no revision."""

    __tablename__ = "job_items"
    job_id: Mapped[Big] = mapped_column(primary_key=True)
    position: Mapped[Key]
    item_id: Mapped[Big]
    revision: Mapped[int | None]
    citations: Mapped[Bulk]
    question: Mapped[str | None]
    recommendation: Mapped[str | None]
    claimed_grade: Mapped[str | None]
    claimed_rating: Mapped[str | None]
    extra: Mapped[Bulk | None] = mapped_column(nullable=True)
    claim: Mapped[str | None]  # the wording to check, which may be the stored item's


class Chunk(Base):
    """Open work on a range of a job's positions. It is deleted as its results are written."""

    __tablename__ = "chunks"
    __table_args__ = (
        one_of("queue", "fetch", "features", "grade", "torch", "claims"),
        CheckConstraint("first <= last", name="range"),
        CheckConstraint("num_nulls(lease, leased_until, worker) IN (0, 3)", name="lease"),
    )
    job_id: Mapped[int] = part_of("jobs.id", primary_key=True)
    first: Mapped[Key]
    last: Mapped[int]
    queue: Mapped[str]
    attempts: Mapped[Count]
    error: Mapped[str | None]
    lease: Mapped[str | None]
    leased_until: Mapped[datetime | None]
    worker: Mapped[str | None]


class Prediction(Base):
    """Append-only. The job names the model and the reader. Read it through the views."""

    __tablename__ = "predictions"
    __table_args__ = (
        Index(None, "item_id"),
        one_of("grade", "A", "B", "C"),
        CheckConstraint("num_nulls(grade, p_a, p_b, p_c) IN (0, 4)", name="probabilities"),
    )
    job_id: Mapped[Big] = mapped_column(primary_key=True)
    position: Mapped[Key]
    item_id: Mapped[Big]
    revision: Mapped[int | None]
    grade: Mapped[str | None]  # null: ungradable
    p_a: Mapped[float | None]
    p_b: Mapped[float | None]
    p_c: Mapped[float | None]
    votes: Mapped[str]  # a letter for each of the model's members
    review_causes: Mapped[list[str]]
    withdrawn_at: Mapped[datetime | None]  # the latest retraction or deletion among them
    created_at: Mapped[Stamp]
    appraiser: Mapped[str]  # the version of its job's reader
    rules_grade: Mapped[str | None]
    doubt: Mapped[float | None] = mapped_column(REAL)
    grade_range: Mapped[str | None]  # its letters, best first

    reason_phrases: Mapped[list[int] | None] = mapped_column(ARRAY(Integer))
    driver_phrases: Mapped[list[int] | None] = mapped_column(ARRAY(Integer))
    driver_effects: Mapped[list[int] | None] = mapped_column(ARRAY(SmallInteger))  # in hundredths
    # What became of each citation, as store/grading/outcomes.py describes.
    cited_pmids: Mapped[list[int] | None] = mapped_column(ARRAY(Integer))
    cited_contents: Mapped[list[int] | None]
    cited_marks: Mapped[str | None]
    cited_details: Mapped[Bulk | None] = mapped_column(nullable=True)
    # Earlier releases stored these in place of phrases.
    whole_reason: Mapped[str | None]
    whole_drivers: Mapped[Bulk | None] = mapped_column(nullable=True)


class Phrase(Base):
    """A part of a reason, or a driver's text. It is of studies, never of an item's wording."""

    __tablename__ = "phrases"
    id: Mapped[int] = mapped_column(Identity(), primary_key=True)
    digest: Mapped[UUID] = mapped_column(unique=True)
    text: Mapped[str]


class Failure(Base):
    """An item that was set aside. A retry deletes the row."""

    __tablename__ = "failures"
    __table_args__ = (of_job_item(),)
    job_id: Mapped[Big] = mapped_column(primary_key=True)
    position: Mapped[Key]
    item_id: Mapped[Big] = mapped_column(index=True)
    revision: Mapped[int | None]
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
    __table_args__ = (one_of("status", "running", "done", "failed"),)
    night: Mapped[date] = mapped_column(primary_key=True)
    status: Mapped[str]
    attempts: Mapped[int]
    summary: Mapped[str | None]
    started_at: Mapped[Stamp]
    finished_at: Mapped[datetime | None]
