"""Groups of related items, and folds that never split one."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evgrade.domain.errors import InputError


def connected_groups(keys_per_item: Sequence[Iterable[Hashable]]) -> list[int]:
    """Join items that share a key, however indirectly. A group's number is its first item's."""
    parents = list(range(len(keys_per_item)))

    def root(item: int) -> int:
        while parents[item] != item:
            parents[item] = parents[parents[item]]
            item = parents[item]
        return item

    first_with: dict[Hashable, int] = {}
    for item, keys in enumerate(keys_per_item):
        for key in keys:
            earlier, later = sorted((root(first_with.setdefault(key, item)), root(item)))
            parents[later] = earlier
    return [root(item) for item in range(len(parents))]


def number_groups(groups: Iterable[Hashable]) -> NDArray[np.int_]:
    """Renumber groups as 0, 1, 2... in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(group, len(numbers)) for group in groups], dtype=int)


def grouped_folds(
    grades: Sequence[int] | NDArray[Any], groups: Iterable[Hashable], n_folds: int, seed: int
) -> NDArray[np.int_]:
    """Assign each item a fold. Groups stay whole, and folds get similar shares of each grade."""
    group_of = number_groups(groups)
    n_groups = len(set(group_of))
    if n_folds < 2:
        raise InputError("Cross-validation needs at least 2 folds.")
    if n_groups < n_folds:
        raise InputError(
            f"{n_folds} folds need at least {n_folds} groups of items that share no question or "
            f"PMID, and there are {n_groups}. Label more items, or ask for fewer folds."
        )
    counts = np.zeros((n_groups, max(grades) + 1))
    np.add.at(counts, (group_of, np.asarray(grades)), 1)

    # Large groups go first, so that small ones can even out; the jitter makes seeds differ.
    jitter = np.random.default_rng(seed).uniform(0.25, 1, n_groups)
    filled = np.zeros((n_folds, counts.shape[1]))
    fold_of = np.empty(n_groups, dtype=int)
    for group in np.argsort(-counts.sum(axis=1) * jitter):
        crowding = filled @ counts[group]
        fold_of[group] = np.lexsort((filled.sum(axis=1), crowding))[0]
        filled[fold_of[group]] += counts[group]
    return fold_of[group_of]
