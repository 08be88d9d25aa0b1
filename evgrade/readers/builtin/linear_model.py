"""The linear model that every learned finder uses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from math import fsum, sqrt
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evgrade.learning.calibration import softmax
from evgrade.learning.model_files import Arrays, read_kind, read_model, write_model

PACKAGED = Path(__file__).parent / "packaged"
FACT = "#"  # marks a term that counts in full, however long the text is
_KIND = "appraisal-linear"
_TELLING_TERMS = 30

Terms = set[str]
Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


class TermVocabulary:
    """Turns terms into sparse vectors: facts as they are, words as unit-length IDF weights."""

    def __init__(self, terms: Sequence[str], idf: Floats, facts: Floats) -> None:
        self.terms = terms
        self.idf, self.facts = idf, facts  # each is 0 where the other applies
        # A term in a set has its hash already, and an array finds many faster than a dict does.
        hashes = np.fromiter(map(hash, terms), np.int64, len(terms))
        order = hashes.argsort()
        self._hashes = np.append(hashes[order], np.iinfo(np.int64).max)
        self._columns = np.append(order, 0)

    def vector(self, terms: Terms) -> tuple[Indices, Floats]:
        """Return the known terms' columns and values, in an order that no hash seed changes."""
        hashes = np.fromiter(map(hash, terms), np.int64, len(terms))
        hashes.sort()
        at = self._hashes.searchsorted(hashes)
        columns = self._columns[at[self._hashes[at] == hashes]]
        columns.sort()
        idf = self.idf[columns]
        return columns, idf / max(sqrt(idf @ idf), 1e-9) + self.facts[columns]

    def entries(self, rows: Sequence[Terms]) -> tuple[Indices, Indices, Floats]:
        """Vectorise many sets of terms, as the row, column and value of each sparse entry."""
        sizes = list(map(len, rows))
        hashes = np.fromiter(map(hash, chain.from_iterable(rows)), np.int64, sum(sizes))
        at = self._hashes.searchsorted(hashes)
        keys = np.arange(len(rows)).repeat(sizes) << 32 | self._columns[at]
        keys = np.sort(keys[self._hashes[at] == hashes])
        owners, columns = keys >> 32, keys & 0xFFFFFFFF
        idf = self.idf[columns]
        lengths = np.sqrt(np.bincount(owners, idf * idf))[owners]
        return owners, columns, idf / np.maximum(lengths, 1e-9) + self.facts[columns]


class ClassScores(NamedTuple):
    """A record's margin for each class, and the terms that they came from."""

    margins: Floats
    vocabulary: TermVocabulary
    columns: Indices
    values: Floats
    weights: NDArray[np.float32]

    def strongest_row(self, rows: Sequence[Terms], target: int) -> int:
        """Return the index of the row whose terms contributed most to the target class."""
        shares = self.values * self.weights[:, target]
        best = shares.argsort(kind="stable")[-_TELLING_TERMS:]
        terms = map(self.vocabulary.terms.__getitem__, self.columns[best].tolist())
        telling = dict(zip(terms, shares[best].tolist(), strict=True))
        names = set(telling)
        sums = [fsum(map(telling.__getitem__, names & row)) for row in rows]
        return sums.index(max(sums))


@dataclass(frozen=True)
class LinearModel:
    """A logistic regression, with weights for each class or one column to rank candidates."""

    vocabulary: TermVocabulary
    weights: NDArray[np.float32]  # (terms, classes)
    bias: Floats

    def score(self, terms: Terms) -> "ClassScores":
        """Compute each class's margin for one record's terms."""
        columns, values = self.vocabulary.vector(terms)
        weights = self.weights.take(columns, axis=0)
        return ClassScores(values @ weights + self.bias, self.vocabulary, columns, values, weights)

    def margins(self, terms: Terms) -> Floats:
        return self.score(terms).margins

    def rank(self, candidates: Sequence[Terms]) -> Floats:
        """Compute the probability that each candidate is the right one."""
        owners, columns, values = self.vocabulary.entries(candidates)
        return softmax(np.bincount(owners, values * self.weights[columns, 0], len(candidates)))

    def save(self, folder: Path) -> None:
        arrays: Arrays = {
            "terms": np.frombuffer("\n".join(self.vocabulary.terms).encode(), dtype=np.uint8),
            "idf": self.vocabulary.idf.astype(np.float16),
            "facts": self.vocabulary.facts,
            "weights": self.weights.astype(np.float16),
            "bias": self.bias,
        }
        write_model(folder, _KIND, {}, arrays)

    @classmethod
    def load(cls, folder: Path) -> "LinearModel":
        _, arrays = read_model(folder)
        terms = arrays["terms"].tobytes().decode().split("\n")
        vocabulary = TermVocabulary(terms, arrays["idf"].astype(float), arrays["facts"])
        return cls(vocabulary, arrays["weights"].astype(np.float32), arrays["bias"])


Models = Mapping[str, LinearModel]  # by the finding that each is for


def load_models(folder: Path) -> Models:
    """Load each finder's model from its subfolder."""
    linear = (each for each in folder.iterdir() if each.is_dir() and read_kind(each) == _KIND)
    return {each.name: LinearModel.load(each) for each in linear}


@cache
def packaged_models() -> Models:
    return load_models(PACKAGED)
