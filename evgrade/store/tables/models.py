"""Models, and what was measured and decided about them."""

from sqlalchemy import (
    ForeignKey,
    UniqueConstraint,
)
from sqlalchemy.orm import Mapped, mapped_column

from evgrade.store.tables.base import Base, Big, Document, Id, Key, Stamp, one_of, part_of


class Model(Base):
    __tablename__ = "models"
    __table_args__ = (
        UniqueConstraint("name", "version"),
        one_of("origin", "packaged", "trained", "retrained"),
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
    label_ids: Mapped[list[int]]
    evidence_keys: Mapped[list[str]]  # PMIDs and questions seen
    fingerprint: Mapped[str | None]  # of recipe, labels and settings; ties it to an evaluation
    metrics: Mapped[Document | None] = mapped_column(nullable=True)
    created_at: Mapped[Stamp]
    appraiser: Mapped[str]
    reader: Mapped[str] = mapped_column(server_default="builtin")


class ModelFile(Base):
    """One part of a model's file, since a value holds at most 1 GB."""

    __tablename__ = "model_files"
    model_id: Mapped[int] = part_of("models.id", primary_key=True)
    path: Mapped[str] = mapped_column(primary_key=True)
    part: Mapped[Key]
    data: Mapped[bytes]


class Activation(Base):
    """A promotion or rollback. The latest names the active model."""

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
    appraiser: Mapped[str]
    created_at: Mapped[Stamp]


class Retraining(Base):
    """What a retraining decided. Models are named, not referenced: it outlives pruning."""

    __tablename__ = "decisions"
    id: Mapped[Id]
    labels_digest: Mapped[str]
    base: Mapped[str]
    appraiser: Mapped[str]
    active: Mapped[str]
    candidate: Mapped[str | None]
    promoted: Mapped[bool]
    reason: Mapped[str]
    figures: Mapped[Document]
    created_at: Mapped[Stamp]


class Reservation(Base):
    """Whether retraining holds an item out. Once set, it never changes."""

    __tablename__ = "reservations"
    item_id: Mapped[int] = part_of("items.id", primary_key=True)
    reserved: Mapped[bool]
