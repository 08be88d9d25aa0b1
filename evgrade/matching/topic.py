"""Whether studies are on the subject of items' wording. The answer never changes a grade."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from evgrade.groups import Array, Columns, Groups
from evgrade.matching.words.terms import METHOD_TERMS
from evgrade.matching.words.text_vectors import record_terms, term_weights, wording_terms
from evgrade.matching.words.vocabulary import packaged_vocabulary
from evgrade.pubmed.publication import Publication

# A logistic regression on `topic_features`, with its cut-off.
# `benchmarks.accuracy.relevance` fits it.
WEIGHTS = (17.55, 9.82, -1.36)
LEAST_RELEVANCE = 5.44
_KEY_BITS = 42

Wording = tuple[str | None, str | None]  # a question and a recommendation


class Terms(NamedTuple):
    """A text's terms, for this process alone: it numbers rare ones by their hash."""

    keys: Array  # sorted
    weights: Array  # TF-IDF, of unit length
    meaning: Array  # the terms' vectors, summed and of unit length


class _WeightedTerms(Columns):
    keys: Array  # with their study's row in front, so that all are in one sorted array
    weights: Array


class StudyTerms(Columns):
    """What `find_strays` needs of studies, with a row for each. Callers keep one."""

    meanings: Array

    def __init__(self) -> None:
        self._terms = _WeightedTerms()

    def add(self, publications: Iterable[Publication]) -> Array:
        """Add studies, and give their rows."""
        each, (keys, weights, meanings) = _weigh(list(map(record_terms, publications)))
        rows = self.append(meanings=meanings)
        self._terms.append(keys=rows[each.owner] << _KEY_BITS | keys, weights=weights)
        return rows

    def weights_of(self, rows: Array, keys: Array) -> Array:
        """Look up each term's weight in the study beside it: 0 if that lacks it."""
        sought, size = rows << _KEY_BITS | keys, self._terms.size
        if not size:
            return np.zeros(len(sought), np.float32)
        found = np.searchsorted(self._terms.keys[: size - 1], sought)
        return self._terms.weights[found] * (self._terms.keys[found] == sought)


def find_strays(
    wordings: Sequence[Wording], studies: StudyTerms, rows: Array, each: Groups
) -> Array:
    """Mark the studies that are off their item's topic, unless its wording names no subject."""
    counted = [wording_terms(*wording) for wording in wordings]
    has_subject = np.array([not counts.keys() <= METHOD_TERMS for counts in counted], bool)
    relevance = topic_features(counted, studies, rows, each) @ WEIGHTS
    return has_subject[each.owner] & (relevance < LEAST_RELEVANCE)


def topic_features(
    wordings: Sequence[Counter[str]], studies: StudyTerms, rows: Array, each: Groups
) -> Array:
    """Compare each study with its item's wording: shared words, related words, and the wording's
    length, since a long one shares more by chance.
    """
    each_wording, ours = _weigh(wordings)
    pairs, terms = each_wording.take(each.owner)
    theirs = studies.weights_of(rows[pairs.owner], ours.keys[terms])
    shared = pairs.total(ours.weights[terms] * theirs)
    related = np.einsum("ij,ij->i", ours.meaning[each.owner], studies.meanings[rows])
    return np.column_stack([np.sqrt(shared), related, np.log1p(pairs.sizes)])


def _weigh(texts: Sequence[Counter[str]]) -> tuple[Groups, Terms]:
    """Weigh many texts' terms at once. Keys and weights are flat, and meanings a row for each."""
    vocabulary, each = packaged_vocabulary(), Groups.of(texts)
    terms = list(chain.from_iterable(texts))
    rows = np.array(vocabulary.rows_of(terms), int)
    keys, rare = rows.copy(), np.flatnonzero(rows < 0)
    hashes = np.array([hash(terms[at]) for at in rare.tolist()], int)
    keys[rare] = len(vocabulary.idf) + hashes % 2 ** (_KEY_BITS - 1)
    weights = term_weights(chain.from_iterable(map(Counter.values, texts)), rows)
    meanings = np.zeros((len(texts), vocabulary.vectors.shape[1]), np.float32)
    for size in np.unique(each.sizes):
        same = np.flatnonzero(each.sizes == size)
        block = each.starts[same, None] + np.arange(size)
        meanings[same] = (weights[block][:, None] @ vocabulary.vectors[rows[block]])[:, 0]
    meanings /= np.linalg.norm(meanings, axis=1, keepdims=True).clip(1e-30)
    weights /= np.sqrt(each.total(weights**2)).clip(1e-30)[each.owner]
    order = np.argsort(each.owner << _KEY_BITS | keys)
    return each, Terms(keys[order], weights[order], meanings)
