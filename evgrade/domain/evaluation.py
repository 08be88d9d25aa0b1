"""How well recipes graded items that they were not trained on. The JSON forms are stored."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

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
