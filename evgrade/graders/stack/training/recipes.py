"""The recipes `stack` and `stack-transformer`."""

from collections.abc import Mapping, Sequence

from evgrade.domain.errors import InputError
from evgrade.domain.grades import GRADES
from evgrade.graders.base import Example, Grader, Recipe, TrainingOptions
from evgrade.graders.settings import Settings, parse_settings
from evgrade.graders.stack.training.members import (
    MemberTrainer,
    TrainingSet,
    fit_stack,
    term_trainer,
)
from evgrade.graders.transformer.availability import require_torch
from evgrade.graders.transformer.training.settings import (
    TransformerSettings,
)

FEATURE_SETS = ("stems@1",)
TRAINERS = {"text": term_trainer("stems@1", share=0.04, shrinkage=2.5)}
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
    examples = [*examples, *options.development]  # the stack has no use for a separate dev set
    present = {GRADES[example.grade] for example in examples}
    if missing := [grade for grade in GRADES if grade not in present]:
        raise InputError(
            f"No labelled item has grade {' or '.join(missing)}. Label some of every grade, or "
            "use `evgrade retrain`, which builds on the starter model."
        )
    return fit_stack(TrainingSet(examples, options), trainers)[0]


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
    ),
)
