"""What the tables share."""

from datetime import datetime
from typing import Annotated, Any, ClassVar

from sqlalchemy import (
    JSON,
    BigInteger,
    CheckConstraint,
    DateTime,
    ForeignKey,
    ForeignKeyConstraint,
    Identity,
    MetaData,
    Text,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB
from sqlalchemy.orm import DeclarativeBase, mapped_column

Id = Annotated[int, mapped_column(BigInteger, Identity(), primary_key=True)]
Big = Annotated[int, mapped_column(BigInteger)]
Key = Annotated[int, mapped_column(primary_key=True, autoincrement=False)]
Count = Annotated[int, mapped_column(server_default="0")]
Stamp = Annotated[datetime, mapped_column(server_default=text("clock_timestamp()"))]
Document = Annotated[Any, mapped_column(JSONB(none_as_null=True))]
# json is smaller and quicker to write than jsonb, which tells in tables with a row per item.
Bulk = Annotated[Any, mapped_column(JSON)]


def part_of(column: str, **options: Any) -> Any:
    """Declare a foreign key whose row is deleted with its parent."""
    return mapped_column(BigInteger, ForeignKey(column, ondelete="CASCADE"), **options)


def one_of(column: str, *values: str) -> CheckConstraint:
    """Constrain a column to these values."""
    return CheckConstraint(f"{column} IN {values}", name=column)


def of_item_revision() -> ForeignKeyConstraint:
    """Declare a cascading foreign key to one revision of an item."""
    return ForeignKeyConstraint(
        ["item_id", "revision"],
        ["item_revisions.item_id", "item_revisions.revision"],
        ondelete="CASCADE",
    )


def of_job_item() -> ForeignKeyConstraint:
    """Declare a cascading foreign key to one item of a job."""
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
