"""Fitting a linear model to labels that may only narrow the class down."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import softmax

from evgrade.appraisal.linear import FACT, LinearModel, Vocabulary

FEWEST_RECORDS = 3  # a rarer term could give away one record's text


class Sample(NamedTuple):
    record: str
    terms: Collection[str]
    classes: Sequence[int]  # the true class is one of these
    weight: float = 1.0


class Settings(NamedTuple):
    classes: int
    penalty: float
    fact_value: float


def fit(samples: Sequence[Sample], settings: Settings) -> LinearModel:
    """Softmax regression that maximises the summed probability of each sample's classes."""
    vocabulary = _vocabulary(samples, settings.fact_value)
    rows, values = zip(*(vocabulary.vector(sample.terms) for sample in samples), strict=True)
    offsets = np.cumsum([0, *map(len, rows)])
    shape = (len(samples), len(vocabulary.rows))
    features = csr_matrix((np.concatenate(values), np.concatenate(rows), offsets), shape=shape)
    allowed = np.zeros((len(samples), settings.classes))
    for index, sample in enumerate(samples):
        allowed[index, list(sample.classes)] = 1
    importance = np.array([sample.weight for sample in samples])

    def loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        table = flat.reshape(-1, settings.classes)
        weights, bias = table[:-1], table[-1]
        probabilities = softmax(features @ weights + bias, axis=1)
        right = probabilities * allowed
        likelihood = right.sum(axis=1) + 1e-300
        errors = (probabilities - right / likelihood[:, None]) * importance[:, None]
        value = settings.penalty / 2 * np.vdot(weights, weights) - importance @ np.log(likelihood)
        gradient = np.vstack([features.T @ errors + settings.penalty * weights, errors.sum(axis=0)])
        return float(value), gradient.ravel()

    start = np.zeros((shape[1] + 1) * settings.classes)
    options = {"maxiter": 150, "maxcor": 5, "ftol": 1e-5}
    table = minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
    table = table.reshape(-1, settings.classes)
    return LinearModel(vocabulary, table[:-1], table[-1])


def _vocabulary(samples: Sequence[Sample], fact_value: float) -> Vocabulary:
    by_record: defaultdict[str, set[str]] = defaultdict(set)
    for sample in samples:
        by_record[sample.record].update(sample.terms)
    counts = Counter(term for terms in by_record.values() for term in terms)
    # Common terms carry the signal, so larger corpora can afford a higher floor.
    fewest = max(FEWEST_RECORDS, len(by_record) // 700)
    terms = sorted(
        term for term, n in counts.items() if n >= (FEWEST_RECORDS if term[0] == FACT else fewest)
    )
    idf = [0 if term[0] == FACT else 1 + np.log(len(by_record) / counts[term]) for term in terms]
    return Vocabulary({term: row for row, term in enumerate(terms)}, np.array(idf), fact_value)
