"""The packaged vocabulary: terms' IDF and vectors, and abbreviations' long forms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from evgrade.learning.model_files import Arrays, read_model, write_model

PACKAGED = Path(__file__).parent / "packaged" / "vocabulary"
_STEPS = 127  # a vector is stored in signed bytes


@dataclass(frozen=True)
class Vocabulary:
    """Terms with their IDF and vectors. The arrays' extra last row is any unknown term's."""

    rows: Mapping[str, int]  # the commonest term first
    idf: NDArray[np.float32]
    vectors: NDArray[np.float32]  # of unit length, or zero for a term too rare to have one
    long_forms: Mapping[str, str]  # by abbreviation, both as stems

    def rows_of(self, terms: Sequence[str]) -> list[int]:
        """Find each term's row in the arrays."""
        return [self.rows.get(term, -1) for term in terms]

    def rarity(self, term: str) -> float:
        """Look up a term's inverse document frequency."""
        return float(self.idf[self.rows.get(term, -1)])

    def save(self, folder: Path) -> None:
        arrays: Arrays = {
            "terms": _lines_to_array(list(self.rows)),
            "idf": self.idf.astype(np.float16),
            "vectors": np.round(self.vectors * _STEPS).astype(np.int8),
            "abbreviations": _lines_to_array(list(self.long_forms)),
            "long_forms": _lines_to_array(list(self.long_forms.values())),
        }
        write_model(folder, "vocabulary", {}, arrays)

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        _, arrays = read_model(folder)
        short, long = (
            _array_to_lines(arrays["abbreviations"]),
            _array_to_lines(arrays["long_forms"]),
        )
        return cls(
            {term: row for row, term in enumerate(_array_to_lines(arrays["terms"]))},
            arrays["idf"].astype(np.float32),
            np.divide(arrays["vectors"], _STEPS, dtype=np.float32),
            dict(zip(short, long, strict=True)),
        )


@cache
def packaged_vocabulary() -> Vocabulary:
    return Vocabulary.load(PACKAGED)


def _lines_to_array(lines: Sequence[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\n".join(lines).encode(), dtype=np.uint8)


def _array_to_lines(array: NDArray[np.uint8]) -> list[str]:
    return array.tobytes().decode().splitlines()
