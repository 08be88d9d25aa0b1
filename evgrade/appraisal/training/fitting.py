"""Fitting a linear model: one SVM a class, on terms scaled by how much they say about it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.svm import LinearSVC

from evgrade.appraisal.linear import FACT, LinearModel, Vocabulary

_SMOOTHING = 10  # imagined samples of average content, added to each side of a ratio
_LARGEST_LOG_RATIO = 4


class Sample(NamedTuple):
    record: str
    terms: Collection[str]
    classes: Sequence[int]  # the true class is one of these
    weight: float = 1.0


class Settings(NamedTuple):
    classes: int
    cost: float  # the SVMs' C
    fact_value: float
    sharpness: float  # scales the SVMs' margins before the softmax
    balance: float = 0.0  # from 0, classes weigh as they come, to 1, all weigh the same
    fewest_records: int = 3  # a rarer term could give away one record's text


def fit(
    samples: Sequence[Sample], settings: Settings, vocabulary: Vocabulary | None = None
) -> LinearModel:
    """A sample that may be of several classes is a counter-example for the others only."""
    vocabulary = vocabulary or _vocabulary(samples, settings)
    rows, values = zip(*(vocabulary.vector(sample.terms) for sample in samples), strict=True)
    offsets = np.cumsum([0, *map(len, rows)])
    shape = (len(samples), len(vocabulary.rows))
    features = csr_matrix((np.concatenate(values), np.concatenate(rows), offsets), shape=shape)

    allowed = np.zeros((len(samples), settings.classes), dtype=bool)
    for index, sample in enumerate(samples):
        allowed[index, list(sample.classes)] = True
    certain = allowed.sum(axis=1) == 1
    sizes = allowed[certain].sum(axis=0)
    importance = np.array([sample.weight for sample in samples])
    importance[certain] *= allowed[certain] @ (sizes.mean() / sizes) ** settings.balance

    weights, bias = np.zeros((shape[1], settings.classes)), np.zeros(settings.classes)
    for target in range(settings.classes):
        usable = certain | ~allowed[:, target]
        known, positive = features[usable], allowed[usable, target]
        scale = _term_scale(known, positive)
        known.data *= scale[known.indices]
        svm = LinearSVC(C=settings.cost, tol=0.05, dual=True, max_iter=5000, random_state=0)
        svm.fit(known, positive, sample_weight=importance[usable])
        weights[:, target], bias[target] = svm.coef_[0] * scale, svm.intercept_[0]
    return LinearModel(vocabulary, weights * settings.sharpness, bias * settings.sharpness)


def _term_scale(features: csr_matrix, positive: NDArray[np.bool_]) -> NDArray[np.float64]:
    """The damped log ratio of a term's frequency in the class to its frequency outside."""
    overall = features.getnnz(axis=0)
    inside = features[positive].getnnz(axis=0)
    prior = _SMOOTHING * overall / len(positive)
    within = (inside + prior + 0.001) / (positive.sum() + _SMOOTHING)
    outside = (overall - inside + prior + 0.5) / ((~positive).sum() + _SMOOTHING)
    return np.minimum(np.abs(np.log(within / outside)), _LARGEST_LOG_RATIO) ** 0.7 + 0.2


def _vocabulary(samples: Sequence[Sample], settings: Settings) -> Vocabulary:
    by_record: defaultdict[str, set[str]] = defaultdict(set)
    for sample in samples:
        by_record[sample.record].update(sample.terms)
    counts = Counter(term for terms in by_record.values() for term in terms)
    terms = sorted(term for term, count in counts.items() if count >= settings.fewest_records)
    idf = [0 if term[0] == FACT else 1 + np.log(len(by_record) / counts[term]) for term in terms]
    # More marks, more weight: "##" is for the few facts that nearly settle the class.
    facts = [settings.fact_value * (len(term) - len(term.lstrip(FACT))) ** 2 for term in terms]
    return Vocabulary({term: row for row, term in enumerate(terms)}, np.array(idf), np.array(facts))
