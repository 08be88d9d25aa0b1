"""Stored counts as TF-IDF vectors, over a vocabulary of terms that many topics share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evgrade.graders.base import Counts
from evgrade.learning.calibration import Array


class Entries(NamedTuple):
    """The cells of a sparse matrix with a row for each vector."""

    values: Array
    rows: Array
    columns: Array


class Vocabulary(NamedTuple):
    keys: Array  # sorted
    idf: Array

    def weigh(self, vectors: Sequence[Counts]) -> Entries:
        """Each vector gets unit length. Unknown terms are dropped."""
        keys = np.concatenate([vector.keys for vector in vectors])
        counts = np.concatenate([vector.counts for vector in vectors])
        rows = np.repeat(np.arange(len(vectors)), [len(vector.keys) for vector in vectors])
        columns = np.searchsorted(self.keys, keys)
        known = columns < len(self.keys)
        known[known] = self.keys[columns[known]] == keys[known]
        rows, columns = rows[known], columns[known]
        values = (1 + np.log(counts[known], dtype=float)) * self.idf[columns]
        lengths = np.sqrt(np.bincount(rows, values**2))
        return Entries(values / lengths[rows], rows, columns)
