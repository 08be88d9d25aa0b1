"""Learns word vectors, and the roles that headings name, from records without PIBOSO labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from evgrade.domain.errors import InputError
from evgrade.sentences.abstracts import Abstract
from evgrade.sentences.batch import Batch
from evgrade.sentences.feature_sets import ROLE_SETS
from evgrade.sentences.roles import ROLES, role_of
from evgrade.sentences.stack import Stack
from evgrade.sentences.training.fitting import (
    DesignMatrix,
    WordVectors,
    choose_vocabulary,
    term_matrix,
)
from evgrade.sentences.training.network import Network

MIN_STRUCTURED = 20
DIMENSIONS = 128


class Pretrained(NamedTuple):
    roles: Stack
    vectors: WordVectors


def pretrain(abstracts: Sequence[Abstract]) -> Pretrained:
    structured = [one for one in abstracts if one.headings and all(map(role_of, one.headings))]
    if len(structured) < MIN_STRUCTURED:
        raise InputError(
            f"Only {len(structured)} of the records have section headings; {MIN_STRUCTURED} are "
            "needed, and thousands help. Give more, or leave out --records."
        )
    return Pretrained(fit_roles(structured), fit_word_vectors(Batch(abstracts)))


def fit_roles(abstracts: Sequence[Abstract]) -> Stack:
    """Fit a model that tells from the text alone under which heading a sentence would stand."""
    batch = Batch(abstracts)
    roles = np.array([role_of(heading) for one in abstracts for heading in one.headings])
    design = DesignMatrix(batch, ROLE_SETS, None)
    network = Network(members=1, penalty=0.05, epochs=12)
    classifier = design.classifier(network, len(ROLES), folds=3)
    return design.export(
        classifier.fit(design.matrix(batch), roles[:, None] == np.array(ROLES), batch.groups)
    )


def fit_word_vectors(batch: Batch) -> WordVectors:
    """Fit word vectors by a truncated SVD of the mutual information of words in a sentence."""
    vocabulary = choose_vocabulary(batch, "words")
    present = term_matrix(batch, "words", vocabulary).sign()
    together = (present.T @ present).tocoo()
    totals = np.ravel(together.sum(axis=1))
    smoothed = totals**0.75 / np.sum(totals**0.75)  # or rare words would dominate
    information = np.log(together.data / totals[together.row] / smoothed[together.col])
    information[together.row == together.col] = 0
    matrix = sparse.csr_matrix((information.clip(0).astype("f4"), (together.row, together.col)))
    matrix.eliminate_zeros()
    left, sizes, _ = randomized_svd(matrix, DIMENSIONS, n_iter=3, random_state=0)
    return WordVectors(vocabulary, normalize(left * sizes**0.5))
