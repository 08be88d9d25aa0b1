"""Guo's ensemble: votes as 0, 1 and 2, summed over the members and cut at two thresholds."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Thresholds(NamedTuple):
    """A sum below `low` is A, one of `high` or more is C, and the rest are B."""

    low: int
    high: int

    def grades(self, sums: Array) -> Array:
        return np.digitize(sums, self)
