"""The recipes `stack` and `stack-transformer`, and adapting a grader to a user's labels."""

from collections.abc import Mapping, Sequence

import numpy as np

from evgrade.domain.errors import InputError
from evgrade.domain.grades import GRADES
from evgrade.graders.base import Example, Grader, Recipe, TrainingOptions, require_torch
from evgrade.graders.settings import Settings, parse_settings
from evgrade.graders.stack.adapted import AdaptedGrader, base_scores
from evgrade.graders.stack.training.fitting import EFFECTS, fit_from_prior
from evgrade.graders.stack.training.members import (
    MemberTrainer,
    TrainingSet,
    fit_stack,
    term_trainer,
)
from evgrade.graders.studies import grade_examples
from evgrade.graders.transformer.training.settings import (
    TransformerSettings,
)

FEATURE_SETS = ("stems@1",)
TRAINERS = {"text": term_trainer("stems@1", share=0.04, shrinkage=2.5)}
ADAPT_FEATURE_SETS = FEATURE_SETS
_BASE_PENALTIES = (4.0, 4.0)
_OWN_PENALTIES = (2.0, 1.0)
_INTERCEPT_PENALTY = 3.0
TRANSFORMER = TransformerSettings(
    model="intfloat/e5-small-v2", tuned_layers=1, epochs=3, seeds=1, batch=32, rate=3e-4, tokens=256
)


def _fit_stack(examples: Sequence[Example], options: TrainingOptions) -> Grader:
    parse_settings(options.settings, Settings())
    return _fit(examples, options, TRAINERS)


def _fit_with_transformers(examples: Sequence[Example], options: TrainingOptions) -> Grader:
    settings = parse_settings(options.settings, TRANSFORMER)
    require_torch()
    from evgrade.graders.stack.training.transformer import transformer_trainers

    return _fit(examples, options, TRAINERS | transformer_trainers(settings))


def _fit(
    examples: Sequence[Example], options: TrainingOptions, trainers: Mapping[str, MemberTrainer]
) -> Grader:
    """Train a stack with the given members, if the examples have every grade."""
    examples = [*examples, *options.development]  # the stack has no use for a separate dev set
    present = {GRADES[example.grade] for example in examples}
    if missing := [grade for grade in GRADES if grade not in present]:
        raise InputError(
            f"No labelled item has grade {' or '.join(missing)}. Label some of every grade, or "
            "use `evgrade retrain`, which builds on the starter model."
        )
    return fit_stack(TrainingSet(examples, options), trainers)[0]


def adapt(base: Grader, examples: Sequence[Example], options: TrainingOptions) -> Grader:
    """Correct a base grader by a user's labels, as far as held-out labels warrant.

    The examples need the vectors of both `base.feature_sets` and ADAPT_FEATURE_SETS.
    """
    own, held_out = fit_stack(TrainingSet(examples, options), TRAINERS)
    members = len(own.linear)
    second_level = fit_from_prior(
        np.hstack([base_scores(grade_examples(base, examples)), held_out]),
        np.array([example.grade for example in examples]),
        prior=np.vstack([EFFECTS, *[np.zeros_like(EFFECTS)] * members]),
        penalties=np.array(_BASE_PENALTIES + _OWN_PENALTIES * members),
        intercept_penalty=_INTERCEPT_PENALTY,
    )
    return AdaptedGrader(base, own, second_level)


RECIPES = (
    Recipe(
        "stack",
        1,
        "The rules, the appraisals and SVMs on the text, combined by stacking.",
        FEATURE_SETS,
        _fit_stack,
    ),
    Recipe(
        "stack-transformer",
        1,
        "The stack, with a fine-tuned and a frozen transformer that also read the appraisal.",
        FEATURE_SETS,
        _fit_with_transformers,
        needs_torch=True,
        setting_names=tuple(TransformerSettings.model_fields),
    ),
)
