"""Stored counts as TF-IDF vectors, over a vocabulary of terms that many topics share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evgrade.graders.base import Counts
from evgrade.learning.calibration import Array

FEWEST_RECORDS = 3  # a rarer term could identify the record that it came from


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
