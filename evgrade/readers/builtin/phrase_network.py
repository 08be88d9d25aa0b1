"""A small convolutional network that scores every span of words as each kind of phrase."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import repeat
from pathlib import Path
from struct import Struct
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from evgrade.learning.calibration import Array
from evgrade.learning.model_files import read_model, write_model
from evgrade.readers.builtin.text.phrase_features import TERMS_OF_A_WORD, PhraseInput, word_terms

PACKAGED = Path(__file__).parent / "packaged" / "phrases"
# The last is any outcome that a sentence names, and not only the study's main one.
KINDS = ("population", "intervention", "comparator", "main_outcome", "outcome")
LONGEST_PHRASE = 14  # words
DILATIONS = (1, 2, 4, 1)
POOLED_BEFORE = 2  # the layer before which each word is told of its other mentions
_LAYERS = [[f"layer {layer} {side}" for side in "<=>"] for layer in range(len(DILATIONS))]
_ROWS = Struct(f"{TERMS_OF_A_WORD}i")  # small to cache, and quick to join into an array
Tensor = Any  # numpy's in use and torch's in training, so that the layers are written once


def word_scores(
    weights: Mapping[str, Tensor],
    embedded: Tensor,
    numeric: Tensor,
    pool: Callable[[Tensor], tuple[Tensor, Tensor]],
    rectify: Callable[[Tensor], Tensor],
    dropout: Callable[[Tensor], Tensor] = lambda values: values,
) -> Tensor:
    """Score each word as the start, the end and a part of each kind: (words, 3 * KINDS).

    `pool` averages rows over each word's mentions, and over its passage.
    """
    state = dropout(embedded) + numeric @ weights["numeric"]
    for layer, step in enumerate(DILATIONS):
        if layer == POOLED_BEFORE:
            by_stem, by_passage = pool(dropout(state))
            state = state + by_stem @ weights["stem"] + by_passage @ weights["passage"]
        before, own, after = (dropout(state) @ weights[name] for name in _LAYERS[layer])
        own += weights[f"layer {layer} bias"]
        own[step:] += before[:-step]
        own[:-step] += after[step:]
        state = state + rectify(own)
    return dropout(state) @ weights["output"]


def edge_scores(scores: Tensor) -> tuple[Tensor, Tensor]:
    """Score each word as a span's first and as its last: twice (words, KINDS).

    A span's score is the sum of these two and of the weight for its length.
    """
    start, end, inside = (scores[:, at::3] for at in range(3))
    running = inside.cumsum(0)
    return start - running + inside, end + running


def possible_spans(text: PhraseInput) -> Array:
    """Mark the spans of whole words and brackets in one passage: (LONGEST_PHRASE, words)."""
    place = text.passage * 1000 + text.depth
    return (_at_ends(place) == place) & _at_ends(text.may_end) & text.may_start


def _at_ends(values: Array) -> Array:
    """From (..., words), give the value at each span's last word: (..., LONGEST_PHRASE, words)."""
    beyond = np.zeros((*values.shape[:-1], LONGEST_PHRASE - 1), values.dtype)
    return sliding_window_view(np.concatenate([values, beyond], -1), values.shape[-1], -1)


def _pool(stems: Array, passages: Array, state: Array) -> tuple[Array, Array]:
    return _group_means(stems, state), _group_means(passages, state)


def _group_means(groups: Array, state: Array) -> Array:
    """Replace each row by the mean of its group. Most groups have one row, and need no sum."""
    sizes = np.bincount(groups).astype(np.float32)
    several = (sizes > 1).nonzero()[0]
    means = np.empty((len(sizes), state.shape[1]), np.float32)
    means[groups] = state
    means[several] = (groups == several[:, None]).astype(np.float32) @ state / sizes[several, None]
    return means.take(groups, axis=0)


class PhraseNetwork:
    """Trained weights. Row 0 of the embeddings is for unknown terms."""

    def __init__(self, terms: Sequence[str], weights: Mapping[str, Array]) -> None:
        self.terms, self.weights = terms, weights
        rows = {term: row for row, term in enumerate(terms, 1)}
        self._rows_of = lru_cache(maxsize=1 << 16)(
            lambda word: _ROWS.pack(*map(rows.get, word_terms(word), repeat(0)))
        )

    def term_rows(self, words: Iterable[str]) -> Array:
        """Give the rows in the embeddings of each word's terms."""
        rows = np.frombuffer(b"".join(map(self._rows_of, words)), np.int32)
        return rows.reshape(-1, TERMS_OF_A_WORD).astype(np.intp)

    def score(self, text: PhraseInput) -> Array:
        """Score every span: (KINDS, LONGEST_PHRASE, words). An impossible one gets -infinity."""
        rows = self.term_rows(text.words.names).T
        embedded = self.weights["embeddings"].take(rows, axis=0).sum(axis=0)
        first, last = np.empty((2, len(KINDS), len(text.stem)), np.float32)
        # NumPy compares with an array several times faster than with a number.
        zeros = np.zeros((text.records.sizes.max(), embedded.shape[1]), np.float32)
        # One record's matrices fit in the processor's cache, and round alike in any batch.
        for own in map(text.records.span, range(len(text.records))):
            groups = text.stem[own], text.passage[own] - text.passage[own.start]
            scores = word_scores(
                self.weights,
                embedded.take(text.words.ids[own], axis=0),
                text.numeric[own],
                partial(_pool, *groups),
                lambda values: np.maximum(values, zeros[: len(values)], out=values),
            )
            first.T[own], last.T[own] = edge_scores(scores)
        spans = first[:, None] + _at_ends(last)
        spans += self.weights["length"].T[:, :, None]
        spans += np.where(possible_spans(text), np.float32(0), np.float32(-np.inf))
        return spans

    def save(self, folder: Path) -> None:
        arrays = {name: values.astype(np.float16) for name, values in self.weights.items()}
        terms = np.frombuffer("\n".join(self.terms).encode(), np.uint8)
        write_model(folder, "phrase-network", {}, arrays | {"terms": terms})

    @classmethod
    def load(cls, folder: Path) -> "PhraseNetwork":
        arrays = dict(read_model(folder)[1])
        terms = arrays.pop("terms").tobytes().decode().split("\n")
        return cls(terms, {name: values.astype(np.float32) for name, values in arrays.items()})


@cache
def packaged_network() -> PhraseNetwork:
    return PhraseNetwork.load(PACKAGED)
