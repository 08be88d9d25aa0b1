"""Stored models, their measured accuracy, and retrainings. The JSON forms are stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from enum import StrEnum, auto
from typing import Any, NamedTuple, Self

from evgrade.domain.findings.appraisal import DEFAULT_READER
from evgrade.domain.jobs import Queue

BASELINE = "always-b"


class GradeScores(NamedTuple):
    precision: float
    recall: float


class CalibrationBin(NamedTuple):
    """The items whose grade was given with about this probability."""

    confidence: float
    accuracy: float
    items: int


class Difference(NamedTuple):
    """The accuracy of recipe `a` less that of `b`, on the same items, with its 95% interval."""

    a: str
    b: str
    accuracy: float
    low: float
    high: float


@dataclass(frozen=True)
class Metrics:
    """One recipe's figures. Scalars are means over the repeats, and tables count all of them."""

    accuracy: float
    macro_f1: float
    kappa: float
    ece: float
    confident_third_accuracy: float
    a_c_confusion: float
    always_b: float
    accuracy_low: float
    accuracy_high: float
    items: int
    protocol: str
    per_grade: Mapping[str, GradeScores]
    confusion: tuple[tuple[int, ...], ...]  # rows are the labels, columns the grades given
    calibration: tuple[CalibrationBin, ...]

    def to_json(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)} | {
            "per_grade": {grade: scores._asdict() for grade, scores in self.per_grade.items()},
            "confusion": [list(row) for row in self.confusion],
            "calibration": [each._asdict() for each in self.calibration],
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        values: dict[str, Any] = {field.name: stored[field.name] for field in fields(cls)}
        values |= {
            "per_grade": {grade: GradeScores(**of) for grade, of in stored["per_grade"].items()},
            "confusion": tuple(map(tuple, stored["confusion"])),
            "calibration": tuple(CalibrationBin(**each) for each in stored["calibration"]),
        }
        return cls(**values)


@dataclass(frozen=True)
class Evaluation:
    """The figures of several recipes on the same items."""

    protocol: str
    items: int
    recipes: Mapping[str, Metrics]  # with BASELINE among them
    differences: tuple[Difference, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "protocol": self.protocol,
            "items": self.items,
            "recipes": {name: metrics.to_json() for name, metrics in self.recipes.items()},
            "differences": [each._asdict() for each in self.differences],
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(
            stored["protocol"],
            stored["items"],
            {name: Metrics.from_json(each) for name, each in stored["recipes"].items()},
            tuple(Difference(**each) for each in stored["differences"]),
        )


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
    provenance: Provenance

    @property
    def queue(self) -> Queue:
        """The queue whose workers can grade with it."""
        return Queue.TORCH if self.needs_torch else Queue.GRADE


@dataclass(frozen=True, slots=True)
class ModelCard:
    """A model with all that is shown about it."""

    model: Model
    active: bool
    built_on: str | None
    promotion_reason: str | None  # why retraining promoted or refused it
    current_appraiser: str

    @property
    def outdated_caution(self) -> str | None:
        """A caution, if it was measured with an earlier version of the reader."""
        if self.model.provenance.appraiser == self.current_appraiser:
            return None
        return (
            f"This model was made with an earlier appraiser ({self.model.provenance.appraiser}; "
            f"now {self.current_appraiser}). It keeps working, but its figures date from then."
        )


@dataclass(frozen=True, slots=True)
class Retraining:
    """The outcome of one retraining."""

    active: str
    candidate: str | None
    promoted: bool
    reason: str

    def __str__(self) -> str:
        if self.promoted:
            return f"Promoted {self.candidate} in place of {self.active}. {self.reason}"
        refused = f", and refused {self.candidate}" if self.candidate else ""
        return f"Kept {self.active}{refused}. {self.reason}"
