"""Lists of different lengths as one flat array, so that NumPy can work on all of them at once."""

from collections.abc import Collection, Iterable, Sized
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
NONE = -1  # in place of an index


class Groups:
    """Says which stretch of a flat array each group has, such as each item's studies."""

    def __init__(self, sizes: Array) -> None:
        self.sizes = sizes
        self.offsets = np.concatenate([[0], sizes.cumsum()])
        self.starts = self.offsets[:-1]

    @classmethod
    def of(cls, lists: Iterable[Sized]) -> "Groups":
        return cls(np.fromiter(map(len, lists), int))

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def owner(self) -> Array:
        """Each member's group."""
        return np.repeat(np.arange(len(self)), self.sizes)

    def span(self, group: int) -> slice:
        return slice(self.offsets[group], self.offsets[group + 1])

    def count(self, chosen: Array) -> Array:
        """Count each group's chosen members."""
        return np.bincount(self.owner[chosen], minlength=len(self))

    def any(self, chosen: Array) -> Array:
        return self.count(chosen) > 0

    def total(self, values: Array) -> Array:
        return np.bincount(self.owner, values, len(self))

    def first(self, chosen: Array) -> Array:
        """Find the index of each group's first chosen member, or NONE."""
        found = np.append(np.flatnonzero(chosen), NONE)
        counts = self.count(chosen)
        return np.where(counts, found[counts.cumsum() - counts], NONE)

    def where(self, chosen: Array) -> "Groups":
        """Give the groups that the chosen members make."""
        return Groups(self.count(chosen))

    def take(self, groups: Array) -> tuple["Groups", Array]:
        """Give some of the groups, which may repeat, and the indices of their members."""
        taken = Groups(self.sizes[groups])
        return taken, taken.counting_from(self.starts[groups])

    def counting_from(self, firsts: Array) -> Array:
        """Number the members, each group's upwards from its own first number."""
        return np.arange(self.offsets[-1]) + (firsts - self.starts)[self.owner]

    def split(self, flat: Any) -> list[Any]:
        """Cut a list, text or array into its groups."""
        return [flat[start:end] for start, end in pairwise(self.offsets.tolist())]


def objects(values: Collection[Any]) -> Array:
    """Make a flat array of any values, even of tuples."""
    return np.fromiter(values, object, len(values))


def indices(chosen: Array) -> list[int]:
    return np.flatnonzero(chosen).tolist()


class Columns:
    """A table of arrays, to which rows are only ever added. A subclass names its columns.

    The arrays have spare room past `size`. Threads may read rows while one thread adds others.
    """

    size = 0

    def append(self, **columns: Array) -> Array:
        """Add rows, given as each column's values, and return their numbers."""
        start = end = self.size
        for name, values in columns.items():
            column, end = getattr(self, name, values[:0]), start + len(values)
            if end > len(column):
                column = np.concatenate([column, np.empty((end, *values.shape[1:]), values.dtype)])
            column[start:end] = values
            setattr(self, name, column)
        self.size = end
        return np.arange(start, end)
