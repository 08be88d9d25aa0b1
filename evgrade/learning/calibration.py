"""From a model's scores to probabilities of the grades: a small multinomial regression."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Calibration(NamedTuple):
    weights: Array  # (scores, grades)
    intercepts: Array  # (grades,)

    def probabilities(self, scores: Array) -> Array:
        """`scores` is (items, scores)."""
        # Unlike a matrix product, this rounds alike whatever else is in the batch.
        return softmax((scores[:, :, None] * self.weights).sum(axis=1) + self.intercepts)


def softmax(logits: Array) -> Array:
    exponentials = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return exponentials / exponentials.sum(axis=-1, keepdims=True)
