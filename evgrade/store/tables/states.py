"""What is current, derived from the history and kept for quick reading."""

from datetime import date, datetime

from sqlalchemy import Computed, Index
from sqlalchemy.orm import Mapped, mapped_column

from evgrade.store.grading.states import REVIEW_CAUSES
from evgrade.store.tables.base import Base, Big, Id, Key, Stamp

_NEEDS_REVIEW = f"({REVIEW_CAUSES}) <> '{{}}'"
_URGENCY = "coalesce(doubt, 1.5) + CASE WHEN label_causes || alerts <> '{}' THEN 2 ELSE 0 END"


class ItemState(Base):
    """An item that was never graded, labelled or changed has no row."""

    __tablename__ = "item_states"
    __table_args__ = (
        Index(
            "item_states_support_idx",
            "support",
            "collection_id",
            postgresql_where="support IS NOT NULL",
        ),
        Index(
            "item_states_changed_inputs_idx",
            "collection_id",
            "input_version",
            postgresql_where="input_version IS NOT NULL",
        ),
        Index("item_states_labelled_idx", "item_id", postgresql_where="label_id IS NOT NULL"),
        Index(
            "item_states_out_of_date_idx",
            "collection_id",
            postgresql_where="'grade out of date' = ANY(alerts)",
        ),
    )
    # No foreign key, for speed.
    item_id: Mapped[Big] = mapped_column(primary_key=True, autoincrement=False)
    collection_id: Mapped[Big]
    revision: Mapped[int]
    claimed_grade: Mapped[str | None]

    job_id: Mapped[Big | None]
    position: Mapped[int | None]
    model_grade: Mapped[str | None]
    grade_range: Mapped[str | None]
    model_causes: Mapped[list[str] | None]
    doubt: Mapped[float | None]
    graded_at: Mapped[datetime | None]
    support: Mapped[str | None]  # it also adds to model_causes and doubt
    input_version: Mapped[int | None]  # of the last change to a study that it has ever cited
    regrade_job_id: Mapped[Big | None]  # the job that took it up since

    label_id: Mapped[Big | None]  # the one that is shown, which may be stale or a withdrawal
    human_grade: Mapped[str | None]
    label_causes: Mapped[list[str]] = mapped_column(server_default="{}")
    alerts: Mapped[list[str]] = mapped_column(server_default="{}")  # causes that no label settles

    review_causes: Mapped[list[str]] = mapped_column(Computed(REVIEW_CAUSES, persisted=True))
    needs_review: Mapped[bool] = mapped_column(Computed(_NEEDS_REVIEW, persisted=True))
    urgency: Mapped[float] = mapped_column(Computed(_URGENCY, persisted=True))


class InputVersion(Base):
    """One row, which counts the changes that can put a result out of date."""

    __tablename__ = "input_version"
    version: Mapped[Key]
    changed_at: Mapped[Stamp]
    changed_by: Mapped[str | None]  # the name of that process's sessions


class Tally(Base):
    """Counts of item_states, to be summed. Writers add rows, so none waits for another."""

    __tablename__ = "tallies"
    id: Mapped[Id]
    collection_id: Mapped[Big] = mapped_column(index=True)
    month: Mapped[date | None]  # of grading; null until then
    grade: Mapped[str | None]
    needs_review: Mapped[bool]
    items: Mapped[Big]
    model_id: Mapped[Big | None]  # that graded them
