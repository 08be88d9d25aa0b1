"""The packaged tagger's second level: small perceptrons that export as two arrays."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from evgrade.sentences.batch import Array
from evgrade.sentences.stack import run_layers

_BATCH = 128


class Network(BaseEstimator):
    """A second level: `members` perceptrons whose log-odds are averaged, as one wide layer."""

    def __init__(
        self, members: int = 5, units: int = 96, penalty: float = 1.0, epochs: int = 15
    ) -> None:
        self.members = members
        self.units = units
        self.penalty = penalty
        self.epochs = epochs

    def fit(self, X: Array, y: Array) -> Self:
        scaler = StandardScaler().fit(X)
        inputs = scaler.transform(X).astype(np.float32)
        fitted = [self._member(inputs, y, seed) for seed in range(self.members)]
        weights = np.hstack([member.coefs_[0] for member in fitted]) / scaler.scale_[:, None]
        weights[X.min(axis=0) == X.max(axis=0)] = 0  # nothing was learnt about these inputs
        intercepts = np.hstack([member.intercepts_[0] for member in fitted])
        self.layers_ = (
            (weights, intercepts - scaler.mean_ @ weights),
            (
                np.vstack([member.coefs_[1] for member in fitted]) / self.members,
                np.mean([member.intercepts_[1] for member in fitted], axis=0),
            ),
        )
        return self

    def _member(self, inputs: Array, y: Array, seed: int) -> MLPClassifier:
        # A small corpus gets small batches, and so enough steps. The penalty applies per batch.
        size = int(np.clip(len(y) // 50, 1, _BATCH))
        member = MLPClassifier(
            (self.units,), alpha=self.penalty * size / _BATCH, batch_size=size, random_state=seed
        )
        for _ in range(self.epochs):
            member.partial_fit(inputs, y, classes=np.arange(y.shape[1]))
        return member

    def predict_proba(self, X: Array) -> Array:
        return run_layers(self.layers_, X)
