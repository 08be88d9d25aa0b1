"""Feature stacking (Lui 2012) as a scikit-learn classifier."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from evgrade.learning.calibration import Array


class PerLabel(ClassifierMixin, BaseEstimator):
    """A clone of a binary `estimator` for each column of a 0/1 matrix.

    Unlike OneVsRestClassifier, it gives usable log-odds for a label that never varies, as a rare
    one may not within a fold.
    """

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Array) -> Self:
        positives = y.sum(axis=0)
        self.base_rates_ = np.log((positives + 0.5) / (len(y) - positives + 0.5))
        self.estimators_ = [
            clone(self.estimator).fit(X, column) if column.any() and not column.all() else None
            for column in y.T
        ]
        return self

    def decision_function(self, X: Any) -> Array:
        return np.column_stack(
            [
                np.full(X.shape[0], rate) if model is None else model.decision_function(X)
                for model, rate in zip(self.estimators_, self.base_rates_, strict=True)
            ]
        )

    def predict_proba(self, X: Any) -> Array:
        return expit(self.decision_function(X))

    def linear_form(self, n_features: int) -> tuple[Array, Array]:
        """The weights (feature by label) and intercepts, where the estimator is linear."""
        weights, intercepts = np.zeros((n_features, len(self.estimators_))), self.base_rates_.copy()
        for label, model in enumerate(self.estimators_):
            if model is not None:
                weights[:, label], intercepts[label] = model.coef_[0], model.intercept_[0]
        return weights, intercepts


class FeatureStackingClassifier(ClassifierMixin, BaseEstimator):
    """One model for each feature set, and a second-level model over their out-of-fold outputs.

    `y` is a vector of classes, or a 0/1 matrix with a column for each label.

    feature_sets: (name, columns) or (name, columns, estimator); None is one set of all columns.
        Columns are a slice or indices of X, or a function from X to the set's features. Such a
        function sees whole groups in their order, so it can read a row's neighbours.
    first_level: the binary classifier, with `decision_function`, for sets that name none.
    second_level: a classifier that takes a 0/1 matrix as its target and has `predict_proba`.
        Both levels default to logistic regression.
    passthrough: columns of X that the second level gets too, after the first level's outputs.
    log_odds: give the second level log-odds in place of probabilities.
    folds: for the out-of-fold outputs. Rows of one group (see `fit`) stay in one fold.
    """

    def __init__(
        self,
        feature_sets: Sequence[tuple[Any, ...]] | None = None,
        *,
        first_level: Any = None,
        second_level: Any = None,
        passthrough: Any = None,
        log_odds: bool = False,
        folds: int = 5,
        random_state: int | None = 0,
    ) -> None:
        self.feature_sets = feature_sets
        self.first_level = first_level
        self.second_level = second_level
        self.passthrough = passthrough
        self.log_odds = log_odds
        self.folds = folds
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fit both levels, setting `first_level_`, `second_level_` and `out_of_fold_` log-odds."""
        X, y = validate_data(self, X, y, accept_sparse="csr", multi_output=True)
        check_classification_targets(y)
        self.multilabel_ = type_of_target(y) == "multilabel-indicator"
        y = _dense(y) if self.multilabel_ else column_or_1d(y, warn=True)
        self.classes_ = np.arange(y.shape[1]) if self.multilabel_ else np.unique(y)
        targets = (y if self.multilabel_ else y[:, None] == self.classes_).astype(int)
        splitter = GroupKFold(self.folds, shuffle=True, random_state=self.random_state)
        splits = list(splitter.split(X, groups=np.arange(len(y)) if groups is None else groups))

        default = LogisticRegression(solver="liblinear", random_state=self.random_state)
        shared = default if self.first_level is None else self.first_level
        self.first_level_: dict[str, PerLabel] = {}
        outputs = []
        for name, columns, *own in self._feature_sets():
            if name in self.first_level_:
                raise ValueError(f"Two feature sets are named {name!r}.")
            features, model = _select(X, columns), PerLabel(own[0] if own else shared)
            output = np.empty(targets.shape)
            for fitted, held_out in splits:
                model.fit(features[fitted], targets[fitted])
                output[held_out] = model.decision_function(features[held_out])
            outputs.append(output)
            self.first_level_[name] = model.fit(features, targets)
        self.out_of_fold_ = np.hstack(outputs)

        second = PerLabel(default) if self.second_level is None else clone(self.second_level)
        self.second_level_ = second.fit(self._second_level_input(self.out_of_fold_, X), targets)
        return self

    def _second_level_input(self, log_odds: Array, X: Any) -> Array:
        outputs = log_odds if self.log_odds else expit(log_odds)
        if self.passthrough is None:
            return outputs
        return np.hstack([outputs, _dense(_select(X, self.passthrough))])

    def predict_proba(self, X: Any) -> Array:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", reset=False)
        log_odds = np.hstack(
            [
                self.first_level_[name].decision_function(_select(X, columns))
                for name, columns, *_ in self._feature_sets()
            ]
        )
        found = self.second_level_.predict_proba(self._second_level_input(log_odds, X))
        return found if self.multilabel_ else found / found.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> Array:
        probabilities = self.predict_proba(X)
        if self.multilabel_:
            return (probabilities >= 0.5).astype(int)
        return self.classes_[probabilities.argmax(axis=1)]

    def _feature_sets(self) -> Sequence[tuple[Any, ...]]:
        return [("all", slice(None))] if self.feature_sets is None else self.feature_sets

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.multi_label = True
        return tags


def _select(X: Any, columns: Any) -> Any:
    return columns(X) if callable(columns) else X[:, columns]


def _dense(matrix: Any) -> Array:
    return matrix.toarray() if sparse.issparse(matrix) else matrix
