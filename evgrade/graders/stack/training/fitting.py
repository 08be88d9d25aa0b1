"""The stack's two levels: least-squares SVMs, and an ordinal regression over their scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge

from evgrade.domain.grades import GRADES
from evgrade.graders.base import Counts
from evgrade.graders.stack.encoders import Vocabulary
from evgrade.graders.stack.grader import SCORES
from evgrade.learning.calibration import Array, Calibration
from evgrade.learning.regression import fit_logits

FEWEST_RECORDS = 3  # a rarer term could identify the record that it came from
# What each score adds to the logits of A, B and C.
EFFECTS = np.array([[1.0, 0.0, -1.0], [0.0, 1.0, 0.0]])
# The slopes that a strength and a middle score deserve if they are neither too bold nor too shy.
_FAIR_SLOPES = np.array([2.5, 2.0])
_SLOPE_PENALTIES = np.array([3.0, 1.0])
_MEMBER_PENALTY = 50.0  # labels are noisy, so a member's share moves only on strong evidence
_INTERCEPT_PENALTY = 0.1
# The rarest grade is seldom the most probable, and overrating weak evidence is the worse error.
_LEAN_TO_C = np.array([0.0, 0.0, 0.1])
_INTERCEPTS = np.eye(len(GRADES))[[0, -1]]


def fit_vocabulary(vectors: Sequence[Counts], groups: Sequence[int], share: float) -> Vocabulary:
    """Keep the terms that at least `share` of the groups use: those tell of method, not topic.

    There is one vector for each distinct record, with the number of a group that cites it.
    """
    keys = np.concatenate([vector.keys for vector in vectors])
    distinct, columns, records = np.unique(keys, return_inverse=True, return_counts=True)
    group_of = np.repeat(groups, [len(vector.keys) for vector in vectors])
    pairs = np.unique(group_of * len(distinct) + columns)
    spread = np.bincount(pairs % max(len(distinct), 1), minlength=len(distinct))
    kept = (records >= FEWEST_RECORDS) & (spread >= share * len(set(groups)))
    return Vocabulary(distinct[kept], 1 + np.log(len(vectors) / records[kept]))


def fit_svms(inputs: Any, targets: Array, shrinkage: float) -> Array:
    """Fit a least-squares SVM for each score, and return the weights as (inputs, SCORES).

    `shrinkage` is relative to the inputs' total variance, so it means the same for any inputs.
    The intercepts are dropped, since scores are centred afterwards.
    """
    centre = np.asarray(inputs.mean(axis=0)).ravel()
    cells = inputs.data if sparse.issparse(inputs) else inputs.ravel()
    variance = cells @ cells / len(targets) - centre @ centre
    if variance < 1e-9:
        return np.zeros((inputs.shape[1], SCORES))
    return Ridge(shrinkage * variance, solver="lsqr").fit(inputs, targets).coef_.T


def calibrate(scores: Array, grades: Array) -> Calibration:
    """Fit the map from one strength and one middle score to probabilities."""
    prior = _FAIR_SLOPES[:, None] * EFFECTS
    return fit_from_prior(scores, grades, prior, _SLOPE_PENALTIES, _INTERCEPT_PENALTY)


def fit_second_level(scores: Array, grades: Array, shares: Sequence[float]) -> Calibration:
    """Fit two slopes for each member, drawn towards the members' sum in the given shares."""
    summing = np.kron(np.array(shares)[:, None], np.eye(SCORES))
    prior = summing @ calibrate(scores @ summing, grades).weights
    penalties = np.full(len(prior), _MEMBER_PENALTY)
    fitted = fit_from_prior(scores, grades, prior, penalties, _INTERCEPT_PENALTY)
    return fitted._replace(intercepts=fitted.intercepts + _LEAN_TO_C)


def fit_from_prior(
    scores: Array,
    grades: Array,
    prior: Array,
    penalties: Array,
    intercept_penalty: float,
) -> Calibration:
    """Fit weights (scores, grades) that leave `prior` only along EFFECTS, one slope a score."""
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
