"""Fits a Stack with scikit-learn's estimators, and keeps only their arrays."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import chain, groupby
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from evgrade.domain.errors import InputError
from evgrade.learning.stacking import FeatureStackingClassifier, PerLabel
from evgrade.sentences.batch import LAYOUT_COLUMNS, Array, Batch, context_bounds
from evgrade.sentences.feature_sets import FeatureSet, parse_feature_set
from evgrade.sentences.stack import Stack, network_input
from evgrade.sentences.training.network import Network

MIN_ABSTRACTS_PER_TERM = 3
MAX_WORDS = 15_000  # as in the paper
MAX_TERMS = 30_000
VECTORS = "word-vectors"


class WordVectors(NamedTuple):
    vocabulary: dict[str, int]
    vectors: Array


def choose_vocabulary(batch: Batch, kind: str) -> dict[str, int]:
    """Choose the terms that most abstracts have, and number them in alphabetical order."""
    counts: Counter[str] = Counter()
    for _, rows in groupby(zip(batch.groups, batch.terms(kind), strict=True), lambda row: row[0]):
        counts.update(set(chain.from_iterable(terms for _, terms in rows)))
    common = sorted((-n, term) for term, n in counts.items() if n >= MIN_ABSTRACTS_PER_TERM)
    kept = sorted(term for _, term in common[: MAX_WORDS if kind == "words" else MAX_TERMS])
    return {term: column for column, term in enumerate(kept)}


def term_matrix(batch: Batch, kind: str, vocabulary: dict[str, int]) -> Any:
    rows = batch.encode(kind, vocabulary)
    values = np.repeat(rows.scale, np.diff(rows.starts))
    shape = (len(batch.layout), len(vocabulary))
    return sparse.csr_matrix((values, rows.columns, rows.starts), shape=shape)


class DesignMatrix:
    """Lays sentences out as one matrix: each kind of terms, then layout, then further evidence.

    Feature sets without any term in `batch` are left out, as headings are in a corpus with none.
    """

    def __init__(self, batch: Batch, names: Sequence[str], vectors: WordVectors | None) -> None:
        self.vectors = vectors.vectors if vectors else np.empty((0, 0))
        found = {VECTORS: vectors.vocabulary if vectors else {}}
        self.vocabularies: dict[str, dict[str, int]] = {}
        self.feature_sets: list[FeatureSet] = []
        for feature_set in map(parse_feature_set, dict.fromkeys(names)):
            for kind in set(feature_set.kinds) - found.keys():
                found[kind] = choose_vocabulary(batch, kind)
            if all(found[kind] for kind in feature_set.kinds):
                self.feature_sets.append(feature_set)
                self.vocabularies |= {kind: found[kind] for kind in feature_set.kinds}
        if not self.feature_sets:
            raise InputError(
                f"The feature sets find no term in {MIN_ABSTRACTS_PER_TERM} or more abstracts. "
                "Give more abstracts, or other feature sets."
            )
        self._columns, self._layout_at = {}, 0
        for kind, terms in self.vocabularies.items():
            self._columns[kind] = slice(self._layout_at, self._layout_at + len(terms))
            self._layout_at += len(terms)

    def matrix(self, batch: Batch, *evidence: Array) -> Any:
        terms = [term_matrix(batch, *entry) for entry in self.vocabularies.items()]
        return sparse.hstack([*terms, np.hstack([batch.layout, *evidence])], format="csr")

    def features(self, feature_set: FeatureSet, X: Any) -> Any:
        parts = [
            sparse.csr_matrix(X[:, self._columns[kind]] @ self.vectors)
            if kind == VECTORS
            else X[:, self._columns[kind]]
            for kind in feature_set.kinds
        ]
        layout = X[:, self._layout_at : self._layout_at + LAYOUT_COLUMNS].toarray()
        return _context_matrix(layout, feature_set.context) @ sparse.hstack(parts, format="csr")

    def concatenated(self, X: Any) -> Any:
        """Join all feature sets, each scaled to the regularisation that it has alone."""
        parts = [self.features(one, X) * _inverse_penalty(one) ** 0.5 for one in self.feature_sets]
        evidence = X[:, self._layout_at + LAYOUT_COLUMNS :]
        return sparse.hstack([*parts, evidence * 0.3], format="csr")

    def classifier(
        self, network: Network | None, n_outputs: int, folds: int = 5
    ) -> FeatureStackingClassifier:
        """Build the paper's stack or, with a `network`, one that reads layout and neighbours."""
        feature_sets = [
            (one.name, partial(self.features, one), logistic(_inverse_penalty(one)))
            for one in self.feature_sets
        ]
        if network is None:
            return FeatureStackingClassifier(feature_sets, folds=folds)
        widen = partial(network_input, n_sets=len(feature_sets), n_outputs=n_outputs)
        return FeatureStackingClassifier(
            feature_sets,
            second_level=make_pipeline(FunctionTransformer(widen), network),
            passthrough=slice(self._layout_at, None),
            log_odds=True,
            folds=folds,
        )

    def export(self, fitted: FeatureStackingClassifier) -> Stack:
        """Copy a fitted classifier's weights into a Stack of plain arrays."""
        weights, intercepts = {}, []
        for name, kinds, _ in self.feature_sets:
            widths = [
                self.vectors.shape[1] if kind == VECTORS else len(self.vocabularies[kind])
                for kind in kinds
            ]
            joint, intercept = fitted.first_level_[name].linear_form(sum(widths))
            intercepts.append(intercept)
            for kind, part in zip(kinds, np.split(joint, np.cumsum(widths)[:-1]), strict=True):
                # The vectors fold into one weight per word, so they need not be stored.
                part = self.vectors @ part if kind == VECTORS else part
                weights[f"{name}/{kind}"] = part.astype("f2").astype("f4")  # as it will be saved
        second = fitted.second_level_
        layers = (
            (second.linear_form(fitted.out_of_fold_.shape[1]),)
            if isinstance(second, PerLabel)
            else second[-1].layers_
        )
        sets = tuple(self.feature_sets)
        return Stack(self.vocabularies, sets, weights, np.array(intercepts), layers)


def logistic(inverse_penalty: float) -> LogisticRegression:
    # The dual solver with liblinear's own tolerance needs only a few passes over sparse rows.
    return LogisticRegression(
        C=inverse_penalty, solver="liblinear", dual=True, tol=0.1, max_iter=2000, random_state=0
    )


def _inverse_penalty(feature_set: FeatureSet) -> float:
    if feature_set.context != (0, 0):
        return 0.3
    return 1.0 if VECTORS in feature_set.kinds else 5.0 / len(feature_set.kinds)


def _context_matrix(layout: Array, context: tuple[int, int]) -> Any:
    start, stop = context_bounds(layout, *context)
    ends = np.cumsum([0, *(stop - start)])
    columns = np.arange(ends[-1]) + np.repeat(start - ends[:-1], stop - start)
    return sparse.csr_matrix((np.ones(ends[-1]), columns, ends), shape=(len(layout),) * 2)
