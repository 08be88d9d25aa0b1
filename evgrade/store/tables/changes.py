"""What jobs changed. store/views/2_changed_grades.sql derives it from the predictions.

`before` and `after` are on the job's scale, and empty where there is no value.
"""

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from evgrade.store.tables.base import Base, Big, Id, Key, part_of


class ChangedGrade(Base):
    """A prediction that differs from its item's previous one. Like it, it has no foreign key."""

    __tablename__ = "changed_grades"
    __table_args__ = (Index(None, "job_id", "before", "after", "position"),)
    job_id: Mapped[Big] = mapped_column(primary_key=True)
    position: Mapped[Key]
    earlier_job_id: Mapped[Big]
    earlier_position: Mapped[int]
    before: Mapped[str]
    after: Mapped[str]
    cause: Mapped[str]


class ChangeCount(Base):
    """Counts of a job's items that had a result before, to be summed. Each chunk adds its own."""

    __tablename__ = "change_counts"
    id: Mapped[Id]
    job_id: Mapped[int] = part_of("jobs.id", index=True)
    before: Mapped[str]
    after: Mapped[str]
    cause: Mapped[str | None]  # null: unchanged
    items: Mapped[int]
