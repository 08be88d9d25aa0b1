"""The linear model that every learned finder uses."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, repeat
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from evgrade.learning.model_files import Arrays, read_model, write_model

PACKAGED = Path(__file__).parent / "packaged"
FACT = "#"  # marks a term that counts in full, however long the text is

Terms = set[str]
Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Vocabulary:
    """Turns terms into sparse vectors: facts as they are, words as unit-length IDF weights."""

    columns: dict[str, int]
    idf: Floats  # 0 for a fact
    facts: Floats  # 0 for a word

    def look_up(self, rows: Sequence[Terms]) -> tuple[Indices, Indices]:
        """The row and column of each known term, in an order that no hash seed changes."""
        terms = chain.from_iterable(rows)
        columns = np.fromiter(map(self.columns.get, terms, repeat(-1)), np.intp)
        owners = np.repeat(np.arange(len(rows)), list(map(len, rows)))
        keys = np.sort((owners << 32 | columns)[columns >= 0])
        return keys >> 32, keys & 0xFFFFFFFF

    def entries(self, rows: Sequence[Terms]) -> tuple[Indices, Indices, Floats]:
        owners, columns = self.look_up(rows)
        idf = self.idf[columns]
        lengths = np.sqrt(np.bincount(owners, idf * idf))[owners]
        return owners, columns, idf / np.maximum(lengths, 1e-9) + self.facts[columns]


@dataclass(frozen=True)
class LinearModel:
    """Has a column of weights for each class, or a single one with which to rank options."""

    vocabulary: Vocabulary
    weights: NDArray[np.float32]  # (terms, classes)
    bias: Floats

    def margins(self, terms: Terms) -> Floats:
        _, columns, values = self.vocabulary.entries([terms])
        return values @ self.weights[columns] + self.bias

    def rank(self, options: Sequence[Terms]) -> Floats:
        """The probability that each option is the right one."""
        owners, columns, values = self.vocabulary.entries(options)
        return softmax(np.bincount(owners, values * self.weights[columns, 0], len(options)))

    def strongest(self, rows: Sequence[Terms], target: int) -> int:
        """Which of the rows speaks most for one class."""
        owners, columns, values = self.vocabulary.entries(rows)
        return int(np.bincount(owners, values * self.weights[columns, target], len(rows)).argmax())

    def save(self, folder: Path) -> None:
        arrays: Arrays = {
            "terms": np.frombuffer("\n".join(self.vocabulary.columns).encode(), dtype=np.uint8),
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
        columns = {term: column for column, term in enumerate(terms)}
        vocabulary = Vocabulary(columns, arrays["idf"].astype(float), arrays["facts"])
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
