"""Whether studies are on the subject of items' wording. The answer never changes a grade."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from evgrade.groups import Array, Groups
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


def study_terms(publications: Iterable[Publication]) -> list[Terms]:
    """Work out what `find_strays` needs of each study. Callers cache these."""
    each, (keys, weights, meanings) = _weigh(list(map(record_terms, publications)))
    return list(map(Terms, each.split(keys), each.split(weights), meanings))


def find_strays(wordings: Sequence[Wording], studies: Sequence[Terms], each: Groups) -> Array:
    """Mark the studies that are off their item's topic, unless its wording names no subject."""
    counted = [wording_terms(*wording) for wording in wordings]
    has_subject = np.array([not counts.keys() <= METHOD_TERMS for counts in counted], bool)
    relevance = topic_features(counted, studies, each) @ WEIGHTS
    return has_subject[each.owner] & (relevance < LEAST_RELEVANCE)


def topic_features(
    wordings: Sequence[Counter[str]], studies: Sequence[Terms], each: Groups
) -> Array:
    """Compare each study with its item's wording: shared words, related words, and the wording's
    length, since a long one shares more by chance.
    """
    each_wording, ours = _weigh(wordings)
    keys, weights, meanings = zip(*studies, strict=True)
    # With its study's number in front, each term can be found in one sorted array.
    theirs = np.concatenate([*keys, [-1]])
    theirs[:-1] |= Groups.of(keys).owner << _KEY_BITS
    pairs, terms = each_wording.take(each.owner)
    sought = pairs.owner << _KEY_BITS | ours.keys[terms]
    found = np.searchsorted(theirs[:-1], sought)
    products = ours.weights[terms] * np.concatenate([*weights, np.zeros(1, np.float32)])[found]
    shared = pairs.total(products * (theirs[found] == sought))
    related = np.einsum("ij,ij->i", ours.meaning[each.owner], np.array(meanings))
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
