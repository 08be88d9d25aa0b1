"""The recipes `sort-rules`, `stack` and `stack-transformer`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from evgrade.domain.errors import InputError
from evgrade.domain.grades import GRADES
from evgrade.graders.base import Example, Grader, Recipe, TrainingOptions
from evgrade.graders.rules import fit_rules
from evgrade.graders.settings import parse_settings
from evgrade.graders.stack.training import Source, TrainingSet, fit_stack, term_source
from evgrade.graders.transformer.settings import (
    TRANSFORMER_PARSERS,
    TransformerSettings,
    require_torch,
)

SOURCES = {"text": term_source("stems@1", share=0.04, shrinkage=2.5)}
TRANSFORMER = TransformerSettings(
    "intfloat/e5-small-v2", tuned_layers=1, epochs=3, seeds=1, batch=32, rate=3e-4, tokens=256
)


def _fit_rules(examples: Sequence[Example], options: TrainingOptions) -> Grader:
    parse_settings(options.settings, {})
    return fit_rules([*examples, *options.development])


def _fit_stack(examples: Sequence[Example], options: TrainingOptions) -> Grader:
    parse_settings(options.settings, {})
    return _fit(examples, options, SOURCES)


def _fit_with_transformers(examples: Sequence[Example], options: TrainingOptions) -> Grader:
    settings = replace(TRANSFORMER, **parse_settings(options.settings, TRANSFORMER_PARSERS))
    require_torch()
    from evgrade.graders.stack.transformer_training import transformer_sources

    return _fit(examples, options, SOURCES | transformer_sources(settings))


def _fit(
    examples: Sequence[Example], options: TrainingOptions, sources: Mapping[str, Source]
) -> Grader:
    examples = [*examples, *options.development]  # the stack has no use for a separate dev set
    present = {GRADES[example.grade] for example in examples}
    if missing := [grade for grade in GRADES if grade not in present]:
        raise InputError(
            f"No labelled item has grade {' or '.join(missing)}. Label some of every grade, or "
            "use `evgrade retrain`, which builds on the starter model."
        )
    return fit_stack(TrainingSet(examples, options), sources)[0]


RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe("sort-rules", 1, "The SORT rules, applied to the appraisals.", (), _fit_rules),
        Recipe(
            "stack",
            1,
            "The rules, the appraisals and SVMs on the text, combined by stacking.",
            ("stems@1",),
            _fit_stack,
        ),
        Recipe(
            "stack-transformer",
            1,
            "The stack, with a fine-tuned and a frozen transformer that also read the appraisal.",
            ("stems@1",),
            _fit_with_transformers,
            needs_torch=True,
        ),
    )
}
