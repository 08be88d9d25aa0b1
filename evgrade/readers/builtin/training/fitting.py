"""Fits a finder's logistic regression, where a sample may have several right answers."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_matrix

from evgrade.readers.builtin.linear_model import FACT, Floats, LinearModel, Terms, TermVocabulary
from evgrade.tokens import Tokens

_SMOOTHING = 10  # imagined samples of average content, added to each side of a ratio
_LARGEST_LOG_RATIO = 4


class Sample(NamedTuple):
    """One training example: a row with a flag for each class, or a row for each candidate."""

    record: int  # its PMID, or a negative number if it has none
    rows: Sequence[Terms]
    right: Sequence[Sequence[bool]]  # the truth is one of these
    weight: float = 1.0


class FitSettings(NamedTuple):
    cost: float  # the inverse of the penalty on weights
    fact_value: float
    balance: float = 0.0  # from 0, classes weigh as they come, to 1, all weigh the same
    favours_telling_terms: bool = False
    fewest_records: int = 3  # a rarer term could give away one record's text
    iterations: int = 100


def fit(samples: Sequence[Sample], settings: FitSettings) -> LinearModel:
    """Fit a model that maximises the total probability of each sample's right answers."""
    vocabulary = _vocabulary(samples, settings)
    rows = [row for sample in samples for row in sample.rows]
    at, columns, values = vocabulary.entries([Tokens.listed(rows)])
    shape = len(rows), len(vocabulary.terms)
    features = csr_matrix((values.astype(np.float32), (at, columns)), shape=shape)
    right = np.array([flags for sample in samples for flags in sample.right])
    owners = np.repeat(np.arange(len(samples)), [len(sample.rows) for sample in samples])
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    importance = np.array([sample.weight for sample in samples], dtype=float)
    if settings.balance:
        shares = right / right.sum(axis=1, keepdims=True)
        factors = shares @ (importance @ shares + 1) ** -settings.balance
        importance *= factors / np.average(factors, weights=importance)
    scale = _term_scale(features, right) if settings.favours_telling_terms else 1
    transposed = features.T.tocsr()

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights, bias = np.split(flat.reshape(-1, right.shape[1]), [-1])
        margins = features @ (weights * scale).astype(np.float32) + bias
        odds = np.exp(margins - np.maximum.reduceat(margins.max(axis=1), starts)[owners, None])
        good = (odds + 1e-30) * right
        of_all, of_good = (np.add.reduceat(each.sum(axis=1), starts) for each in (odds, good))
        errors = odds / of_all[owners, None] - good / of_good[owners, None]
        errors *= importance[owners, None]
        slopes = (transposed @ errors.astype(np.float32)) * scale + weights / settings.cost
        value = importance @ np.log(of_all / of_good) + (weights**2).sum() / (2 * settings.cost)
        return value, np.vstack([slopes, errors.sum(axis=0)]).ravel()

    options = {"maxiter": settings.iterations, "maxcor": 5, "ftol": 1e-5}
    start = np.zeros((shape[1] + 1) * right.shape[1])
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
    weights, bias = np.split(best.reshape(-1, right.shape[1]), [-1])
    return LinearModel(vocabulary, (weights * scale).astype(np.float32), bias[0])


def _term_scale(features: csr_matrix, right: NDArray[np.bool_]) -> Floats:
    """Compute the damped log ratio of each term's frequency in a class to that outside it."""
    present, shares = features.sign().T, right / right.sum(axis=1, keepdims=True)
    inside, sizes = present @ shares, shares.sum(axis=0)
    overall = inside.sum(axis=1, keepdims=True)
    prior = _SMOOTHING * overall / len(right)
    within = (inside + prior + 0.001) / (sizes + _SMOOTHING)
    outside = (overall - inside + prior + 0.5) / (len(right) - sizes + _SMOOTHING)
    return np.minimum(np.abs(np.log(within / outside)), _LARGEST_LOG_RATIO) ** 0.7 + 0.2


def _vocabulary(samples: Sequence[Sample], settings: FitSettings) -> TermVocabulary:
    """Keep the terms that enough records have, and compute their weights."""
    by_record: defaultdict[int, Terms] = defaultdict(set)
    for sample in samples:
        by_record[sample.record].update(*sample.rows)
    counts = Counter(chain.from_iterable(by_record.values()))
    terms = sorted(term for term, count in counts.items() if count >= settings.fewest_records)
    marks = np.array([len(term) - len(term.lstrip(FACT)) for term in terms])
    idf = 1 + np.log(len(by_record) / np.array([counts[term] for term in terms]))
    # More marks, more weight: "##" is for the few facts that nearly settle the matter.
    facts = settings.fact_value * marks**2
    return TermVocabulary(terms, idf * (marks == 0), facts)
