"""The stack's two levels: linear SVMs, and an ordinal regression over their scores."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.svm import LinearSVC

from evgrade.graders.stack import SCORES
from evgrade.grades import GRADES
from evgrade.learning.calibration import Array, Calibration, fit_logits

# What each score adds to the logits of A, B and C.
EFFECTS = np.array([[1.0, 0.0, -1.0], [0.0, 1.0, 0.0]])
# The slopes that a member's strength and middle deserve if they are neither too bold nor too shy.
_FAIR_SLOPES = np.array([2.5, 2.0])
_SLOPE_PENALTIES = np.array([3.0, 1.0])
_INTERCEPTS = np.eye(len(GRADES))[[0, -1]]


def fit_svms(inputs: Any, grades: Array, shrinkage: float) -> Array:
    """Weights (inputs, SCORES) from two SVMs, one for A and one for C against the rest.

    `shrinkage` is relative to the inputs' total variance, so it means the same for any inputs.
    The intercepts are dropped, since scores are centred afterwards.
    """
    centre = np.asarray(inputs.mean(axis=0)).ravel()
    if sparse.issparse(inputs):
        variance = inputs.power(2).sum() / len(grades) - centre @ centre
    else:
        inputs = inputs - centre  # embeddings share a large part, which slows the solver
        variance = inputs.var(axis=0).sum()
    ends = np.zeros((2, inputs.shape[1]))
    for end, is_end in enumerate((grades == 0, grades == len(GRADES) - 1)):
        if variance > 1e-9 and 0 < is_end.sum() < len(grades):
            svm = LinearSVC(C=0.5 / (shrinkage * variance), dual=False, intercept_scaling=10)
            ends[end] = svm.fit(inputs, is_end).coef_[0] / 2  # from -1..1 to 0..1
    return np.column_stack([ends[0] - ends[1], -ends[0] - ends[1]])


def fit_second_level(scores: Array, grades: Array) -> Calibration:
    """Two slopes for each member, drawn towards a plain average of the members."""
    members = scores.shape[1] // SCORES
    prior = np.tile(_FAIR_SLOPES[:, None] * EFFECTS, (members, 1)) / members
    return fit_from_prior(scores, grades, prior, np.tile(_SLOPE_PENALTIES, members), 0.1)


def fit_from_prior(
    scores: Array,
    grades: Array,
    prior: Array,
    penalties: Array,
    intercept_penalty: float,
) -> Calibration:
    """Weights (scores, grades) that leave `prior` only along EFFECTS, one slope a score."""
    effects = np.tile(EFFECTS, (scores.shape[1] // SCORES, 1))
    slopes = scores[:, None, :] * effects.T
    constants = np.broadcast_to(_INTERCEPTS.T, (len(scores), *_INTERCEPTS.T.shape))
    fitted = fit_logits(
        np.concatenate([slopes, constants], axis=2),
        grades,
        np.append(penalties, [intercept_penalty] * len(_INTERCEPTS)),
        offset=scores @ prior,
    )
    slope, constant = np.split(fitted, [len(effects)])
    return Calibration(prior + slope[:, None] * effects, constant @ _INTERCEPTS)
