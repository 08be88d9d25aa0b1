"""The recipes `sort-rules`, `stack` and `stack-transformer`."""

from collections.abc import Mapping, Sequence

from evgrade.errors import InputError
from evgrade.graders.base import Example, Grader, Recipe, TrainingOptions
from evgrade.graders.rules import fit_rules
from evgrade.graders.stack_training import Source, fit_stack, term_source
from evgrade.grades import GRADES

SOURCES = {"text": term_source("stems@1", share=0.04, shrinkage=5)}


def _fit_rules(examples: Sequence[Example], options: TrainingOptions) -> Grader:
    _settings(options, {})
    return fit_rules([*examples, *options.development])


def _fit_stack(examples: Sequence[Example], options: TrainingOptions) -> Grader:
    _settings(options, {})
    return _fit(examples, options, SOURCES)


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
    return fit_stack(examples, options, sources)[0]


def _settings(options: TrainingOptions, defaults: Mapping[str, str]) -> dict[str, str]:
    if unknown := sorted(options.settings.keys() - defaults.keys()):
        known = f"Its settings are: {', '.join(defaults)}." if defaults else "It has no settings."
        raise InputError(f"This recipe has no setting {unknown[0]!r}. {known}")
    return {**defaults, **options.settings}


RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe("sort-rules", 1, "The SORT rules, applied to the appraisals.", (), _fit_rules),
        Recipe(
            "stack",
            1,
            "The rules, the appraisals and the text, combined by stacking linear SVMs.",
            ("stems@1",),
            _fit_stack,
        ),
    )
}
