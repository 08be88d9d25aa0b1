"""The stack's appraisal member: a ridge regression that starts from SORT and may not defy it.

Labels are few and noisy. Left to itself, a regression learns that conflicting results strengthen
evidence, and learns nothing about designs that graders seldom cite.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import nnls

from evgrade.graders.stack.grader import SCORES
from evgrade.graders.stack.statements import STATEMENTS
from evgrade.learning.calibration import Array

_NEVER_WEAKENS = frozenset(
    {
        *("review", "rct", "review or rct", "meta-analysis", "cochrane", "review of trials"),
        *("size", "rct size", "review size", "studies reviewed", "long follow-up"),
        *("criteria", "double-blind", "placebo", "multicentre", "prospective"),
        *("level 1", "patient-oriented", "reference standard", "review consistent"),
        *("rules say A", "consistent", "several good studies", "studies"),
    }
)
_NEVER_STRENGTHENS = frozenset(
    {
        *("case report", "guideline", "opinion", "bench", "retrospective"),
        *("level 3", "disease-oriented", "rules say C", "inconsistent", "single study"),
        *("empty review", "review inconsistent", "review of poor studies"),
        "small surrogate studies",
    }
)
# Where the weights of rare traits start, as (strength, middle). From A to B is a strength of -1.
_STARTS = {
    "case report": (-0.35, -0.15),
    "bench": (-0.6, -0.3),
    "small surrogate studies": (-0.4, -0.3),
    "several good studies": (0.15, -0.2),
    "empty review": (-0.4, -0.1),
    "review inconsistent": (-0.2, 0.1),
    "review of poor studies": (-0.2, 0.1),
}
_SHRINKAGES = (10, 40)  # of strength and middle, relative to the traits' total variance
_BY_DESIGN_SHRINKAGE = 15


def fit_traits(traits: Array, targets: Array, names: Sequence[str], views: int) -> Array:
    """Fit weights (traits, SCORES). Each item has `views` rows, which count as one between them."""
    starts = np.zeros((len(names), SCORES))
    for name in _STARTS.keys() & set(names):
        starts[names.index(name)] = _STARTS[name]  # its first column: the mean over the studies
    signs = _signs(names)
    traits = traits - traits.mean(axis=0)
    strength, middle = (
        _ridge(traits, target, start, limits, shrinkage * views)
        for target, start, limits, shrinkage in zip(
            targets.T, starts.T, (signs, 0 * signs), _SHRINKAGES, strict=True
        )
    )
    return np.column_stack([strength, middle])


def fit_by_design(inputs: Array, targets: Array, names: Sequence[str]) -> Array:
    """Fit weights (inputs, SCORES) for inputs that repeat `names` for each family of designs.

    A term whose weight for strength has the wrong sign is dropped, and the rest are fitted again.
    """
    inputs = inputs - inputs.mean(axis=0)
    gram, moments = inputs.T @ inputs, inputs.T @ targets
    gram += (_BY_DESIGN_SHRINKAGE * gram.trace() / len(inputs) + 1e-9) * np.eye(len(gram))
    weights, signs = np.linalg.solve(gram, moments), np.resize(_signs(names), len(gram))
    kept = np.full(len(gram), True)
    while (wrong := weights[:, 0] * signs < 0).any():
        kept &= ~wrong
        weights[:, 0] = 0
        weights[kept, 0] = np.linalg.solve(gram[np.ix_(kept, kept)], moments[kept, 0])
    return weights


def _signs(names: Sequence[str]) -> Array:
    """Give +1 for each trait that may only strengthen evidence, -1 for only weaken, else 0."""
    return np.array(
        [
            STATEMENTS[name].sign
            if name in STATEMENTS
            else (name in _NEVER_WEAKENS) - (name in _NEVER_STRENGTHENS)
            for name in names
        ]
    )


def _ridge(traits: Array, target: Array, start: Array, signs: Array, shrinkage: float) -> Array:
    """Fit a ridge regression whose weights keep the given signs.

    A trait that correlates less with the target is held closer to its start.
    """
    target = target - target.mean()
    relevance = abs(target @ traits) / (traits.std(axis=0) + 0.05)
    if relevance.max() < 1e-9:
        return start
    freedom = relevance / relevance.max() + 0.01
    scaled = traits * freedom
    penalty = shrinkage * scaled.var(axis=0).sum()
    root = np.linalg.cholesky(scaled.T @ scaled + penalty * np.eye(len(start)))
    goal = np.linalg.solve(root, target @ scaled + penalty * start / freedom)
    # A weight is a sum of non-negative steps in the directions that its sign allows.
    axes = np.eye(len(start))
    directions = np.hstack([axes[:, signs >= 0], -axes[:, signs <= 0]])
    return freedom * (directions @ nnls(root.T @ directions, goal)[0])
