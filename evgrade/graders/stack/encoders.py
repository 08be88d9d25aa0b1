"""The stack's text encoders: their protocol, and TF-IDF over terms that many topics share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evgrade.graders.base import Counts, Study
from evgrade.graders.features.counts import find_terms
from evgrade.learning.calibration import Array


class SparseCells(NamedTuple):
    """The cells of a sparse matrix with a row for each vector."""

    values: Array
    rows: Array
    columns: Array


class Vocabulary(NamedTuple):
    """The hashed terms that a model knows, with their inverse document frequencies."""

    keys: Array  # sorted
    idf: Array

    def weigh(self, vectors: Sequence[Counts]) -> SparseCells:
        """Turn counts into TF-IDF vectors of unit length, dropping unknown terms."""
        rows, columns, counts = find_terms(vectors, self.keys)
        values = (1 + np.log(counts, dtype=float)) * self.idf[columns]
        lengths = np.sqrt(np.bincount(rows, values**2))
        return SparseCells(values / lengths[rows], rows, columns)


class TextEncoder(ABC):
    """Turns each study into a vector, for a linear member to weigh."""

    feature_sets: tuple[str, ...] = ()
    needs_torch = False

    @abstractmethod
    def matrix(self, studies: Sequence[Study]) -> Any:
        """Encode the studies as a matrix with a row for each, sparse or dense."""

    def project(self, studies: Sequence[Study], weights: Array) -> Array:
        """Multiply the studies' matrix by weights, row by row so that the batch cannot matter."""
        return np.array([row @ weights for row in self.matrix(studies)])

    @abstractmethod
    def save(self, folder: Path) -> tuple[dict[str, Any], dict[str, Array]]:
        """Return its settings and arrays, and write anything else into the folder."""


class TermEncoder(TextEncoder):
    """Encodes studies as TF-IDF vectors, with separate columns for each family of designs, since a
    word means one thing in a trial and another in a review. `families` numbers designs from 1, and
    all others are family 0.
    """

    def __init__(
        self, feature_set: str, vocabulary: Vocabulary, families: Mapping[str, int]
    ) -> None:
        self.feature_sets = (feature_set,)
        self.vocabulary, self.families = vocabulary, families

    def matrix(self, studies: Sequence[Study]) -> Any:
        from scipy.sparse import csr_matrix  # only training needs it, and it is slow to import

        values, rows, columns = self._entries(studies)
        width = len(self.vocabulary.keys) * (1 + max(self.families.values(), default=0))
        return csr_matrix((values, (rows, columns)), (len(studies), width))

    def project(self, studies: Sequence[Study], weights: Array) -> Array:
        values, rows, columns = self._entries(studies)
        return np.column_stack(
            [np.bincount(rows, values * each[columns], len(studies)) for each in weights.T]
        )

    def save(self, folder: Path) -> tuple[dict[str, Any], dict[str, Array]]:
        settings = {"feature_set": self.feature_sets[0], "families": dict(self.families)}
        return {"reads": "terms", **settings}, self.vocabulary._asdict()

    def _entries(self, studies: Sequence[Study]) -> SparseCells:
        vectors = [study.vectors[self.feature_sets[0]] for study in studies]
        values, rows, columns = self.vocabulary.weigh(vectors)
        families = np.array([self.families.get(study.appraisal.design, 0) for study in studies])
        return SparseCells(values, rows, columns + families[rows] * len(self.vocabulary.keys))
