"""Abstracts as arrays with a row for each sentence, and sums over neighbouring rows."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evgrade.sentences.abstracts import Abstract, tokenise_all
from evgrade.sentences.terms import TERM_KINDS
from evgrade.tokens import Tokens, by_row, known_terms

Array = NDArray[Any]
LAYOUT_COLUMNS = 4


class TermRows(NamedTuple):
    """A sparse matrix of sentences by terms, with a row's entries in columns[starts[row]:...]."""

    columns: Array
    starts: Array

    @property
    def scale(self) -> Array:
        """The one value of each row's entries, which gives the row unit length."""
        return np.diff(self.starts).clip(1) ** -0.5

    def times(self, weights: Array) -> Array:
        """Multiply this sparse matrix by a dense one."""
        filled = np.diff(self.starts) > 0
        sums = np.zeros((len(filled), weights.shape[1]))
        entries = weights.take(self.columns, axis=0)
        sums[filled] = np.add.reduceat(entries, self.starts[:-1][filled])
        return sums * self.scale[:, None]


class Batch:
    """Abstracts that are tagged together. Each kind of terms is extracted once for all models."""

    def __init__(self, abstracts: Sequence[Abstract]) -> None:
        self.abstracts = abstracts
        self._words = tokenise_all(text for abstract in abstracts for text in abstract.sentences)
        self._terms: dict[str, list[Tokens]] = {}
        rows = [
            (position, len(abstract.sentences), 0, abstract.structured)
            for abstract in abstracts
            for position in range(len(abstract.sentences))
        ]
        self.layout = np.array(rows, dtype=int).reshape(-1, LAYOUT_COLUMNS)
        self.layout[:, 2] = np.bincount(self._words.rows, minlength=len(rows))

    @property
    def groups(self) -> Array:
        """The number of each sentence's abstract."""
        return np.cumsum(self.layout[:, 0] == 0) - 1

    def terms(self, kind: str) -> list[list[str]]:
        """List each sentence's terms of one kind."""
        return by_row(self._families(kind), len(self.layout))

    def encode(self, kind: str, vocabulary: Mapping[str, int]) -> TermRows:
        """Turn one kind of terms into a sparse matrix. A term counts once in a sentence."""
        rows, columns = known_terms(self._families(kind), vocabulary)
        return TermRows(columns, rows.searchsorted(np.arange(len(self.layout) + 1)))

    def _families(self, kind: str) -> list[Tokens]:
        if kind not in self._terms:
            self._terms[kind] = TERM_KINDS[kind](self.abstracts, self._words)
        return self._terms[kind]


def context_bounds(layout: Array, first: int, last: int) -> tuple[Array, Array]:
    """Give each sentence's context as a range of rows, within its own abstract."""
    position, count = layout[:, :2].astype(int).T
    opening = np.arange(len(layout)) - position
    start, stop = (position + first).clip(0, count), (position + last + 1).clip(0, count)
    return opening + start, opening + stop


def context_sum(values: Array, layout: Array, first: int, last: int) -> Array:
    """Sum the rows from `first` to `last` sentences away, for each sentence."""
    if first == last == 0:
        return values
    start, stop = context_bounds(layout, first, last)
    running = np.vstack([np.zeros(values.shape[1]), values.cumsum(axis=0)])
    return running[stop] - running[start]


def context_mean(values: Array, layout: Array, first: int, last: int) -> Array:
    start, stop = context_bounds(layout, first, last)
    return context_sum(values, layout, first, last) / (stop - start).clip(1)[:, None]
