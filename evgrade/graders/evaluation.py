"""Scoring recipes on items that they were not trained on, each beside the always-B baseline."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from evgrade.domain.errors import InputError
from evgrade.domain.grades import GRADES
from evgrade.domain.models import BASELINE, Difference, Evaluation, GradeScores, Metrics
from evgrade.graders.base import Example, Grading, Recipe, Study, TrainingOptions
from evgrade.graders.studies import analyse, grade_examples
from evgrade.learning import metrics
from evgrade.learning.metrics import Array

_B = GRADES.index("B")
Grades = Sequence[int] | Array
Split = tuple[Sequence[Example], Sequence[Example]]  # to train on, to score


def cross_validate(
    recipes: Sequence[Recipe],
    examples: Sequence[Example],
    assignments: Sequence[Sequence[int]],
    options: TrainingOptions,
    *,
    hide_tags: bool = False,
    only_folds: int | None = None,
) -> Evaluation:
    """Score recipes by cross-validation, once for each assignment of examples to folds.

    `hide_tags` hides NLM's tags from the scored items; `only_folds` scores just the first folds.
    """
    if not assignments or (only_folds is not None and only_folds < 1):
        raise InputError("There is no fold to score.")
    for assignment in assignments:
        _check_assignment(examples, assignment)
    scored = without_tags(examples) if hide_tags else examples
    repeats = [
        [
            (
                [example for example, at in zip(examples, folds, strict=True) if at != fold],
                [example for example, at in zip(scored, folds, strict=True) if at == fold],
            )
            for fold in sorted(set(folds))[:only_folds]
        ]
        for folds in assignments
    ]
    n_folds = len(set(assignments[0]))
    protocol = f"{len(assignments)} × {n_folds}-fold grouped cross-validation"
    if len(repeats[0]) < n_folds:
        protocol += f", {len(repeats[0])} of the {n_folds} folds only"
    return _evaluate(recipes, repeats, replace(options, development=()), protocol, hide_tags)


def score_split(
    recipes: Sequence[Recipe],
    train: Sequence[Example],
    development: Sequence[Example],
    test: Sequence[Example],
    options: TrainingOptions,
    *,
    hide_tags: bool = False,
) -> Evaluation:
    """Train on `train`, let the recipes tune on `development`, and score `test`."""
    if not test:
        raise InputError("The test set has no labelled item with usable evidence.")
    protocol = f"given split: {len(train)} train, {len(development)} dev, {len(test)} test"
    seen = {study.appraisal.pmid for each in (*train, *development) for study in each.studies}
    if leaked := sum(any(s.appraisal.pmid in seen for s in each.studies) for each in test):
        protocol += f" ({leaked} share a PMID with train or dev, which flatters)"
    split = (train, without_tags(test) if hide_tags else test)
    options = replace(options, development=development)
    return _evaluate(recipes, [[split]], options, protocol, hide_tags)


def without_tags(examples: Sequence[Example]) -> list[Example]:
    """Read the examples' records anew, as if NLM had not indexed them yet."""
    studies = [study for example in examples for study in example.studies]
    publications = list(dict.fromkeys(s.publication for s in studies if s.publication))
    feature_sets = tuple(dict.fromkeys(name for study in studies for name in study.vectors))
    analysed = analyse([each.without_tags() for each in publications], feature_sets)
    bare = dict(zip(publications, analysed, strict=True))

    def untagged(study: Study) -> Study:
        anew = bare[study.publication] if study.publication else study
        return replace(anew, appraisal=study.untagged) if study.untagged else anew

    return [replace(each, studies=tuple(map(untagged, each.studies))) for each in examples]


def summarise(truth: Grades, grading: Grading, groups: Sequence[Hashable]) -> Metrics:
    """Compute accuracy and the other measures for one pass over some items."""
    truth = np.asarray(truth)
    return _summarise([truth], [grading], groups, len(truth), "held-out items")


def paired_difference(
    truth: Grades, grades_a: Grades, grades_b: Grades, groups: Sequence[Hashable]
) -> tuple[float, float, float]:
    """Compute the accuracy of `grades_a` less that of `grades_b`, with its 95% interval."""
    gains = np.equal(grades_a, truth).astype(float) - np.equal(grades_b, truth)
    low, high = metrics.bootstrap_interval(gains, groups)
    return float(gains.mean()), low, high


def _check_assignment(examples: Sequence[Example], folds: Sequence[int]) -> None:
    """Refuse an assignment to folds that is incomplete or splits a group."""
    if len(folds) != len(examples):
        raise InputError(f"There are {len(examples)} items, but folds for {len(folds)}.")
    if len(set(folds)) < 2:
        raise InputError("Cross-validation needs at least 2 folds with labelled items.")
    first_of: dict[str, tuple[str, int]] = {}
    for example, fold in zip(examples, folds, strict=True):
        other, its_fold = first_of.setdefault(example.group, (example.id, fold))
        if fold != its_fold:
            raise InputError(
                f"Items {other} and {example.id} are in one group (linked by a question or a "
                "PMID) but in different folds, which would flatter the result. "
                "Put them in the same fold."
            )


def _evaluate(
    recipes: Sequence[Recipe],
    repeats: Sequence[Sequence[Split]],
    options: TrainingOptions,
    protocol: str,
    hide_tags: bool,
) -> Evaluation:
    """Train and score each recipe on every split, and compare them with always giving B."""
    protocol += ", NLM's tags hidden" if hide_tags else ""
    # A setting goes to the recipes that have it. One that none has is left for the first to refuse.
    known = {name for recipe in recipes for name in recipe.setting_names}
    unknown = {name: text for name, text in options.settings.items() if name not in known}
    gradings = {}
    for recipe in recipes:
        own = replace(options, settings=recipe.own_settings(options.settings) | unknown)
        gradings[recipe.name] = _grade_repeats(recipe, repeats, own)
    gradings[BASELINE] = [_join([_always_b(*split) for split in splits]) for splits in repeats]
    scored = [[example for _, test in splits for example in test] for splits in repeats]
    truths = [np.array([example.grade for example in examples]) for examples in scored]
    groups = [example.group for examples in scored for example in examples]
    items = max(len(examples) for examples in scored)
    truth = np.concatenate(truths)
    grades = {name: _join(passes).grades for name, passes in gradings.items()}
    return Evaluation(
        protocol,
        items,
        {name: _summarise(truths, of, groups, items, protocol) for name, of in gradings.items()},
        tuple(
            Difference(a, b, *paired_difference(truth, grades[a], grades[b], groups))
            for a, b in combinations(grades, 2)
        ),
    )


def _grade_repeats(
    recipe: Recipe, repeats: Sequence[Sequence[Split]], options: TrainingOptions
) -> list[Grading]:
    """Train a recipe on each split and grade its held-out items: one result a repeat."""
    task, done, total = f"Evaluating {recipe.name}", 0, sum(map(len, repeats))
    options.progress.step(task, done, total)
    passes = []
    for splits in repeats:
        parts = []
        for train, test in splits:
            parts.append(grade_examples(recipe.fit(train, options), test))
            done += 1
            options.progress.step(task, done, total)
        passes.append(_join(parts))
    return passes


def _always_b(train: Sequence[Example], test: Sequence[Example]) -> Grading:
    """Grade as the baseline does: B for every item."""
    shares = np.bincount([example.grade for example in train], minlength=len(GRADES)) / len(train)
    grades = np.full(len(test), _B)
    return Grading(grades, np.tile(shares, (len(test), 1)), grades[:, None])


def _join(parts: Sequence[Grading]) -> Grading:
    """Concatenate gradings. Votes are dropped, as each fold's grader may have other members."""
    grades = np.concatenate([part.grades for part in parts])
    probabilities = np.concatenate([part.probabilities for part in parts])
    return Grading(grades, probabilities, np.empty((len(grades), 0), dtype=int))


def _summarise(
    truths: Sequence[Array],
    passes: Sequence[Grading],
    groups: Sequence[Hashable],
    items: int,
    protocol: str,
) -> Metrics:
    """Average the measures over several passes. The tables count all passes together."""
    each = [_measures(truth, grading) for truth, grading in zip(truths, passes, strict=True)]
    truth, pooled = np.concatenate(truths), _join(passes)
    right = pooled.grades == truth
    low, high = metrics.bootstrap_interval(right, groups)
    confusion = metrics.confusion_matrix(truth, pooled.grades)
    precision, recall = metrics.precision_and_recall(truth, pooled.grades)
    return Metrics(
        **{name: float(np.mean([measures[name] for measures in each])) for name in each[0]},
        accuracy_low=low,
        accuracy_high=high,
        items=items,
        protocol=protocol,
        per_grade={
            grade: GradeScores(float(precision[at]), float(recall[at]))
            for at, grade in enumerate(GRADES)
        },
        confusion=tuple(map(tuple, confusion.tolist())),
        calibration=metrics.calibration_bins(_confidence(pooled), right),
    )


def _measures(truth: Array, grading: Grading) -> dict[str, float]:
    """Compute one pass's scalar measures, by name."""
    confidence, right = _confidence(grading), grading.grades == truth
    return {
        "accuracy": right.mean(),
        "macro_f1": metrics.macro_f1(truth, grading.grades),
        "kappa": metrics.quadratic_kappa(truth, grading.grades),
        "ece": metrics.expected_calibration_error(confidence, right),
        "confident_third_accuracy": metrics.confident_third_accuracy(confidence, right),
        "a_c_confusion": metrics.a_c_confusion(truth, grading.grades),
        "always_b": np.mean(truth == _B),
    }


def _confidence(grading: Grading) -> Array:
    """The probability of the grade that was given."""
    return grading.probabilities[np.arange(len(grading.grades)), grading.grades]
