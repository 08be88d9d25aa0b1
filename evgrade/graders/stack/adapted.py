"""A frozen base grader, corrected by a stack that was trained on a user's own labels."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from evgrade.graders.base import Case, Grader, Grading, Study
from evgrade.graders.registry import load_grader
from evgrade.graders.stack.grader import StackGrader
from evgrade.learning.calibration import Array, Calibration
from evgrade.learning.model_files import read_model, write_model

KIND = "adapted"


def base_scores(probabilities: Array) -> Array:
    """The base's answer as a strength and a middle score, from which it can be rebuilt exactly."""
    a, b, c = np.log(probabilities.clip(1e-6)).T
    return np.column_stack([(a - c) / 2, b - (a + c) / 2])


class AdaptedGrader(Grader):
    members = ("base", "own labels")

    def __init__(self, base: Grader, own: StackGrader, second_level: Calibration) -> None:
        self.base, self.own, self.second_level = base, own, second_level
        self.feature_sets = tuple(dict.fromkeys(base.feature_sets + own.feature_sets))
        self.needs_text, self.needs_torch = base.needs_text, base.needs_torch

    def encode(self, studies: Sequence[Study]) -> list[Any]:
        return list(zip(self.base.encode(studies), self.own.encode(studies), strict=True))

    def predict(self, cases: Sequence[Case]) -> Grading:
        for_base, for_own = (
            [Case([pair[part] for pair in case.encoded], *case[1:]) for case in cases]
            for part in (0, 1)
        )
        base, own = self.base.predict(for_base), self.own.scores(for_own)
        scores = np.hstack([base_scores(base.probabilities), own])
        probabilities = self.second_level.probabilities(scores)
        votes = base.grades, self.own.second_level.probabilities(own).argmax(axis=1)
        return Grading(probabilities.argmax(axis=1), probabilities, np.column_stack(votes))

    def save(self, folder: Path) -> None:
        write_model(folder, KIND, {}, self.second_level._asdict())
        self.base.save(folder / "base")
        self.own.save(folder / "own")

    @classmethod
    def load(cls, folder: Path) -> "AdaptedGrader":
        second_level = Calibration(**read_model(folder)[1])
        return cls(load_grader(folder / "base"), StackGrader.load(folder / "own"), second_level)


LOADERS = {KIND: AdaptedGrader.load}
