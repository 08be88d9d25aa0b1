"""Counted terms as the rows of sparse matrices."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

_DENSE_COLUMNS = 256
_ROWS_AT_ONCE = 128


def log_counts(counted: Sequence[Counter[str]], columns: Mapping[str, int]) -> sparse.csr_array:
    """Make a sparse matrix of 1 + log(count), a row for each text. `columns` has every term."""
    ends = np.cumsum([0, *map(len, counted)])
    indices = np.fromiter(map(columns.__getitem__, chain(*counted)), np.int64, ends[-1])
    values = np.fromiter(chain(*map(Counter.values, counted)), np.float32, ends[-1])
    return sparse.csr_array((1 + np.log(values), indices, ends), (len(counted), len(columns)))


def number_terms(counted: Sequence[Counter[str]]) -> dict[str, int]:
    """Give each distinct term of these texts a column number."""
    distinct = dict.fromkeys(chain(*counted))
    return {term: column for column, term in enumerate(distinct)}


def unit_rows(matrix: sparse.csr_array, weights: NDArray | float = 1.0) -> sparse.csr_array:
    """Weight a matrix's columns, and scale its rows to unit length."""
    weighted = sparse.csr_array(matrix * weights)
    lengths = np.sqrt((weighted * weighted).sum(axis=1))
    return sparse.csr_array(weighted * (1 / np.where(lengths, lengths, 1))[:, None])


def largest_products(rows: sparse.csr_array, others: sparse.csr_array, count: int) -> NDArray:
    """Give each row's largest dot products with the other rows, the largest first."""
    # The commonest terms make most of a sparse product's work, which a dense one does far faster.
    by_use = np.bincount(others.indices, minlength=others.shape[1]).argsort(kind="stable")
    rare, common = by_use[:-_DENSE_COLUMNS], by_use[-_DENSE_COLUMNS:]
    rare_rows, rare_others = rows[:, rare], others[:, rare].T.tocsr()
    common_rows, common_others = rows[:, common].toarray(), others[:, common].toarray().T
    largest = np.empty((rows.shape[0], min(count, others.shape[0])))
    for start in range(0, rows.shape[0], _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        products = (rare_rows[part] @ rare_others).toarray() + common_rows[part] @ common_others
        for place in range(largest.shape[1]):  # for so few, quicker than a sort
            best = np.arange(len(products)), products.argmax(axis=1)
            largest[part, place], products[best] = products[best], -np.inf
    return largest
