"""Abstracts as arrays with a row for each sentence, and sums over neighbouring rows."""

from collections.abc import Mapping, Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evgrade.sentences.abstracts import Abstract
from evgrade.sentences.terms import TERM_KINDS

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
        self._terms: dict[str, list[list[str]]] = {}
        rows = [
            (position, len(abstract.sentences), len(tokens), abstract.structured)
            for abstract in abstracts
            for position, tokens in enumerate(abstract.tokens)
        ]
        self.layout = np.array(rows, dtype=int).reshape(-1, LAYOUT_COLUMNS)

    @property
    def groups(self) -> Array:
        """The number of each sentence's abstract."""
        return np.cumsum(self.layout[:, 0] == 0) - 1

    def terms(self, kind: str) -> list[list[str]]:
        if kind not in self._terms:
            self._terms[kind] = list(chain.from_iterable(map(TERM_KINDS[kind], self.abstracts)))
        return self._terms[kind]

    def encode(self, kind: str, vocabulary: Mapping[str, int]) -> TermRows:
        """Turn one kind of terms into a sparse matrix over the vocabulary."""
        terms = self.terms(kind)
        columns = np.fromiter(map(vocabulary.get, chain.from_iterable(terms), repeat(-1)), int)
        rows = np.repeat(np.arange(len(terms)), np.fromiter(map(len, terms), int))
        keys = np.sort((rows << 32 | columns)[columns >= 0])
        keys = keys[np.diff(keys, prepend=-1) > 0]  # a term counts once in a sentence
        return TermRows(keys & 0xFFFFFFFF, np.searchsorted(keys >> 32, np.arange(len(terms) + 1)))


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
