"""Training a stack. The second level sees only scores for items that the members never saw."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from evgrade.appraisal.appraise import appraise
from evgrade.appraisal.sort import assess
from evgrade.errors import InputError
from evgrade.graders.base import Case, Example, Study, TrainingOptions
from evgrade.graders.stack import Member, Pooling, Reader, StackGrader, TermReader
from evgrade.graders.stack_fitting import centred, fit_member, fit_second_level
from evgrade.graders.stack_terms import fit_vocabulary
from evgrade.learning.calibration import Array
from evgrade.learning.folds import grouped_folds, number_groups

FEWEST_EXAMPLES = 15
INNER_FOLDS = 10
HIDDEN_SHARE = 0.5
TRAIT_SHRINKAGE = 20.0


class Source(NamedTuple):
    """How to make a member's reader from the training studies and their groups."""

    reader: Callable[[Sequence[Study], Sequence[int]], Reader]
    shrinkage: float


def term_source(feature_set: str, share: float, shrinkage: float) -> Source:
    def reader(studies: Sequence[Study], groups: Sequence[int]) -> Reader:
        vectors = [study.vectors[feature_set] for study in studies]
        return TermReader(feature_set, fit_vocabulary(vectors, groups, share))

    return Source(reader, shrinkage)


def fit_stack(
    examples: Sequence[Example], options: TrainingOptions, sources: Mapping[str, Source]
) -> tuple[StackGrader, Array]:
    """The grader, and its members' out-of-fold scores for the examples."""
    groups = number_groups(example.group for example in examples)
    n_groups = len(set(groups))
    if len(examples) < FEWEST_EXAMPLES or n_groups < 3:
        raise InputError(
            f"Training needs at least {FEWEST_EXAMPLES} labelled items, in 3 or more groups that "
            f"share no question or PMID. There are {len(examples)}, in {n_groups}."
        )
    grades = np.array([example.grade for example in examples])
    folds = grouped_folds(grades, groups, min(INNER_FOLDS, n_groups), options.seed)
    group_of = {
        s.appraisal.pmid: n for e, n in zip(examples, groups, strict=True) for s in e.studies
    }
    studies = list({s.appraisal.pmid: s for e in examples for s in e.studies}.values())
    task, steps = "Training the stack", len(sources) + 1
    options.progress.step(task, 0, steps)

    pooling = Pooling()
    views = (studies, _hide_tags_at_random(studies, options.seed))
    traits = np.vstack([pooling.pool(_cases(examples, view, pooling))[0] for view in views])
    fitted = {"appraisal": _fit_out_of_fold(traits, grades, folds, TRAIT_SHRINKAGE)}
    averaging = _averaging_matrix(examples, studies)
    readers = {}
    for name, source in sources.items():
        options.progress.step(task, len(fitted), steps)
        readers[name] = source.reader(studies, list(group_of.values()))
        inputs = averaging @ readers[name].matrix(studies)
        fitted[name] = _fit_out_of_fold(inputs, grades, folds, source.shrinkage)
    options.progress.step(task, steps, steps)

    members = {name: member for name, (member, _) in fitted.items()}
    held_out = np.hstack([scores for _, scores in fitted.values()])
    return StackGrader(pooling, readers, members, fit_second_level(held_out, grades)), held_out


def _fit_out_of_fold(
    inputs: Any, grades: Array, folds: Array, shrinkage: float
) -> tuple[Member, Array]:
    """A member, and its held-out scores. `inputs` holds one or more views of all the examples."""
    views = inputs.shape[0] // len(grades)

    def fit(chosen: Array) -> tuple[Array, Array]:
        rows = np.flatnonzero(np.tile(chosen, views))
        weights = fit_member(inputs[rows], np.tile(grades, views)[rows], shrinkage * views)
        return weights, centred(inputs[rows], weights)

    scores = np.empty((len(grades), 2))
    for fold in np.unique(folds):
        weights, centre = fit(folds != fold)
        scores[folds == fold] = inputs[np.flatnonzero(folds == fold)] @ weights - centre
    return Member(*fit(folds >= 0), fit_second_level(scores, grades)), scores


def _hide_tags_at_random(studies: Sequence[Study], seed: int) -> list[Study]:
    """Appraise some of the studies anew as they were before indexing, as recent ones still are."""
    draws = np.random.default_rng(seed).random(len(studies))
    hidden = list(studies)
    for at in np.flatnonzero(draws < HIDDEN_SHARE):
        if publication := studies[at].publication:
            (appraisal,) = appraise([publication.without_tags()], [studies[at].sentences])
            hidden[at] = replace(studies[at], appraisal=appraisal)
    return hidden


def _cases(examples: Sequence[Example], studies: Sequence[Study], pooling: Pooling) -> list[Case]:
    appraisals = {study.appraisal.pmid: study.appraisal for study in studies}
    rows = dict(zip(appraisals, pooling.describe(studies), strict=True))
    cited = ([study.appraisal.pmid for study in example.studies] for example in examples)
    return [
        Case([rows[pmid] for pmid in pmids], assess(appraisals[pmid] for pmid in pmids))
        for pmids in cited
    ]


def _averaging_matrix(examples: Sequence[Example], studies: Sequence[Study]) -> Any:
    """(items, studies): multiplying by it takes each item's mean over its counted studies."""
    column_of = {study.appraisal.pmid: at for at, study in enumerate(studies)}
    matrix = sparse.lil_matrix((len(examples), len(studies)))
    for row, example in enumerate(examples):
        appraisals = [study.appraisal for study in example.studies]
        counted = {each.pmid for each in appraisals} - assess(appraisals).set_aside.keys()
        matrix[row, [column_of[pmid] for pmid in counted]] = 1 / len(counted)
    return matrix.tocsr()
