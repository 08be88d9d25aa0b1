"""Trains the phrase network. This alone among the finders needs torch."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from evgrade.learning.calibration import Array
from evgrade.readers.builtin.finders.phrases import PHRASE_FINDINGS, passages_to_search
from evgrade.readers.builtin.phrase_network import (
    DILATIONS,
    KINDS,
    LONGEST_PHRASE,
    PhraseNetwork,
    edge_scores,
    possible_spans,
    word_scores,
)
from evgrade.readers.builtin.text.phrase_features import (
    N_NUMERIC,
    PhraseInput,
    phrase_input,
    split_words,
    word_terms,
)
from evgrade.readers.builtin.training.corpora import Corpora, LabelledRecord

FEWEST_RECORDS = 3  # a rarer term could give away one record's text
_FEWEST_LABELLED = 6  # a rarer term has only its pretrained vector
_VECTOR_SIZE = 128
_WINDOW = 4
_BATCH = 8


class PhraseSettings(NamedTuple):
    width: int = 48
    epochs: int = 16
    rate: float = 0.004
    dropout: float = 0.3
    word_dropout: float = 0.4
    sharpness: int = 5  # how much less than the labelled phrase a partial one counts
    decay: float = 0.3
    seed: int = 0


class TermVectors(NamedTuple):
    terms: list[str]
    vectors: Array  # with a first row of zeros, for unknown terms


class _Question(NamedTuple):
    """Which span between two words is the phrase of one kind. The last overlap is for "none"."""

    kind: int
    words: slice
    overlaps: torch.Tensor


class _Example(NamedTuple):
    text: PhraseInput
    rows: Array
    ends: Array
    possible: Array
    questions: list[_Question]


def token_f1(found: str | None, right: str | None) -> float:
    """Compute the F1 between two phrases' lower-case words. Two absent phrases agree."""
    ours, theirs = (Counter(re.findall(r"\w+", (each or "").lower())) for each in (found, right))
    total = ours.total() + theirs.total()
    return 2 * (ours & theirs).total() / total if total else 1.0


def term_vectors(records: Sequence[LabelledRecord]) -> TermVectors:
    """Learn a vector for each term, without labels, from the words to its left and right."""
    texts = [[w for each in one.passages for w in split_words(each.text)] for one in records]
    counts = Counter(chain.from_iterable({*chain(*map(word_terms, text))} for text in texts))
    terms = sorted(term for term, count in counts.items() if count >= FEWEST_RECORDS)
    rows = PhraseNetwork(terms, {}).term_rows(list(chain.from_iterable(texts)))
    size = len(terms) + 1

    def pairs(left: Array, right: Array, weight: float) -> sparse.csr_matrix:
        return sparse.csr_matrix((np.full(len(left), weight, "f4"), (left, right)), (size, size))

    sides = [
        sum(
            pairs(own[::way][:-gap], rows[::way, 0][gap:], 1 / gap)
            for gap in range(1, _WINDOW + 1)
            for own in rows.T[:2]
        )
        for way in (1, -1)
    ]
    together = sparse.hstack(sides).tocoo()
    contexts = np.ravel(together.sum(axis=0)) ** 0.75  # or rare words would dominate
    expected = np.ravel(together.sum(axis=1))[together.row] * contexts[together.col]
    together.data = np.log(together.data * contexts.sum() / expected).clip(0)
    left, strengths, _ = randomized_svd(together.tocsr(), _VECTOR_SIZE, n_iter=3, random_state=0)
    vectors = normalize(left * strengths**0.5).astype(np.float32)
    vectors[0] = vectors[np.ravel(together.sum(axis=1)) == 0] = 0
    return TermVectors(terms, vectors)


def pretrain(corpora: Corpora) -> TermVectors:
    """Learn the terms' vectors from the text of all the corpora."""
    marked = corpora.marked_outcomes
    return term_vectors([*corpora.model_labelled, *corpora.indexed, *corpora.study_types, *marked])


def fit_phrases(
    phrased: Sequence[LabelledRecord],
    with_outcomes: Sequence[LabelledRecord],
    pretrained: TermVectors,
    settings: PhraseSettings = PhraseSettings(),  # noqa: B008
) -> PhraseNetwork:
    """Fit on records with the four phrases, and on others in which every outcome is marked."""
    torch.set_flush_denormal(True)  # improbable spans would otherwise slow every step
    torch.manual_seed(settings.seed)
    generator = np.random.default_rng(settings.seed)
    untrained = PhraseNetwork(pretrained.terms, {})
    main = [_example(each, untrained, _main_questions) for each in phrased]
    extra = [_example(each, untrained, _outcome_questions) for each in with_outcomes]
    counts = np.bincount(
        np.concatenate([np.unique(each.rows) for each in main]), minlength=len(pretrained.vectors)
    )
    common = counts >= _FEWEST_LABELLED
    own_row = torch.from_numpy(common.cumsum() * common)
    vectors = torch.from_numpy(pretrained.vectors)
    weights = _initial_weights(settings.width, int(common.sum()) + 1, vectors.shape[1])
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=settings.decay)
    per_epoch = len(main) + min(len(main) // 2, len(extra))
    steps = settings.epochs * -(-per_epoch // _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, settings.rate, steps, pct_start=0.1)

    def embed(rows: torch.Tensor, own: torch.Tensor) -> torch.Tensor:
        bag = torch.nn.functional.embedding_bag
        learnt = bag(own, weights["learnt"], mode="sum", padding_idx=0)
        return bag(rows, vectors, mode="sum") @ weights["projection"] + learnt

    for _ in range(settings.epochs):
        drawn = main + [extra[at] for at in generator.permutation(len(extra))]
        order = generator.permutation(per_epoch)
        for start in range(0, per_epoch, _BATCH):
            batch = [drawn[at] for at in order[start : start + _BATCH]]
            rows = torch.from_numpy(np.vstack([each.rows for each in batch]))
            kept = torch.rand(len(rows), 1) > settings.word_dropout
            loss = _loss(weights, embed(rows, own_row[rows] * kept), batch, settings)
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1)
            optimiser.step()
            schedule.step()
    every = torch.arange(len(vectors))[:, None]
    weights["embeddings"] = embed(every, own_row[every])
    del weights["learnt"], weights["projection"]
    return PhraseNetwork(pretrained.terms, {k: v.detach().numpy() for k, v in weights.items()})


def _initial_weights(width: int, learnt_terms: int, vector_size: int) -> dict[str, torch.Tensor]:
    shapes = {
        "learnt": ((learnt_terms, width), 0.02),
        "projection": ((vector_size, width), 0.25),
        "numeric": ((N_NUMERIC, width), 0.1),
        "stem": ((width, width), 0.05),
        "passage": ((width, width), 0.05),
        "output": ((width, 3 * len(KINDS)), 0.02),
        "length": ((LONGEST_PHRASE, len(KINDS)), 0),
        "absent": ((len(KINDS),), 0),
    }
    for layer in range(len(DILATIONS)):
        shapes |= {f"layer {layer} {side}": ((width, width), 0.06) for side in "<=>"}
        shapes[f"layer {layer} bias"] = (width,), 0
    return {
        name: (torch.randn(shape) * scale).requires_grad_()
        for name, (shape, scale) in shapes.items()
    }


def _loss(
    weights: dict[str, torch.Tensor],
    embedded: torch.Tensor,
    batch: Sequence[_Example],
    settings: PhraseSettings,
) -> torch.Tensor:
    """Sum the negative log probability of a right span, for the batch laid end to end."""
    starts = np.cumsum([0, *(len(each.rows) for each in batch)])

    def joined(part: Callable[[_Example], Array], *, shift: bool = False) -> torch.Tensor:
        parts = [part(each) for each in batch]
        shifted = [one + at for one, at in zip(parts, starts, strict=False)] if shift else parts
        return torch.from_numpy(np.concatenate(shifted))

    def mean(groups: torch.Tensor, state: torch.Tensor) -> torch.Tensor:
        sums = torch.zeros_like(state).index_add(0, groups, state)
        return sums.index_select(0, groups) / groups.bincount()[groups, None]

    stems, passages = (
        joined(lambda each: each.text.stem, shift=True),
        joined(lambda each: each.text.passage, shift=True),
    )
    # One mask for a whole step is much quicker to draw than one for each use, and as good.
    masks = (torch.rand(len(embedded) + 64, settings.width) > settings.dropout) / (
        1 - settings.dropout
    )
    scores = word_scores(
        weights,
        embedded,
        joined(lambda each: each.text.numeric),
        lambda state: (mean(stems, state), mean(passages, state)),
        torch.relu,
        lambda values: values * masks[int(torch.randint(64, ())) :][: len(values)],
    )
    first, last = edge_scores(scores)
    spans = first[:, None] + last[joined(lambda each: each.ends, shift=True)] + weights["length"]
    spans = spans.masked_fill(~joined(lambda each: each.possible)[:, :, None], -1e4)
    losses = []
    for example, own in zip(batch, spans.split(np.diff(starts).tolist()), strict=True):
        kinds, absent = own.unbind(2), weights["absent"]
        for kind, words, overlaps in example.questions:
            logits = torch.cat([kinds[kind][words].flatten(), absent[kind, None]])
            right = logits + settings.sharpness * overlaps.clip(min=1e-4).log()
            share = 1 if kind < len(PHRASE_FINDINGS) else 1 / len(example.questions)
            losses.append(share * (logits.logsumexp(0) - right.logsumexp(0)))
    return torch.stack(losses).sum() / len(batch)


def _example(
    record: LabelledRecord,
    network: PhraseNetwork,
    ask: Callable[[LabelledRecord, PhraseInput, Array], Iterator[_Question]],
) -> _Example:
    text = phrase_input([passages_to_search(record.own)])
    words = text.words.spelt()
    ends = (np.arange(len(words))[:, None] + np.arange(LONGEST_PHRASE)).clip(max=len(words) - 1)
    questions = list(ask(record, text, ends))
    return _Example(text, network.term_rows(words), ends, possible_spans(text).T, questions)


def _overlaps(text: PhraseInput, ends: Array, phrase: str) -> Array:
    """Estimate each span's token F1 with a phrase."""
    wanted = Counter(word.lower() for word in split_words(phrase) if word[0].isalnum())
    words = np.array([word.lower() for word in text.words.spelt()])
    shared = sum(np.minimum((words == word)[ends].cumsum(1), n) for word, n in wanted.items())
    sizes = np.array([word[0].isalnum() for word in text.words.spelt()])[ends].cumsum(1)
    return np.asarray(2 * shared / (sizes + max(wanted.total(), 1)), np.float32)


def _main_questions(record: LabelledRecord, text: PhraseInput, ends: Array) -> Iterator[_Question]:
    for kind, name in enumerate(PHRASE_FINDINGS):
        phrase = record.truth[name]
        overlaps = np.append(_overlaps(text, ends, phrase or ""), np.float32(not phrase))
        if overlaps.max() > 0.5:
            yield _Question(kind, slice(None), torch.from_numpy(overlaps))


def _outcome_questions(
    record: LabelledRecord, text: PhraseInput, ends: Array
) -> Iterator[_Question]:
    """Ask for each marked outcome among its sentence's spans, or for none in the other results."""
    overlaps = np.max([_overlaps(text, ends, phrase) for phrase in record.truth], axis=0)
    for at, passage in enumerate(passages_to_search(record.own)):
        words = slice(*text.passage.searchsorted([at, at + 1]))
        best = overlaps[words].max()
        if passage.part == "results" and (best == 1 or best < 0.3):
            own = np.append(overlaps[words], np.float32(best < 1))
            yield _Question(len(KINDS) - 1, words, torch.from_numpy(own))
