"""Choosing the terms of a feature group."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evgrade.graders.base import Counts
from evgrade.graders.guo.vectors import Space

MIN_RECORDS = 3  # a rarer term cannot generalise, and would identify its record


def fit_space(feature_set: str, items: Sequence[dict[int, Counts]]) -> tuple[Space, Any]:
    """The vocabulary of items, each given as its vectors by PMID, and their matrix in it."""
    records = {pmid: vector for item in items for pmid, vector in item.items()}
    keys, found_in = np.unique(
        np.concatenate([vector.keys for vector in records.values()]), return_counts=True
    )
    space = Space(feature_set, keys[found_in >= MIN_RECORDS], np.empty(0))
    terms = [[space.terms(vector) for vector in item.values()] for item in items]
    frequency = np.bincount(space.totals(terms).indices, minlength=len(space.keys))
    space = space._replace(idf=np.log((1 + len(items)) / (1 + frequency)) + 1)
    return space, space.matrix(terms)
