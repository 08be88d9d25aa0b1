"""The linear model that every learned finder uses."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from math import fsum, sqrt
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evgrade.learning.model_files import Arrays, read_model, write_model

PACKAGED = Path(__file__).parent / "packaged"
FACT = "#"  # marks a term that counts in full, however long the text is
_TELLING_TERMS = 30

Terms = set[str]
Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


class Vocabulary:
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
        """The known terms' columns and values, in an order that no hash seed changes."""
        hashes = np.fromiter(map(hash, terms), np.int64, len(terms))
        hashes.sort()
        at = self._hashes.searchsorted(hashes)
        columns = self._columns[at[self._hashes[at] == hashes]]
        columns.sort()
        idf = self.idf[columns]
        return columns, idf / max(sqrt(idf @ idf), 1e-9) + self.facts[columns]

    def entries(self, rows: Sequence[Terms]) -> tuple[Indices, Indices, Floats]:
        """The same for many rows, with the row of each entry first."""
        sizes = list(map(len, rows))
        hashes = np.fromiter(map(hash, chain.from_iterable(rows)), np.int64, sum(sizes))
        at = self._hashes.searchsorted(hashes)
        keys = np.arange(len(rows)).repeat(sizes) << 32 | self._columns[at]
        keys = np.sort(keys[self._hashes[at] == hashes])
        owners, columns = keys >> 32, keys & 0xFFFFFFFF
        idf = self.idf[columns]
        lengths = np.sqrt(np.bincount(owners, idf * idf))[owners]
        return owners, columns, idf / np.maximum(lengths, 1e-9) + self.facts[columns]


class Weighing(NamedTuple):
    """A record's margin for each class, and the terms that they came from."""

    margins: Floats
    vocabulary: Vocabulary
    columns: Indices
    values: Floats
    weights: NDArray[np.float32]

    def strongest(self, rows: Sequence[Terms], target: int) -> int:
        """Which of the rows has most of the terms that spoke for one class."""
        shares = self.values * self.weights[:, target]
        best = shares.argsort(kind="stable")[-_TELLING_TERMS:]
        terms = map(self.vocabulary.terms.__getitem__, self.columns[best].tolist())
        telling = dict(zip(terms, shares[best].tolist(), strict=True))
        names = set(telling)
        sums = [fsum(map(telling.__getitem__, names & row)) for row in rows]
        return sums.index(max(sums))


@dataclass(frozen=True)
class LinearModel:
    """Has a column of weights for each class, or a single one with which to rank options."""

    vocabulary: Vocabulary
    weights: NDArray[np.float32]  # (terms, classes)
    bias: Floats

    def weigh(self, terms: Terms) -> "Weighing":
        columns, values = self.vocabulary.vector(terms)
        weights = self.weights.take(columns, axis=0)
        return Weighing(values @ weights + self.bias, self.vocabulary, columns, values, weights)

    def margins(self, terms: Terms) -> Floats:
        return self.weigh(terms).margins

    def rank(self, options: Sequence[Terms]) -> Floats:
        """The probability that each option is the right one."""
        owners, columns, values = self.vocabulary.entries(options)
        return softmax(np.bincount(owners, values * self.weights[columns, 0], len(options)))

    def save(self, folder: Path) -> None:
        arrays: Arrays = {
            "terms": np.frombuffer("\n".join(self.vocabulary.terms).encode(), dtype=np.uint8),
            "idf": self.vocabulary.idf.astype(np.float16),
            "facts": self.vocabulary.facts,
            "weights": self.weights.astype(np.float16),
            "bias": self.bias,
        }
        write_model(folder, "appraisal-linear", {}, arrays)

    @classmethod
    def load(cls, folder: Path) -> "LinearModel":
        _, arrays = read_model(folder)
        terms = arrays["terms"].tobytes().decode().split("\n")
        vocabulary = Vocabulary(terms, arrays["idf"].astype(float), arrays["facts"])
        return cls(vocabulary, arrays["weights"].astype(np.float32), arrays["bias"])


Models = Mapping[str, LinearModel]  # by the finding that each is for


def softmax(margins: Iterable[float] | NDArray[np.generic]) -> Floats:
    values = np.asarray(margins, dtype=float)
    odds = np.exp(values - values.max())
    return odds / odds.sum()


def load_models(folder: Path) -> Models:
    return {each.name: LinearModel.load(each) for each in folder.iterdir() if each.is_dir()}


@cache
def packaged_models() -> Models:
    return load_models(PACKAGED)
