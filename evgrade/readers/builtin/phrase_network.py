"""A small convolutional network that scores every span of words as each kind of phrase."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from evgrade.learning.calibration import Array
from evgrade.learning.model_files import read_model, write_model
from evgrade.readers.builtin.text.phrase_features import PhraseInput, word_terms

PACKAGED = Path(__file__).parent / "packaged" / "phrases"
# The last is any outcome that a sentence names, and not only the study's main one.
KINDS = ("population", "intervention", "comparator", "main_outcome", "outcome")
LONGEST_PHRASE = 14  # words
DILATIONS = (1, 2, 4, 1)
POOLED_BEFORE = 2  # the layer before which each word is told of its other mentions
Tensor = Any  # numpy's in use and torch's in training, so that the layers are written once


def word_scores(
    weights: Mapping[str, Tensor],
    embedded: Tensor,
    numeric: Tensor,
    pool: Callable[[Tensor], tuple[Tensor, Tensor]],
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
        before, own, after = (dropout(state) @ weights[f"layer {layer} {side}"] for side in "<=>")
        own = own + weights[f"layer {layer} bias"]
        own[step:] += before[:-step]
        own[:-step] += after[step:]
        state = state + own.clip(min=0)
    return dropout(state) @ weights["output"]


def span_scores(weights: Mapping[str, Tensor], scores: Tensor, ends: Tensor) -> Tensor:
    """Score the span from each word to each of its `ends`: (words, LONGEST_PHRASE, KINDS)."""
    start, end, inside = (scores[:, at::3] for at in range(3))
    running = inside.cumsum(0)
    return (start - running + inside)[:, None] + (end + running)[ends] + weights["length"]


def possible_spans(text: PhraseInput) -> tuple[Array, Array]:
    """Give each span's last word, and whether it is whole words and brackets in one passage."""
    reach = np.arange(len(text.words))[:, None] + np.arange(LONGEST_PHRASE)
    ends = reach.clip(max=len(text.words) - 1)
    place = text.passage * 1000 + text.depth
    possible = (place[ends] == place[:, None]) & text.may_end[ends] & (reach == ends)
    return ends, possible & text.may_start[:, None]


class PhraseNetwork:
    """Trained weights. Row 0 of the embeddings is for unknown terms."""

    def __init__(self, terms: Sequence[str], weights: Mapping[str, Array]) -> None:
        self.terms, self.weights = terms, weights
        rows = {term: row for row, term in enumerate(terms, 1)}
        self.rows_of = lru_cache(maxsize=1 << 16)(
            lambda word: tuple(rows.get(term, 0) for term in word_terms(word))
        )

    def term_rows(self, words: Sequence[str]) -> Array:
        rows = np.fromiter(chain.from_iterable(map(self.rows_of, words)), np.intp)
        return rows.reshape(len(words), -1)

    def score(self, text: PhraseInput) -> Array:
        """Score every span as each kind. An impossible span gets minus infinity."""

        def mean(groups: Array, state: Array) -> Array:
            members = (groups == np.arange(groups.max() + 1)[:, None]).astype(np.float32)
            return np.asarray(members @ state / members.sum(axis=1, keepdims=True))[groups]

        embedded = self.weights["embeddings"].take(self.term_rows(text.words).T, axis=0).sum(axis=0)
        scores = word_scores(
            self.weights,
            embedded,
            text.numeric,
            lambda state: (mean(text.stem, state), mean(text.passage, state)),
        )
        ends, possible = possible_spans(text)
        return np.where(possible[:, :, None], span_scores(self.weights, scores, ends), -np.inf)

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
