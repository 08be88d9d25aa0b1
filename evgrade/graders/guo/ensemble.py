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


def with_grade_on_top(grades: Array, probabilities: Array) -> Array:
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
