"""Scores taggers as in Lui's Table 1: AUC and F1, pooled over every line and category."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np

from evgrade.domain.errors import InputError
from evgrade.learning.folds import connected_groups, number_groups
from evgrade.progress import SILENT, Progress
from evgrade.sentences.abstracts import Abstract, SplitDocument
from evgrade.sentences.batch import Array, Batch
from evgrade.sentences.sentence import LABELS
from evgrade.sentences.tagger import Tagger, choose_categories, most_probable
from evgrade.sentences.tagging import with_heading_lines
from evgrade.sentences.training.pretraining import Pretrained
from evgrade.sentences.training.train import TaggerRecipe, TaggerTrainer, category_matrix

Rows = list[dict[str, Any]]

RESAMPLES = 1000
_MEASURES = ("auc", "auc_low", "auc_high", "micro_f1", "f1_low", "f1_high", *LABELS)
COLUMNS = ("combination", "output", *_MEASURES)


def score_tagger(
    tagger: Tagger, test: Sequence[SplitDocument], *, hide_headings: bool = False
) -> Rows:
    """Score a trained tagger on labelled documents."""
    found = tagger.probabilities(_abstracts(test, hide_headings))
    return _table(test, {"stacking": found})


def score_split(
    train: Sequence[SplitDocument],
    test: Sequence[SplitDocument],
    recipe: TaggerRecipe,
    pretrained: Pretrained | None,
    *,
    hide_headings: bool = False,
) -> Rows:
    """Train on one set of documents and score on another, which must not overlap it."""
    groups = _groups([*train, *test])
    if shared := set(groups[: len(train)]) & set(groups[len(train) :]):
        raise InputError(
            f"Abstracts in both the training and the test file: {len(shared)}. "
            "Remove them from one, or the scores would flatter."
        )
    trainer = TaggerTrainer(train, recipe, pretrained)
    return _table(test, _predictions(trainer, _abstracts(test, hide_headings)))


def cross_validate(
    documents: Sequence[SplitDocument],
    recipe: TaggerRecipe,
    pretrained: Pretrained | None,
    n_folds: int,
    *,
    hide_headings: bool = False,
    progress: Progress = SILENT,
) -> Rows:
    """Score a recipe by cross-validation. Repeated abstracts share a fold."""
    groups = _groups(documents)
    if n_folds > len(set(groups)):
        raise InputError(f"{n_folds} folds need as many abstracts; there are {len(set(groups))}.")
    folds = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % n_folds
    scored: list[SplitDocument] = []
    parts = []
    for fold in range(n_folds):
        progress.step("Folds", fold, n_folds)
        train = list(compress(documents, folds != fold))
        test = list(compress(documents, folds == fold))
        trainer = TaggerTrainer(train, recipe, pretrained)
        parts.append(_predictions(trainer, _abstracts(test, hide_headings)))
        scored += test
    progress.step("Folds", n_folds, n_folds)
    return _table(scored, {name: np.vstack([part[name] for part in parts]) for name in parts[0]})


def _groups(documents: Sequence[SplitDocument]) -> Array:
    """Number the documents so that those with the same PMID or text share a number."""
    keys = [
        [one.parsed[0].sentences, *([] if one.pmid is None else [str(one.pmid)])]
        for one in documents
    ]
    return number_groups(connected_groups(keys))


def _abstracts(documents: Sequence[SplitDocument], hide_headings: bool) -> list[Abstract]:
    abstracts = [document.parsed[0] for document in documents]
    if not any(abstract.sentences for abstract in abstracts):
        raise InputError("The abstracts to score have no sentences.")
    if hide_headings:
        return [Abstract(a.sentences, ("",) * len(a.sentences), a.structured) for a in abstracts]
    return abstracts


def _predictions(trainer: TaggerTrainer, abstracts: Sequence[Abstract]) -> dict[str, Array]:
    return {
        "concatenation": trainer.concatenated_probabilities(Batch(abstracts)).round(4),
        "stacking": trainer.fit_tagger().probabilities(abstracts),
    }


def _table(documents: Sequence[SplitDocument], predictions: Mapping[str, Array]) -> Rows:
    truth = category_matrix([labels for document in documents for labels in document.labels])
    groups = np.repeat(_groups(documents), [len(document.lines) for document in documents])
    rows = []
    for combination, of_sentences in predictions.items():
        probabilities = with_heading_lines(documents, of_sentences)
        best = most_probable(probabilities)
        outputs = {
            "boolean": score(truth, best, best, groups),
            "probability": score(truth, probabilities, choose_categories(probabilities), groups),
        }
        rows += [{"combination": combination, "output": name} | outputs[name] for name in outputs]
    return rows


def score(truth: Array, scores: Array, chosen: Array, groups: Array) -> dict[str, Any]:
    """Compute the AUC of `scores` and F1 of `chosen`, with 95% intervals by resampling groups."""
    if truth.all() or not truth.any():
        raise InputError("Nothing can be scored: the sentences have no labels, or all have all.")
    ranks = np.unique(scores, return_inverse=True)[1].reshape(scores.shape)
    hits, totals = 2.0 * (truth & chosen), 1.0 * truth + chosen
    ranked = [(np.nonzero(side)[0], ranks[side]) for side in (truth, ~truth)]
    n_ranks, n_groups = ranks.max() + 1, groups.max() + 1

    # scikit-learn would sort the scores anew for each of the thousand resamples.
    def measure(weights: Array) -> tuple[float, float]:
        positives, negatives = (np.bincount(at, weights[rows], n_ranks) for rows, at in ranked)
        ordered_pairs = positives @ (negatives.cumsum() - negatives / 2)
        return (
            ordered_pairs / max(1, positives.sum() * negatives.sum()),
            np.sum(weights @ hits) / max(1, np.sum(weights @ totals)),
        )

    generator = np.random.default_rng(0)
    draws = (generator.integers(n_groups, size=n_groups) for _ in range(RESAMPLES))
    resampled = [measure(np.bincount(draw, minlength=n_groups)[groups] * 1.0) for draw in draws]
    auc_interval, f1_interval = np.quantile(resampled, (0.025, 0.975), axis=0).T
    auc, f1 = measure(np.ones(len(truth)))
    per_category = hits.sum(axis=0) / totals.sum(axis=0).clip(1)
    values = np.round([auc, *auc_interval, f1, *f1_interval, *per_category], 4).tolist()
    return dict(zip(_MEASURES, values, strict=True))
