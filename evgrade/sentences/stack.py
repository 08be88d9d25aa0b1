"""A fitted feature stack as plain arrays: linear first-level models, then a small network."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evgrade.sentences.batch import LAYOUT_COLUMNS, Array, Batch, context_mean, context_sum
from evgrade.sentences.feature_sets import EVERY, FeatureSet, parse_feature_set

Layer = tuple[Array, Array]  # weights and intercepts
_NEIGHBOURS = ((-2, -2), (-1, -1), (1, 1), (2, 2), (-EVERY, -1), (1, EVERY))


def sigmoid(log_odds: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)


def run_layers(layers: Sequence[Layer], values: Array) -> Array:
    """Run a small network forward, and return its probabilities."""
    *hidden, (weights, intercepts) = layers
    for layer in hidden:
        values = (values @ layer[0] + layer[1]).clip(0)
    return sigmoid(values @ weights + intercepts)


def network_input(stacked: Array, n_sets: int, n_outputs: int) -> Array:
    """Build the second level's input: first-level log-odds, position and neighbours' scores."""
    n_scores = n_sets * n_outputs
    log_odds, layout, evidence = np.split(stacked, [n_scores, n_scores + LAYOUT_COLUMNS], axis=1)
    position, count, length, structured = layout.T
    leading = sigmoid(log_odds[:, :n_outputs])
    return np.column_stack(
        [
            log_odds,
            leading,
            *(context_mean(leading, layout, *context) for context in _NEIGHBOURS),
            evidence,
            position / (count - 1).clip(1),
            *(position == at for at in (0, 1, count - 2, count - 1)),
            *(np.log1p(size.clip(0, 40)) for size in (position, count - position, count, length)),
            structured,
        ]
    )


@dataclass(frozen=True)
class Stack:
    vocabularies: Mapping[str, Mapping[str, int]]  # by kind of terms
    feature_sets: tuple[FeatureSet, ...]
    weights: Mapping[str, Array]  # by "feature set/kind"
    intercepts: Array  # feature set by output
    layers: tuple[Layer, ...]  # one alone is the paper's logistic regression

    def first_level(self, batch: Batch) -> Array:
        """Score each sentence by each feature set, summing the scores over its context."""
        rows = {kind: batch.encode(kind, terms) for kind, terms in self.vocabularies.items()}
        outputs = []
        for (name, kinds, context), bias in zip(self.feature_sets, self.intercepts, strict=True):
            scores = np.sum([rows[kind].times(self.weights[f"{name}/{kind}"]) for kind in kinds], 0)
            outputs.append(context_sum(scores, batch.layout, *context) + bias)
        return np.hstack(outputs)

    def second_level(self, log_odds: Array, layout: Array, *evidence: Array) -> Array:
        """Combine the first level's log-odds into each sentence's probabilities."""
        if len(self.layers) == 1:
            return run_layers(self.layers, sigmoid(log_odds))
        stacked = np.hstack([log_odds, layout, *evidence])
        return run_layers(self.layers, network_input(stacked, *self.intercepts.shape))

    def to_files(self, prefix: str) -> tuple[dict[str, Any], dict[str, Array]]:
        arrays = {"intercepts": self.intercepts}
        for kind, terms in self.vocabularies.items():
            arrays[f"terms/{kind}"] = np.frombuffer("\n".join(terms).encode(), np.uint8)
        for name, weights in self.weights.items():
            arrays[f"weights/{name}"] = weights.astype(np.float16)
        for number, (weights, intercepts) in enumerate(self.layers):
            arrays[f"layer/{number}"] = np.vstack([weights, intercepts]).astype(np.float32)
        settings = {
            "feature_sets": [feature_set.name for feature_set in self.feature_sets],
            "layers": len(self.layers),
        }
        return settings, {f"{prefix}/{name}": array for name, array in arrays.items()}

    @classmethod
    def from_files(
        cls, prefix: str, settings: Mapping[str, Any], arrays: Mapping[str, Array]
    ) -> "Stack":
        feature_sets = tuple(map(parse_feature_set, settings["feature_sets"]))
        vocabularies, weights = {}, {}
        for name, kinds, _ in feature_sets:
            for kind in kinds:
                weights[f"{name}/{kind}"] = arrays[f"{prefix}/weights/{name}/{kind}"].astype("f4")
                if kind not in vocabularies:
                    terms = arrays[f"{prefix}/terms/{kind}"].tobytes().decode().split("\n")
                    vocabularies[kind] = {term: column for column, term in enumerate(terms)}
        layers = [arrays[f"{prefix}/layer/{n}"].astype(float) for n in range(settings["layers"])]
        return cls(
            vocabularies,
            feature_sets,
            weights,
            arrays[f"{prefix}/intercepts"],
            tuple((layer[:-1], layer[-1]) for layer in layers),
        )
