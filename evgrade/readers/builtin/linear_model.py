"""The linear model that every learned finder uses."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from more_itertools import chunked
from numpy.typing import NDArray

from evgrade.groups import Groups
from evgrade.learning.model_files import Arrays, read_kind, read_model, write_model
from evgrade.tokens import Tokens, known_terms

PACKAGED = Path(__file__).parent / "packaged"
FACT = "#"  # marks a term that counts in full, however long the text is
_KIND = "appraisal-linear"
_TELLING_TERMS = 30
RECORDS_AT_ONCE = 32  # bounds the memory that spelt-out terms take

Terms = set[str]
Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


class TermVocabulary:
    """Turns terms into sparse vectors: facts as they are, words as unit-length IDF weights."""

    def __init__(self, terms: Sequence[str], idf: Floats, facts: Floats) -> None:
        self.terms = terms
        self.idf, self.facts = idf, facts  # each is 0 where the other applies
        self._columns = dict(zip(terms, range(len(terms)), strict=True))

    def find(self, terms: Iterable[Tokens]) -> tuple[Indices, Indices]:
        """Give the row and column of each known term, in an order that no hash seed changes."""
        return known_terms(terms, self._columns)

    def entries(self, terms: Iterable[Tokens]) -> tuple[Indices, Indices, Floats]:
        """Vectorise rows of terms, as the row, column and value of each sparse entry."""
        rows, columns = self.find(terms)
        idf = self.idf[columns]
        lengths = np.maximum(np.sqrt(np.bincount(rows, idf * idf)), 1e-9)
        return rows, columns, idf / lengths[rows] + self.facts[columns]


class ClassScores(NamedTuple):
    """Each record's margin for each class, and the sparse entries that they came from."""

    margins: Floats  # (records, classes)
    records: Groups  # of the entries
    columns: Indices
    values: Floats
    weights: NDArray[np.float32]  # (entries, classes)

    def telling_shares(self, record: int, target: int, columns: Indices) -> Floats:
        """Give what these of a record's terms add to a class, or 0 if not among its strongest."""
        own = self.records.span(record)
        shares = self.values[own] * self.weights[own, target]
        shares[shares.argsort(kind="stable")[:-_TELLING_TERMS]] = 0
        return shares[self.columns[own].searchsorted(columns)]


@dataclass(frozen=True)
class LinearModel:
    """A logistic regression, with weights for each class or one column to rank candidates."""

    vocabulary: TermVocabulary
    weights: NDArray[np.float32]  # (terms, classes)
    bias: Floats

    def score(self, terms: Iterable[Tokens], records: int) -> ClassScores:
        """Compute each class's margin for each record, which is a row of the terms."""
        rows, columns, values = self.vocabulary.entries(terms)
        each, weights = Groups(np.bincount(rows, minlength=records)), self.weights.take(columns, 0)
        sums = list(map(np.dot, each.split(values), each.split(weights)))
        margins = np.reshape(sums, (records, len(self.bias))) + self.bias
        return ClassScores(margins, each, columns, values, weights)

    def margins(self, records: Iterable[Terms]) -> Floats:
        parts = chunked(records, RECORDS_AT_ONCE)
        margins = [self.score([Tokens.listed(some)], len(some)).margins for some in parts]
        return np.vstack([np.empty((0, len(self.bias))), *margins])

    def rank(self, choices: Sequence[Sequence[Terms]]) -> list[list[float]]:
        """Compute, for each choice, the probability that each candidate is the right one."""
        each, candidates = Groups.of(choices), list(chain.from_iterable(choices))
        rows, columns, values = self.vocabulary.entries([Tokens.listed(candidates)])
        margins = np.bincount(rows, values * self.weights[columns, 0], len(candidates))
        odds = np.exp(margins - np.maximum.reduceat(margins, each.starts)[each.owner])
        return each.split((odds / each.total(odds)[each.owner]).tolist())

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
