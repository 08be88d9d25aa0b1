"""A grader for experiments: it is scored, and never stored."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from evgrade.graders.base import EncodedItems, Example, Grader, Grading, Study, TrainingOptions
from evgrade.learning.calibration import Array

Fit = Callable[[Sequence[Example], TrainingOptions], Grader]


class TrialGrader(Grader):
    """`probabilities` gets items whose `encoded` are the studies themselves."""

    def __init__(self, probabilities: Callable[[EncodedItems], Array]) -> None:
        self.probabilities = probabilities

    def encode(self, studies: Sequence[Study]) -> list[Any]:
        return list(studies)

    def predict(self, items: EncodedItems) -> Grading:
        probabilities = self.probabilities(items)
        grades = probabilities.argmax(axis=1)
        return Grading(grades, probabilities, grades[:, None])

    def save(self, folder: Path) -> None:
        raise TypeError("An experiment cannot be stored.")
