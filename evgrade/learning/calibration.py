"""From a model's scores to probabilities of the grades: a small multinomial regression."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_LEAD = 0.001  # keeps the grade on top when probabilities are rounded for display


class Calibration(NamedTuple):
    """A linear map from scores to the logits of the grades."""

    weights: Array  # (scores, grades)
    intercepts: Array  # (grades,)

    def probabilities(self, scores: Array) -> Array:
        """Turn scores, as (items, scores), into probabilities of the grades."""
        # Unlike a matrix product, this rounds alike whatever else is in the batch.
        return softmax((scores[:, :, None] * self.weights).sum(axis=1) + self.intercepts)


def softmax(logits: Array) -> Array:
    """Turn logits into probabilities along the last axis."""
    exponentials = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return exponentials / exponentials.sum(axis=-1, keepdims=True)


def with_grade_on_top(grades: Array, probabilities: Array) -> Array:
    """Adjust probabilities so that each item's given grade is the most probable.

    That grade and those above it share their probability, the given one just ahead.
    """
    result = probabilities.copy()
    for index in np.flatnonzero(probabilities.argmax(axis=1) != grades):
        row, grade = result[index], grades[index]
        level = [grade]
        for rival in np.argsort(-row):
            if rival != grade and row[rival] >= row[level].mean():
                level.append(rival)
        row[level] = row[level].mean() - _LEAD
        row[grade] += _LEAD * len(level)
    return result
