"""A stored model, and what a retraining decided."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto

from evgrade.domain.evaluation import Metrics
from evgrade.domain.findings.appraisal import DEFAULT_READER
from evgrade.domain.jobs import Queue


class Origin(StrEnum):
    PACKAGED = auto()
    TRAINED = auto()
    RETRAINED = auto()


@dataclass(frozen=True, slots=True)
class Provenance:
    """How a model was made, and how well it did."""

    origin: Origin
    recipe: str
    recipe_version: int
    appraiser: str  # the version of `reader`
    trained_on: int
    metrics: Metrics | None = None
    base_id: int | None = None
    reader: str = DEFAULT_READER  # whose findings it was trained and measured with


@dataclass(frozen=True, slots=True)
class Model:
    id: int
    name: str  # with its version, as in retrained@2
    digest: str  # of its files
    members: Sequence[str]
    feature_sets: Sequence[str]
    needs_torch: bool
    created_at: datetime
    made: Provenance

    @property
    def queue(self) -> Queue:
        return Queue.TORCH if self.needs_torch else Queue.GRADE


@dataclass(frozen=True, slots=True)
class ModelCard:
    """A model as it stands today."""

    model: Model
    active: bool
    built_on: str | None
    gate_reason: str | None  # why retraining promoted or refused it
    current_appraiser: str

    @property
    def dated_figures(self) -> str | None:
        """A caution, if another appraiser runs than the one that it was made with."""
        if self.model.made.appraiser == self.current_appraiser:
            return None
        return (
            f"This model was made with an earlier appraiser ({self.model.made.appraiser}; now "
            f"{self.current_appraiser}). It keeps working, but its figures date from then."
        )


@dataclass(frozen=True, slots=True)
class Retraining:
    active: str
    candidate: str | None
    promoted: bool
    reason: str

    def __str__(self) -> str:
        if self.promoted:
            return f"Promoted {self.candidate} in place of {self.active}. {self.reason}"
        refused = f", and refused {self.candidate}" if self.candidate else ""
        return f"Kept {self.active}{refused}. {self.reason}"
