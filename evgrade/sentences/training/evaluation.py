"""Lui's Table 1 for a tagger: concatenation or stacking, with Boolean or probability output."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np

from evgrade.domain.errors import InputError
from evgrade.learning.folds import connected_groups, number_groups
from evgrade.progress import SILENT, Progress
from evgrade.sentences.abstracts import Abstract, Document
from evgrade.sentences.batch import Array, Batch
from evgrade.sentences.tagger import Tagger, choose_categories, most_probable
from evgrade.sentences.tagging import with_heading_lines
from evgrade.sentences.training import scoring
from evgrade.sentences.training.pretraining import Pretrained
from evgrade.sentences.training.train import TaggerRecipe, Trainer, category_matrix

COLUMNS = ("combination", "output", *scoring.COLUMNS)
Rows = list[dict[str, Any]]


def score_tagger(tagger: Tagger, test: Sequence[Document], *, hide_headings: bool = False) -> Rows:
    found = tagger.probabilities(_abstracts(test, hide_headings))
    return _table(test, {"stacking": found})


def score_split(
    train: Sequence[Document],
    test: Sequence[Document],
    recipe: TaggerRecipe,
    pretrained: Pretrained | None,
    *,
    hide_headings: bool = False,
) -> Rows:
    groups = _groups([*train, *test])
    if shared := set(groups[: len(train)]) & set(groups[len(train) :]):
        raise InputError(
            f"Abstracts in both the training and the test file: {len(shared)}. "
            "Remove them from one, or the scores would flatter."
        )
    trainer = Trainer(train, recipe, pretrained)
    return _table(test, _predictions(trainer, _abstracts(test, hide_headings)))


def cross_validate(
    documents: Sequence[Document],
    recipe: TaggerRecipe,
    pretrained: Pretrained | None,
    n_folds: int,
    *,
    hide_headings: bool = False,
    progress: Progress = SILENT,
) -> Rows:
    """Vocabularies and both levels are fitted inside each fold. Repeats share a fold."""
    groups = _groups(documents)
    if n_folds > len(set(groups)):
        raise InputError(f"{n_folds} folds need as many abstracts; there are {len(set(groups))}.")
    folds = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % n_folds
    scored: list[Document] = []
    parts = []
    for fold in range(n_folds):
        progress.step("Folds", fold, n_folds)
        train = list(compress(documents, folds != fold))
        test = list(compress(documents, folds == fold))
        trainer = Trainer(train, recipe, pretrained)
        parts.append(_predictions(trainer, _abstracts(test, hide_headings)))
        scored += test
    progress.step("Folds", n_folds, n_folds)
    return _table(scored, {name: np.vstack([part[name] for part in parts]) for name in parts[0]})


def _groups(documents: Sequence[Document]) -> Array:
    """Documents with the same PMID or the same text are one group."""
    keys = [
        [one.parsed[0].sentences, *([] if one.pmid is None else [str(one.pmid)])]
        for one in documents
    ]
    return number_groups(connected_groups(keys))


def _abstracts(documents: Sequence[Document], hide_headings: bool) -> list[Abstract]:
    abstracts = [document.parsed[0] for document in documents]
    if not any(abstract.sentences for abstract in abstracts):
        raise InputError("The abstracts to score have no sentences.")
    if hide_headings:
        return [Abstract(a.sentences, ("",) * len(a.sentences), a.structured) for a in abstracts]
    return abstracts


def _predictions(trainer: Trainer, abstracts: Sequence[Abstract]) -> dict[str, Array]:
    return {
        "concatenation": trainer.concatenated_probabilities(Batch(abstracts)).round(4),
        "stacking": trainer.stacked().probabilities(abstracts),
    }


def _table(documents: Sequence[Document], predictions: Mapping[str, Array]) -> Rows:
    truth = category_matrix([labels for document in documents for labels in document.labels])
    groups = np.repeat(_groups(documents), [len(document.lines) for document in documents])
    rows = []
    for combination, of_sentences in predictions.items():
        probabilities = with_heading_lines(documents, of_sentences)
        best = most_probable(probabilities)
        outputs = {
            "boolean": scoring.score(truth, best, best, groups),
            "probability": scoring.score(
                truth, probabilities, choose_categories(probabilities), groups
            ),
        }
        rows += [{"combination": combination, "output": name} | outputs[name] for name in outputs]
    return rows
