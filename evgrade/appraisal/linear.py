"""The linear classifier that appraisal's three models share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from evgrade.learning.model_files import read_model, write_model

PACKAGED = Path(__file__).parent / "packaged"
FACT = "#"  # marks a term that counts in full, however long the text is


@dataclass(frozen=True)
class Vocabulary:
    """Turns terms into a sparse vector: facts as they are, words as unit-length IDF weights."""

    rows: dict[str, int]
    idf: NDArray[np.float64]  # 0 for a fact
    fact_value: float

    def vector(self, terms: Iterable[str]) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        known = set(map(self.rows.get, terms))
        rows = np.sort(np.array([row for row in known if row is not None], dtype=np.intp))
        idf = self.idf[rows]
        return rows, np.where(idf > 0, idf / (np.sqrt(idf @ idf) or 1), self.fact_value)


@dataclass(frozen=True)
class LinearModel:
    vocabulary: Vocabulary
    weights: NDArray[np.float64]  # (terms, classes)
    bias: NDArray[np.float64]

    def probabilities(self, terms: Iterable[str]) -> list[float]:
        rows, values = self.vocabulary.vector(terms)
        scores = values @ self.weights[rows] + self.bias
        odds = np.exp(scores - scores.max())
        return (odds / odds.sum()).tolist()

    def weight_of(self, words: Sequence[str], target: int) -> float:
        """How strongly these words speak for one class."""
        rows = self.vocabulary.rows
        return float(self.weights[[rows[word] for word in words if word in rows], target].sum())

    def save(self, folder: Path) -> None:
        arrays = {
            "terms": np.frombuffer("\n".join(self.vocabulary.rows).encode(), dtype=np.uint8),
            "idf": self.vocabulary.idf.astype(np.float16),
            "weights": self.weights.astype(np.float16),
            "bias": self.bias,
        }
        write_model(folder, "appraisal-linear", {"fact_value": self.vocabulary.fact_value}, arrays)

    @classmethod
    def load(cls, folder: Path) -> "LinearModel":
        settings, arrays = read_model(folder)
        terms = arrays["terms"].tobytes().decode().split("\n")
        rows = {term: row for row, term in enumerate(terms)}
        vocabulary = Vocabulary(rows, arrays["idf"].astype(float), settings["fact_value"])
        return cls(vocabulary, arrays["weights"].astype(float), arrays["bias"])


@cache
def packaged(name: str) -> LinearModel:
    return LinearModel.load(PACKAGED / name)
