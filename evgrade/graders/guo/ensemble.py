"""Guo's ensemble: votes as 0, 1 and 2, summed over the members and cut at two thresholds."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_LEAD = 0.001  # keeps the grade on top when probabilities are rounded for display


class Thresholds(NamedTuple):
    """A sum below `low` is A, one of `high` or more is C, and the rest are B."""

    low: int
    high: int

    def grades(self, sums: Array) -> Array:
        return np.digitize(sums, self)


def best_thresholds(sums: Array, grades: Array) -> tuple[Thresholds, int]:
    """The best of all pairs of thresholds, and how many items it grades rightly."""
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


def favouring(grades: Array, probabilities: Array) -> Array:
    """Near a boundary, calibration may prefer another grade than the vote did. Call it a draw.

    The voted grade and those above it share their probability, the voted one just ahead.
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
