"""Guo's sweep over SVMs, from one Gram matrix for each feature group.

The linear kernel of several groups side by side is the sum of their Gram matrices, and the RBF
kernel follows from that sum. So the sparse features are multiplied once, not once in every fit.
"""

from collections.abc import Sequence
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np
import sklearn
from sklearn.svm import SVC

from evgrade.domain.errors import InputError
from evgrade.graders.base import Counts, Example, TrainingOptions
from evgrade.graders.guo.svm_bank import (
    PAIRS,
    Array,
    Svm,
    SvmBank,
    SvmSpec,
    feature_sets_of,
    rbf,
    winning_grades,
)
from evgrade.graders.guo.vectors import FeatureSpace
from evgrade.graders.work_files import ArrayCache, fingerprint

FEATURE_GROUPS = ("ngrams@1", "pubtype@1", "npmid@1", "rank@1", "mesh@1", "journal@1", "cons@1")
DESIGNS = tuple(
    SvmSpec(groups, weighted)
    for size in range(1, len(FEATURE_GROUPS) + 1)
    for groups in combinations(FEATURE_GROUPS, size)
    for weighted in (False, True)
)
GRID = tuple(product((1, 2, 4, 6, 8), ("rbf", "linear")))  # a tie goes to the earlier
CLASS_WEIGHTS = {0: 1.2, 1: 1.2, 2: 1.0}
MIN_RECORDS = 3  # a rarer term cannot generalise, and would identify its record
MOST_ITEMS = 10_000  # a Gram matrix of that many takes 0.8 GB, and there are seven


def fit_space(feature_set: str, items: Sequence[dict[int, Counts]]) -> tuple[FeatureSpace, Any]:
    """Choose the vocabulary of items, each given as its vectors by PMID, and encode them in it."""
    records = {pmid: vector for item in items for pmid, vector in item.items()}
    keys, found_in = np.unique(
        np.concatenate([vector.keys for vector in records.values()]), return_counts=True
    )
    space = FeatureSpace(feature_set, keys[found_in >= MIN_RECORDS], np.empty(0))
    terms = [[space.terms(vector) for vector in item.values()] for item in items]
    frequency = np.bincount(space.totals(terms).indices, minlength=len(space.keys))
    space = space._replace(idf=np.log((1 + len(items)) / (1 + frequency)) + 1)
    return space, space.matrix(terms)


class Split(NamedTuple):
    """Positions of the items to train on, and of those held out from that training."""

    train: Array
    held_out: Array


class TunedSvm(NamedTuple):
    """An SVM's best C and kernel, with its decisions on the splits' held-out items in turn."""

    design: SvmSpec
    cost: float
    kernel: str
    decisions: Array


class Sweep:
    """The training items' Gram matrices, from which any SVM of the sweep is fitted."""

    def __init__(self, examples: Sequence[Example], feature_sets: Sequence[str]) -> None:
        if len(examples) > MOST_ITEMS:
            raise InputError(
                f"Kernel SVMs are limited to {MOST_ITEMS:,} labelled items, and there are "
                f"{len(examples):,}. Use the recipe stack, or fewer items."
            )
        self.grades = np.array([example.grade for example in examples])
        self.spaces, self.rows, self._grams, self._sums = {}, {}, {}, {}
        for name in feature_sets:
            items = [
                {study.appraisal.pmid: study.vectors[name] for study in example.studies}
                for example in examples
            ]
            self.spaces[name], rows = fit_space(name, items)
            self.rows[name] = rows
            self._grams[name] = (rows @ rows.T).toarray()
            self._sums[name] = np.asarray(rows.sum(axis=1)).ravel()

    def tune(
        self, designs: Sequence[SvmSpec], splits: Sequence[Split], options: TrainingOptions
    ) -> list[TunedSvm]:
        """Find, for each SVM, the C and kernel that grade most held-out items rightly."""
        cache = ArrayCache(options.work_folder, "svm-sweeps")
        tried = []
        for number, split in enumerate(splits, start=1):
            task = f"Fitting SVMs, split {number} of {len(splits)}"

            def run(split: Split = split, task: str = task) -> Array:
                decisions = []
                for design in designs:
                    decisions.append(self.try_grid(design, split))
                    options.progress.step(task, len(decisions), len(designs))
                return np.array(decisions, dtype=np.float32)

            widths = [len(space.keys) for space in self.spaces.values()]
            key = fingerprint(designs, GRID, widths, self.grades, *split, *self._grams.values())
            tried.append(cache.get(key, run))
        truth = np.concatenate([self.grades[split.held_out] for split in splits])
        tuned = []
        for design, decisions in zip(designs, np.concatenate(tried, axis=2), strict=True):
            best = (winning_grades(decisions) == truth).sum(axis=1).argmax()
            cost, kernel = GRID[best]
            tuned.append(TunedSvm(design, cost, kernel, decisions[best].astype(float)))
        return tuned

    def try_grid(self, design: SvmSpec, split: Split) -> Array:
        """Fit one SVM at every point of the grid; decisions are (grid, held-out items, pairs)."""
        kernels = {}
        for kind in ("linear", "rbf"):
            kernel, gamma = self._kernel(design, kind, split.train)
            kernels[kind] = gamma, kernel[split.train], kernel[split.held_out]
        grades = self.grades[split.train]
        decisions = []
        for cost, kind in GRID:
            gamma, within, across = kernels[kind]
            decisions.append(_fit(design, cost, gamma, within, grades).decisions(across))
        return np.array(decisions)

    def refit(self, chosen: Sequence[TunedSvm]) -> SvmBank:
        """Train each chosen SVM on all the items."""
        everything = np.arange(len(self.grades))
        svms = []
        for design, cost, kind, _ in chosen:
            kernel, gamma = self._kernel(design, kind, everything)
            svms.append(_fit(design, cost, gamma, kernel, self.grades))
        used = feature_sets_of(svms)
        return SvmBank(
            {name: self.spaces[name] for name in used},
            {name: self.rows[name] for name in used},
            svms,
        )

    def _kernel(self, design: SvmSpec, kind: str, train: Array) -> tuple[Array, float | None]:
        """Compute the kernel between every item and the training items, and its gamma."""
        names = design.feature_sets
        gram = self._grams[names[0]].copy()
        for name in names[1:]:
            gram += self._grams[name]
        dots = gram.take(train, axis=1)
        if kind == "linear":
            return dots, None
        # scikit-learn's gamma="scale", 1 / (width * variance), without the joined matrix.
        squares = gram.diagonal()
        width = max(1, sum(len(self.spaces[name].keys) for name in names))
        mean_sum = sum(self._sums[name][train].mean() for name in names)
        spread = squares[train].mean() - mean_sum**2 / width
        gamma = float(1 / spread) if spread > 1e-12 else 1.0
        return rbf(dots, squares, squares[train], gamma), gamma


def _fit(design: SvmSpec, cost: float, gamma: float | None, kernel: Array, grades: Array) -> Svm:
    """Fit one SVM on a precomputed kernel."""
    weights = CLASS_WEIGHTS if design.weighted else None
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        svc = SVC(C=cost, kernel="precomputed", class_weight=weights).fit(kernel, grades)
    # libsvm lists a support vector's coefficients by opposing grade, skipping its own.
    coefficients = np.zeros((len(grades), len(PAIRS)))
    for pair, (first, second) in enumerate(PAIRS):
        for grade, row in ((first, second - 1), (second, first)):
            own = grades[svc.support_] == grade
            coefficients[svc.support_[own], pair] = svc.dual_coef_[row, own]
    return Svm(design, cost, gamma, coefficients, svc.intercept_)
