"""Trained SVMs that share their training items, and so one set of dot products per new item."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from more_itertools import chunked
from scipy import sparse

from evgrade.graders.base import Study
from evgrade.graders.guo.vectors import FeatureSpace, Terms, squared_lengths
from evgrade.learning.calibration import Array

PAIRS = ((0, 1), (0, 2), (1, 2))  # of grades; an SVM holds one contest for each
_ITEMS_AT_ONCE = 256


class SvmSpec(NamedTuple):
    """One SVM's feature sets, and whether it weights the classes."""

    feature_sets: tuple[str, ...]
    weighted: bool

    @property
    def name(self) -> str:
        groups = "+".join(name.partition("@")[0] for name in self.feature_sets)
        return f"svm:{groups}:weighted" if self.weighted else f"svm:{groups}"


class Svm(NamedTuple):
    """A trained SVM, with one contest for each pair of grades."""

    design: SvmSpec
    cost: float  # C
    gamma: float | None  # None for the linear kernel
    coefficients: Array  # (training items, pairs)
    intercepts: Array  # (pairs,)

    def decisions(self, kernel: Array) -> Array:
        """Compute decision values as (items, pairs); positive where the pair's first grade wins."""
        return kernel @ self.coefficients + self.intercepts


def rbf(dots: Array, row_squares: Array, column_squares: Array, gamma: float) -> Array:
    """Compute the RBF kernel from dot products and the vectors' squared lengths."""
    return np.exp(gamma * (2 * dots - row_squares[:, None] - column_squares))


def winning_grades(decisions: Array) -> Array:
    """Pick the grade that wins most contests. As in libsvm, a tie goes to the first."""
    pairs = np.array(PAIRS)
    won = np.where(decisions > 0, pairs[:, 0], pairs[:, 1])
    return (won[..., None] == np.arange(3)).sum(axis=-2).argmax(axis=-1)


@dataclass(frozen=True)
class SvmBank:
    """SVMs that share their training items."""

    spaces: Mapping[str, FeatureSpace]
    training: Mapping[str, Any]  # by feature set, the training items' sparse rows
    svms: Sequence[Svm]

    def encode(self, study: Study) -> dict[str, Terms]:
        """Cut a study's vectors down to the known terms, by feature set."""
        return {name: space.terms(study.vectors[name]) for name, space in self.spaces.items()}

    def decisions(self, items: Sequence[Sequence[Mapping[str, Terms]]]) -> Array:
        """Compute decision values as (items, SVMs, pairs) from each item's encoded studies."""
        result = np.empty((len(items), len(self.svms), len(PAIRS)))
        for part in chunked(range(len(items)), _ITEMS_AT_ONCE):
            dots, squares = {}, {}
            for name, space in self.spaces.items():
                rows = space.matrix([[study[name] for study in items[at]] for at in part])
                dots[name] = (rows @ self._columns[name]).toarray()
                squares[name] = squared_lengths(rows)
            for index, svm in enumerate(self.svms):
                kernel, own, theirs = (
                    np.sum([values[name] for name in svm.design.feature_sets], axis=0)
                    for values in (dots, squares, self._squares)
                )
                if svm.gamma is not None:
                    kernel = rbf(kernel, own, theirs, svm.gamma)
                # Row by row, as a matrix product would round by the size of the batch.
                result[part, index] = [svm.decisions(row.copy()) for row in kernel]
        return result

    def to_files(self) -> tuple[list[dict[str, Any]], dict[str, Array]]:
        """Give the settings and the arrays that a model file stores."""
        described = [
            {**svm.design._asdict(), "C": svm.cost, "gamma": svm.gamma} for svm in self.svms
        ]
        arrays = {
            "coefficients": np.array([svm.coefficients for svm in self.svms]),
            "intercepts": np.array([svm.intercepts for svm in self.svms]),
        }
        for name, space in self.spaces.items():
            rows = self.training[name]
            arrays[f"{name}.keys"], arrays[f"{name}.idf"] = space.keys, space.idf
            for part in ("data", "indices", "indptr"):
                arrays[f"{name}.{part}"] = getattr(rows, part)
        return described, arrays

    @classmethod
    def from_files(
        cls, described: Sequence[Mapping[str, Any]], arrays: Mapping[str, Array]
    ) -> "SvmBank":
        svms = [
            Svm(SvmSpec(tuple(svm["feature_sets"]), svm["weighted"]), svm["C"], svm["gamma"], *fit)
            for svm, *fit in zip(
                described, arrays["coefficients"], arrays["intercepts"], strict=True
            )
        ]
        spaces, training = {}, {}
        for name in feature_sets_of(svms):
            spaces[name] = FeatureSpace(name, arrays[f"{name}.keys"], arrays[f"{name}.idf"])
            parts = tuple(arrays[f"{name}.{part}"] for part in ("data", "indices", "indptr"))
            shape = (len(parts[2]) - 1, len(spaces[name].keys))
            training[name] = sparse.csr_matrix(parts, shape=shape)
        return cls(spaces, training, svms)

    @cached_property
    def _columns(self) -> dict[str, Any]:
        return {name: rows.T.tocsr() for name, rows in self.training.items()}

    @cached_property
    def _squares(self) -> dict[str, Array]:
        return {name: squared_lengths(rows) for name, rows in self.training.items()}


def feature_sets_of(svms: Sequence[Svm]) -> list[str]:
    """List the feature sets that any of the SVMs reads."""
    return sorted({name for svm in svms for name in svm.design.feature_sets})
