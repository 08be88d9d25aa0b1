"""A frozen base grader, corrected by a stack that was trained on a user's own labels."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from evgrade.graders.base import EncodedItems, Grader, Grading, Study
from evgrade.graders.registry import load_grader
from evgrade.graders.stack.constraints import BOUNDS, apply_constraints
from evgrade.graders.stack.factors import BASE_MODEL, FACTORS, TEXTS
from evgrade.graders.stack.grader import SCORES, StackGrader
from evgrade.learning.calibration import Array, Calibration
from evgrade.learning.model_files import read_model, write_model

KIND = "adapted"


# From the logits of A, B and C to a strength and a middle score.
_TO_SCORES = np.array([[0.5, -0.5], [0, 1], [-0.5, -0.5]])


def base_scores(base: Grading) -> Array:
    """Convert the base grader's probabilities to a strength and a middle score, losslessly.

    Its bounds are taken back, since the adapted grader applies its own.
    """
    logits = np.log(base.probabilities.clip(1e-6))
    if base.effects and base.effects.texts == TEXTS:
        logits -= base.effects.logits[:, BOUNDS].sum(axis=1)
    a, b, c = logits.T
    return np.column_stack([(a - c) / 2, b - (a + c) / 2])


def _base_effects(base: Grading) -> Array:
    """Share the base grader's scores out among FACTORS."""
    shares = np.zeros((len(base.grades), len(FACTORS), SCORES))
    if base.effects and base.effects.texts == TEXTS:
        shares[:] = base.effects.logits @ _TO_SCORES
        shares[:, BOUNDS] = 0
    else:
        shares[:, FACTORS.index(BASE_MODEL)] = base_scores(base)
    return shares


class AdaptedGrader(Grader):
    """Grades by a second level over a base grader and a stack of the user's own labels."""

    members = ("base", "own labels")
    reads_findings = True

    def __init__(self, base: Grader, own: StackGrader, second_level: Calibration) -> None:
        self.base, self.own, self.second_level = base, own, second_level
        self.feature_sets = tuple(dict.fromkeys(base.feature_sets + own.feature_sets))
        self.needs_text, self.needs_torch = base.needs_text, base.needs_torch
        self.range_cutoff = base.range_cutoff

    def encode(self, studies: Sequence[Study]) -> list[Any]:
        return list(zip(self.base.encode(studies), self.own.encode(studies), strict=True))

    def predict(self, items: EncodedItems) -> Grading:
        base_slopes, own_slopes = np.split(self.second_level.weights, [SCORES])
        base = self.base.predict(items.part(0))
        own, logits = self.own.scores_and_logits(items.part(1), own_slopes)
        logits += _base_effects(base) @ base_slopes
        probabilities = self.second_level.probabilities(np.hstack([base_scores(base), own]))
        votes = base.grades, self.own.second_level.probabilities(own).argmax(axis=1)
        return apply_constraints(
            items.verdicts, probabilities, np.column_stack(votes), logits, self.own.wording_margin
        )

    def save(self, folder: Path) -> None:
        write_model(folder, KIND, {}, self.second_level._asdict())
        self.base.save(folder / "base")
        self.own.save(folder / "own")

    @classmethod
    def load(cls, folder: Path) -> "AdaptedGrader":
        second_level = Calibration(**read_model(folder)[1])
        return cls(load_grader(folder / "base"), StackGrader.load(folder / "own"), second_level)


LOADERS = {KIND: AdaptedGrader.load}
