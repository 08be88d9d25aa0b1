"""Training a stack. The second level sees only scores for items that the members never saw."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from evgrade.appraisal.appraise import appraise
from evgrade.appraisal.sort import assess
from evgrade.errors import InputError
from evgrade.graders.base import Case, Example, Study, TrainingOptions
from evgrade.graders.stack import SCORES, Member, Pooling, Reader, StackGrader, TermReader
from evgrade.graders.stack_fitting import fit_second_level, fit_svms
from evgrade.graders.stack_priors import fit_traits
from evgrade.graders.stack_terms import fit_vocabulary
from evgrade.learning.calibration import Array
from evgrade.learning.folds import grouped_folds, number_groups

FEWEST_EXAMPLES = 15
FEWEST_GROUPS = 3
INNER_FOLDS = 10
HIDDEN_SHARE = 0.5


class Fitted(NamedTuple):
    member: Member
    held_out: Array  # its out-of-fold scores for the training items


class TrainingSet:
    """The examples, laid out as the members need them."""

    def __init__(self, examples: Sequence[Example], options: TrainingOptions) -> None:
        self.options = options
        self.grades = np.array([example.grade for example in examples])
        groups = number_groups(example.group for example in examples)
        n_groups = len(set(groups))
        if len(examples) < FEWEST_EXAMPLES or n_groups < FEWEST_GROUPS:
            raise InputError(
                f"Training needs at least {FEWEST_EXAMPLES} labelled items, in {FEWEST_GROUPS} or "
                f"more groups that share no question or PMID. There are {len(examples)}, in "
                f"{n_groups}. Label more items."
            )
        self.folds = grouped_folds(self.grades, groups, min(INNER_FOLDS, n_groups), options.seed)

        place_of: dict[int, int] = {}
        self.studies: list[Study] = []  # one for each PMID
        self.study_groups: list[int] = []
        for example, group in zip(examples, groups, strict=True):
            for study in example.studies:
                if place_of.setdefault(study.appraisal.pmid, len(place_of)) == len(self.studies):
                    self.studies.append(study)
                    self.study_groups.append(group)
        self.counted: list[list[int]] = []  # each item's places in `studies`
        for example in examples:
            appraisals = [study.appraisal for study in example.studies]
            pmids = {each.pmid for each in appraisals} - assess(appraisals).set_aside.keys()
            self.counted.append(sorted(place_of[pmid] for pmid in pmids))

    def fit_linear(self, inputs: Any, fit: Callable[[Any, Array], Array]) -> Fitted:
        """`inputs` has a row for each item, and then perhaps further views of all the items."""
        views = inputs.shape[0] // len(self.grades)

        def fit_on(items: Array) -> tuple[Array, Array]:
            rows = inputs[np.flatnonzero(np.tile(items, views))]
            weights = fit(rows, np.tile(self.grades[items], views))
            return weights, (rows @ weights).mean(axis=0)

        scores = np.empty((len(self.grades), SCORES))
        for fold in np.unique(self.folds):
            weights, centre = fit_on(self.folds != fold)
            scores[self.folds == fold] = (
                inputs[np.flatnonzero(self.folds == fold)] @ weights - centre
            )
        return self.fitted(*fit_on(np.full(len(self.grades), True)), scores)

    def fit_reader(self, reader: Reader, shrinkage: float) -> Fitted:
        """SVMs on the mean of the vectors that the reader makes of an item's studies."""
        averaging = sparse.lil_matrix((len(self.counted), len(self.studies)))
        for item, places in enumerate(self.counted):
            averaging[item, places] = 1 / len(places)
        inputs = averaging.tocsr() @ reader.matrix(self.studies)
        return self.fit_linear(inputs, partial(fit_svms, shrinkage=shrinkage))

    def fitted(self, weights: Array, centre: Array, held_out: Array) -> Fitted:
        return Fitted(Member(weights, centre, fit_second_level(held_out, self.grades)), held_out)


Source = Callable[[TrainingSet], tuple[Reader, Fitted]]  # trains one member


def term_source(feature_set: str, share: float, shrinkage: float) -> Source:
    def train(data: TrainingSet) -> tuple[Reader, Fitted]:
        vectors = [study.vectors[feature_set] for study in data.studies]
        reader = TermReader(feature_set, fit_vocabulary(vectors, data.study_groups, share))
        return reader, data.fit_reader(reader, shrinkage)

    return train


def fit_stack(
    examples: Sequence[Example], options: TrainingOptions, sources: Mapping[str, Source]
) -> tuple[StackGrader, Array]:
    """The grader, and its members' out-of-fold scores for the examples."""
    data, pooling = TrainingSet(examples, options), Pooling()
    task, steps = "Training the stack", len(sources) + 1
    options.progress.step(task, 0, steps)
    fitted = {"appraisal": _fit_appraisal(data, pooling)}
    readers = {}
    for name, source in sources.items():
        options.progress.step(task, len(fitted), steps)
        readers[name], fitted[name] = source(data)
    options.progress.step(task, steps, steps)

    members = {name: each.member for name, each in fitted.items()}
    held_out = np.hstack([each.held_out for each in fitted.values()])
    return StackGrader(pooling, readers, members, fit_second_level(held_out, data.grades)), held_out


def _fit_appraisal(data: TrainingSet, pooling: Pooling) -> Fitted:
    def traits_of(studies: Sequence[Study]) -> Array:
        rows = pooling.describe(studies)
        cases = [
            Case(list(rows[places]), assess(studies[at].appraisal for at in places))
            for places in data.counted
        ]
        return pooling.pool(cases)[0]

    views = (data.studies, _hide_tags_at_random(data.studies, data.options.seed))
    fit = partial(fit_traits, names=pooling.columns, views=len(views))
    return data.fit_linear(np.vstack([traits_of(view) for view in views]), fit)


def _hide_tags_at_random(studies: Sequence[Study], seed: int) -> list[Study]:
    """Appraise some of the studies anew as they were before indexing, as recent ones still are."""
    draws = np.random.default_rng(seed).random(len(studies))
    chosen = {
        at: study.publication.without_tags()
        for at, study in enumerate(studies)
        if study.publication and draws[at] < HIDDEN_SHARE
    }
    appraisals = appraise(list(chosen.values()), [studies[at].sentences for at in chosen])
    hidden = list(studies)
    for at, appraisal in zip(chosen, appraisals, strict=True):
        hidden[at] = replace(studies[at], appraisal=appraisal)
    return hidden
