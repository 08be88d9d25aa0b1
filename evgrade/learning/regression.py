"""Fitting the multinomial regressions that turn scores into probabilities."""

import numpy as np
from scipy.optimize import minimize

from evgrade.domain.grades import GRADES
from evgrade.learning.calibration import Array, Calibration, softmax

_INTERCEPT_PENALTY = 0.01  # keeps a grade that the examples lack at a finite logit


def fit_calibration(scores: Array, grades: Array, penalty: float = 1.0) -> Calibration:
    """Fit probabilities to scores, which must be for items that the model was not trained on."""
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
    """Find the w that best explains the grades by softmax(offset + design @ w).

    `design` is (items, grades, parameters), so grades can share a parameter, as ordered ones do;
    scikit-learn's regressions cannot. `penalties` has each parameter's L2 penalty.
    """
    chosen = np.eye(design.shape[1])[grades]

    def loss_and_gradient(weights: Array) -> tuple[float, Array]:
        logits = offset + design @ weights
        surprise = np.logaddexp.reduce(logits, axis=1).sum() - np.sum(logits * chosen)
        gradient = np.tensordot(softmax(logits) - chosen, design) + penalties * weights
        return surprise + penalties @ weights**2 / 2, gradient

    start = np.zeros(design.shape[2])
    return minimize(loss_and_gradient, start, jac=True, method="BFGS").x
