"""The ALTA 2012 task's measures, pooled over every (line, category) pair."""

from typing import Any

import numpy as np

from evgrade.domain.errors import InputError
from evgrade.sentences.batch import Array
from evgrade.sentences.sentence import LABELS

RESAMPLES = 1000
COLUMNS = ("auc", "auc_low", "auc_high", "micro_f1", "f1_low", "f1_high", *LABELS)


def score(truth: Array, scores: Array, chosen: Array, groups: Array) -> dict[str, Any]:
    """AUC of `scores` and F1 of `chosen`, with 95% intervals from resampling whole groups."""
    if truth.all() or not truth.any():
        raise InputError("Nothing can be scored: the sentences have no labels, or all have all.")
    ranks = np.unique(scores, return_inverse=True)[1].reshape(scores.shape)
    hits, totals = 2.0 * (truth & chosen), 1.0 * truth + chosen
    ranked = [(np.nonzero(side)[0], ranks[side]) for side in (truth, ~truth)]
    n_ranks, n_groups = ranks.max() + 1, groups.max() + 1

    # scikit-learn would sort the scores anew for each of the thousand resamples.
    def measure(weights: Array) -> tuple[float, float]:
        positives, negatives = (np.bincount(at, weights[rows], n_ranks) for rows, at in ranked)
        ordered_pairs = positives @ (negatives.cumsum() - negatives / 2)
        return (
            ordered_pairs / max(1, positives.sum() * negatives.sum()),
            np.sum(weights @ hits) / max(1, np.sum(weights @ totals)),
        )

    generator = np.random.default_rng(0)
    draws = (generator.integers(n_groups, size=n_groups) for _ in range(RESAMPLES))
    resampled = [measure(np.bincount(draw, minlength=n_groups)[groups] * 1.0) for draw in draws]
    auc_interval, f1_interval = np.quantile(resampled, (0.025, 0.975), axis=0).T
    auc, f1 = measure(np.ones(len(truth)))
    per_category = hits.sum(axis=0) / totals.sum(axis=0).clip(1)
    values = np.round([auc, *auc_interval, f1, *f1_interval, *per_category], 4).tolist()
    return dict(zip(COLUMNS, values, strict=True))
