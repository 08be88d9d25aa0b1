"""The recipes of Guo et al. (2021): choose on held-out items, then refit on all of them."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from evgrade.domain.errors import InputError
from evgrade.domain.grades import GRADES
from evgrade.graders.base import Example, Recipe, TrainingOptions, require_torch
from evgrade.graders.guo.graders import EnsembleGrader, SvmGrader, TransformerGrader, abstract_text
from evgrade.graders.guo.svm_bank import SvmSpec, winning_grades
from evgrade.graders.guo.training.pruning import prune
from evgrade.graders.guo.training.sweep import DESIGNS, FEATURE_GROUPS, Split, Sweep
from evgrade.graders.settings import Settings, parse_settings, whole_number
from evgrade.graders.transformer.training.settings import (
    ON_CPU,
    PAPER,
    TransformerSettings,
)
from evgrade.learning.folds import grouped_folds
from evgrade.learning.regression import fit_calibration

if TYPE_CHECKING:
    from evgrade.graders.transformer.training.tuning import FineTuner

BEST_SINGLE = SvmSpec(("ngrams@1", "pubtype@1", "npmid@1"), weighted=False)
_SVM_FOLDS, _ENSEMBLE_FOLDS = 5, 3


class SplitSettings(Settings):
    """How many inner folds choose the SVMs' settings."""

    inner_folds: int = whole_number(2, 20)


class EnsembleSettings(TransformerSettings, SplitSettings):
    """The settings of an ensemble that has a transformer among its members."""


def fit_svm(examples: Sequence[Example], options: TrainingOptions) -> SvmGrader:
    """Train Guo's best single SVM."""
    folds = parse_settings(options.settings, SplitSettings(inner_folds=_SVM_FOLDS)).inner_folds
    examples, splits = _held_out_splits(examples, options, folds)
    sweep = Sweep(examples, BEST_SINGLE.feature_sets)
    [tuned] = sweep.tune([BEST_SINGLE], splits, options)
    truth = np.concatenate([sweep.grades[split.held_out] for split in splits])
    return SvmGrader(sweep.refit([tuned]), fit_calibration(tuned.decisions, truth))


def fit_transformer(
    defaults: TransformerSettings, examples: Sequence[Example], options: TrainingOptions
) -> TransformerGrader:
    """Fine-tune Guo's transformer as a grader by itself."""
    settings = parse_settings(options.settings, defaults)
    examples = [*examples, *options.development]
    _require_every_grade(examples, 1)
    tuner = _fine_tuner(settings, examples, options, passes=1)
    return TransformerGrader(tuner.fit())


def fit_ensemble(
    transformer: TransformerSettings | None, examples: Sequence[Example], options: TrainingOptions
) -> EnsembleGrader:
    """Train Guo's SVMs and perhaps the transformer, and keep the members that help."""
    defaults = SplitSettings(inner_folds=_ENSEMBLE_FOLDS)
    if transformer:
        defaults = EnsembleSettings(**dict(defaults), **dict(transformer))
    settings = parse_settings(options.settings, defaults)
    examples, splits = _held_out_splits(examples, options, settings.inner_folds)
    tuner = None
    if isinstance(settings, EnsembleSettings):
        passes = 1 + sum(len(split.train) for split in splits) / len(examples)
        tuner = _fine_tuner(settings, examples, options, passes)

    sweep = Sweep(examples, FEATURE_GROUPS)
    svms = sweep.tune(DESIGNS, splits, options)
    votes = np.column_stack([winning_grades(svm.decisions) for svm in svms])
    if tuner:
        by_seed = np.concatenate([tuner.held_out(*split) for split in splits])
        votes = np.hstack([votes, by_seed.argmax(axis=2)])

    truth = np.concatenate([sweep.grades[split.held_out] for split in splits])
    kept, thresholds = prune(votes, truth)
    calibration = fit_calibration(votes[:, kept].sum(axis=1, keepdims=True), truth)
    kept_svms = [svms[member] for member in kept if member < len(svms)]
    kept_seeds = [int(member) - len(svms) for member in kept if member >= len(svms)]
    summary = f"The ensemble keeps {len(kept_svms)} of {len(svms)} SVMs"
    if tuner:
        summary += f" and {len(kept_seeds)} of {tuner.settings.seeds} transformer seeds"
    options.progress.note(f"{summary}; the others were less accurate on held-out items.")
    member = TransformerGrader(tuner.fit(kept_seeds)) if tuner and kept_seeds else None
    return EnsembleGrader(sweep.refit(kept_svms), member, thresholds, calibration)


def _held_out_splits(
    examples: Sequence[Example], options: TrainingOptions, folds: int
) -> tuple[list[Example], list[Split]]:
    """Split the items into training and held-out parts: as the user did, or else by folds."""
    everything = [*examples, *options.development]
    if options.development:
        _require_every_grade(examples, 1)
        held = [np.arange(len(everything)) >= len(examples)]
    else:
        _require_every_grade(examples, folds)
        grades, groups = [e.grade for e in examples], [e.group for e in examples]
        fold_of = grouped_folds(grades, groups, folds, options.seed)
        held = [fold_of == fold for fold in np.unique(fold_of)]
    splits = [Split(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in held]
    if any(len({everything[i].grade for i in split.train}) < len(GRADES) for split in splits):
        raise InputError("One grade's items all fall in the same fold. Label more items.")
    return everything, splits


def _require_every_grade(examples: Sequence[Example], least: int) -> None:
    for grade, name in enumerate(GRADES):
        found = len({example.group for example in examples if example.grade == grade})
        if found < least:
            raise InputError(
                f"This recipe needs at least {least} unrelated items of each grade to train on, "
                f"and has {found} of grade {name}. Label more items."
            )


def _fine_tuner(
    settings: TransformerSettings,
    examples: Sequence[Example],
    options: TrainingOptions,
    passes: float,
) -> "FineTuner":
    require_torch()
    from evgrade.graders.transformer.training.tuning import FineTuner

    texts = [[abstract_text(study) for study in example.studies] for example in examples]
    return FineTuner(settings, texts, [example.grade for example in examples], options, passes)


RECIPES = (
    Recipe(
        "guo2021-svm",
        1,
        "Guo's best single SVM: n-grams, publication types and the number of publications",
        BEST_SINGLE.feature_sets,
        fit_svm,
        setting_names=tuple(SplitSettings.model_fields),
    ),
    Recipe(
        "guo2021-svms",
        1,
        "Guo's ensemble of 254 SVMs, without the transformer",
        FEATURE_GROUPS,
        partial(fit_ensemble, None),
        setting_names=tuple(SplitSettings.model_fields),
    ),
    Recipe(
        "guo2021-cpu",
        1,
        "Guo's ensemble, with the top layer of distilroberta-base as its transformer",
        FEATURE_GROUPS,
        partial(fit_ensemble, ON_CPU),
        needs_torch=True,
        setting_names=tuple(EnsembleSettings.model_fields),
    ),
    Recipe(
        "guo2021",
        1,
        "Guo's ensemble as published, with roberta-large; wants a GPU",
        FEATURE_GROUPS,
        partial(fit_ensemble, PAPER),
        needs_torch=True,
        setting_names=tuple(EnsembleSettings.model_fields),
    ),
    Recipe(
        "guo2021-transformer-cpu",
        1,
        "The transformer of guo2021-cpu alone",
        (),
        partial(fit_transformer, ON_CPU),
        needs_torch=True,
        setting_names=tuple(TransformerSettings.model_fields),
    ),
    Recipe(
        "guo2021-transformer",
        1,
        "The transformer of guo2021 alone; wants a GPU",
        (),
        partial(fit_transformer, PAPER),
        needs_torch=True,
        setting_names=tuple(TransformerSettings.model_fields),
    ),
)
