"""From publications' raw counts to an item's vector in each of Guo's feature groups."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from evgrade.graders.base import Counts

_TOP_RANK = 5


class Terms(NamedTuple):
    """A publication's counts, cut down to a vocabulary."""

    columns: NDArray[np.intp]
    counts: NDArray[np.uint16]


class FeatureSpace(NamedTuple):
    """One feature group's vocabulary."""

    feature_set: str
    keys: NDArray[np.uint32]
    idf: NDArray[np.float64]

    def terms(self, vector: Counts) -> Terms:
        """Cut a publication's counts down to this vocabulary."""
        columns = np.searchsorted(self.keys, vector.keys)
        known = columns < len(self.keys)
        known[known] = self.keys[columns[known]] == vector.keys[known]
        return Terms(columns[known], vector.counts[known])

    def matrix(self, items: Sequence[Sequence[Terms]]) -> Any:
        """Make a sparse row for each item, about 1 long so that no group drowns the others."""
        rows = self.totals(items)
        group = self.feature_set.partition("@")[0]
        if group == "npmid":
            rows.data = np.log(rows.data)
        elif group == "rank":
            rows.data[:] = _TOP_RANK**-0.5
        else:
            if group == "ngrams":
                rows.data *= self.idf[rows.indices]
            else:
                rows.data[:] = 1
            rows.data /= np.repeat(np.sqrt(squared_lengths(rows)), np.diff(rows.indptr))
        return rows

    def totals(self, items: Sequence[Sequence[Terms]]) -> Any:
        """Sum each item's counts into a sparse row."""
        cited = [terms for item in items for terms in item]
        ends = np.cumsum([0, *(sum(len(terms.columns) for terms in item) for item in items)])
        rows = sparse.csr_matrix(
            (
                np.concatenate([np.empty(0), *(terms.counts for terms in cited)]),
                np.concatenate([np.empty(0, np.intp), *(terms.columns for terms in cited)]),
                ends,
            ),
            shape=(len(items), len(self.keys)),
        )
        rows.sum_duplicates()
        return rows


def squared_lengths(rows: Any) -> NDArray[np.float64]:
    return np.asarray(rows.power(2).sum(axis=1)).ravel()
