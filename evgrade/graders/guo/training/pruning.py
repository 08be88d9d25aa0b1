"""Choosing the ensemble's members and thresholds."""

import numpy as np

from evgrade.graders.guo.graders import Thresholds
from evgrade.learning.calibration import Array


def best_thresholds(sums: Array, grades: Array) -> tuple[Thresholds, int]:
    """Find the pair of thresholds that grades most items rightly, and how many that is."""
    counts = np.zeros((3, sums.max() + 2), dtype=int)
    np.add.at(counts, (grades, sums + 1), 1)
    a_below, b_below, c_below = counts.cumsum(axis=1)
    right = np.triu((a_below - b_below)[:, None] + (b_below + c_below[-1] - c_below))
    # Of equally good pairs take the middle one, not one that touches an item.
    best = np.argwhere(right == right.max())
    low, high = best[np.abs(best - best.mean(axis=0)).sum(axis=1).argmin()]
    return Thresholds(int(low), int(high)), int(right.max())


def prune(votes: Array, grades: Array) -> tuple[Array, Thresholds]:
    """Drop the least accurate member, again and again, and keep the best set on the way.

    `votes` is (items, members), for items that the members were not trained on. Returns the
    kept members' positions, ascending. Among equally good sets the largest wins.
    """
    ranked = np.argsort(-(votes == grades[:, None]).sum(axis=0), kind="stable")
    results = [best_thresholds(sums, grades) for sums in votes[:, ranked].cumsum(axis=1).T]
    last = max(range(len(results)), key=lambda index: (results[index][1], index))
    return np.sort(ranked[: last + 1]), results[last][0]
