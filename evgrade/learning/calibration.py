"""From a model's scores to probabilities of the grades: a small multinomial regression."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evgrade.domain.grades import GRADES

Array = NDArray[Any]
_INTERCEPT_PENALTY = 0.01  # keeps a grade that the examples lack at a finite logit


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


def fit_calibration(scores: Array, grades: Array, penalty: float = 1.0) -> Calibration:
    """Fit to (items, scores) for items that the scoring model was NOT trained on."""
    centre, spread = scores.mean(axis=0), scores.std(axis=0)
    spread = np.where(spread > 1e-9, spread, 1)
    inputs = np.column_stack([(scores - centre) / spread, np.ones(len(scores))])
    size = len(GRADES)
    design = np.einsum("ni,gh->ngih", inputs, np.eye(size)).reshape(len(scores), size, -1)
    penalties = np.repeat([penalty] * scores.shape[1] + [_INTERCEPT_PENALTY], size)
    fitted = fit_logits(design, grades, penalties).reshape(-1, size)
    weights = fitted[:-1] / spread[:, None]
    return Calibration(weights, fitted[-1] - centre @ weights)


def fit_logits(
    design: Array, grades: Array, penalties: Array, offset: Array | float = 0.0
) -> Array:
    """The w that best explains the grades by softmax(offset + design @ w), by Newton's method.

    `design` is (items, grades, parameters), so grades can share a parameter, as ordered ones do.
    `penalties` has each parameter's L2 penalty.
    """
    rows = np.arange(len(grades))

    def loss(weights: Array) -> float:
        logits = offset + design @ weights
        surprise = np.logaddexp.reduce(logits, axis=1) - logits[rows, grades]
        return surprise.sum() + penalties @ weights**2 / 2

    weights = np.zeros(design.shape[2])
    flat = design.reshape(-1, len(weights))
    for _ in range(50):
        probabilities = softmax(offset + design @ weights)
        expected = np.einsum("ng,ngp->np", probabilities, design)
        gradient = (expected - design[rows, grades]).sum(axis=0) + penalties * weights
        curvature = flat.T @ (flat * probabilities.reshape(-1, 1)) - expected.T @ expected
        step = np.linalg.solve(curvature + np.diag(penalties), gradient)
        if gradient @ step < 1e-9:
            break
        before = loss(weights)
        while loss(weights - step) > before:
            step /= 2
        weights = weights - step
    return weights
