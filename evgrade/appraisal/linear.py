"""The linear classifier that appraisal's models share."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from evgrade.learning.model_files import Arrays, read_model, write_model

PACKAGED = Path(__file__).parent / "packaged"
FACT = "#"  # marks a term that counts in full, however long the text is


@dataclass(frozen=True)
class Vocabulary:
    """Turns terms into a sparse vector: facts as they are, words as unit-length IDF weights."""

    rows: dict[str, int]
    idf: NDArray[np.float64]  # 0 for a fact
    facts: NDArray[np.float64]  # 0 for a word

    def vector(self, terms: Iterable[str]) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        known = set(map(self.rows.get, terms)) - {None}
        rows = np.sort(np.fromiter(known, dtype=np.intp, count=len(known)))
        idf = self.idf[rows]
        return rows, idf / (np.sqrt(idf @ idf) or 1) + self.facts[rows]


@dataclass(frozen=True)
class LinearModel:
    vocabulary: Vocabulary
    weights: NDArray[np.float64]  # (terms, classes)
    bias: NDArray[np.float64]

    def margins(self, terms: Iterable[str]) -> list[float]:
        rows, values = self.vocabulary.vector(terms)
        return (values @ self.weights.take(rows, axis=0) + self.bias).tolist()

    def scores(self, terms: Iterable[str]) -> list[float]:
        return softmax(self.margins(terms))

    def weight_of(self, words: Iterable[str], target: int) -> float:
        """How strongly these words speak for one class."""
        rows = self.vocabulary.rows
        return float(self.weights[[rows[word] for word in words if word in rows], target].sum())

    def followed_by(self, second: "LinearModel") -> "LinearModel":
        """One model with the classes of both, which must share a vocabulary."""
        weights = np.hstack([self.weights, second.weights])
        return LinearModel(self.vocabulary, weights, np.hstack([self.bias, second.bias]))

    def save(self, folder: Path) -> None:
        arrays: Arrays = {
            "terms": np.frombuffer("\n".join(self.vocabulary.rows).encode(), dtype=np.uint8),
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
        rows = {term: row for row, term in enumerate(terms)}
        vocabulary = Vocabulary(rows, arrays["idf"].astype(float), arrays["facts"])
        return cls(vocabulary, arrays["weights"].astype(float), arrays["bias"])


def softmax(margins: Sequence[float]) -> list[float]:
    largest = max(margins)
    odds = [math.exp(margin - largest) for margin in margins]
    return [each / sum(odds) for each in odds]


@cache
def packaged(name: str) -> LinearModel:
    return LinearModel.load(PACKAGED / name)
