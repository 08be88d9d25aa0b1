"""The commands `evgrade train`, `evaluate` and `retrain`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evgrade.cli.common import (
    Format,
    Offline,
    Out,
    Records,
    check_writable,
    output_format,
    print_lines,
    print_rows,
    text_option,
    workspace,
)
from evgrade.cli.console import progress_display, say
from evgrade.domain.errors import InputError
from evgrade.graders.registry import RECIPE_NAMES
from evgrade.wording import counted

if TYPE_CHECKING:
    from evgrade.services.models.training import TrainingPlan

_RECIPES = f"One of: {', '.join(RECIPE_NAMES)}."
Collections = Annotated[
    list[str] | None,
    text_option("--collection", help="Use only this collection's labels. May be repeated."),
]
Seed = Annotated[int, typer.Option(min=0, max=2**31, help="Seeds folds and initial weights.")]
Overrides = Annotated[
    list[str] | None,
    text_option(
        "--set",
        metavar="NAME=VALUE",
        help="Change a setting of the recipes that have it. May be repeated.",
    ),
]


def train(
    recipe: Annotated[str, typer.Argument(help=_RECIPES, autocompletion=lambda: RECIPE_NAMES)],
    name: Annotated[
        str | None, text_option(help="The model's name. By default the recipe's.")
    ] = None,
    collections: Collections = None,
    records: Records = None,
    offline: Offline = False,
    seed: Seed = 0,
    overrides: Overrides = None,
    export: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Also write the model's files here.")
    ] = None,
) -> None:
    """Train a model on the stored labels, and print its name."""
    from evgrade.services.models import registry, training

    plan = _training_plan(collections, records, offline, seed, overrides)
    with workspace() as opened:
        with progress_display() as progress:
            model = training.train(opened, recipe, name, plan, progress)
        print(model.name, flush=True)
        if export:
            with opened.transaction() as connection:
                registry.export(connection, model, export)
    say(
        f"Trained on {counted(model.provenance.trained_on, 'label')}. "
        f"Try it with `--model {model.name}`; "
        f"`evgrade models promote {model.name}` makes it the active one."
    )


def evaluate(
    recipes: Annotated[
        list[str] | None,
        typer.Argument(metavar="RECIPE...", help=_RECIPES, autocompletion=lambda: RECIPE_NAMES),
    ] = None,
    folds: Annotated[
        Path | None, typer.Option(help="A table of `id` and fold_1, fold_2…: the folds to use.")
    ] = None,
    n_folds: Annotated[int, typer.Option(min=2, max=100, help="Folds, if none are given.")] = 5,
    repeats: Annotated[
        int | None, typer.Option(min=1, max=100, help="Fold assignments: 3, or all in --folds.")
    ] = None,
    only_folds: Annotated[
        int | None, typer.Option(min=1, help="Score only this many folds of each assignment.")
    ] = None,
    train: Annotated[Path | None, typer.Option(help="A given split's training file.")] = None,
    dev: Annotated[Path | None, typer.Option(help="Its development file.")] = None,
    test: Annotated[Path | None, typer.Option(help="Its test file.")] = None,
    hide_tags: Annotated[
        bool, typer.Option("--hide-tags", help="Score as if NLM had not indexed the records.")
    ] = False,
    collections: Collections = None,
    records: Records = None,
    offline: Offline = False,
    seed: Seed = 0,
    overrides: Overrides = None,
    stored: Annotated[
        int | None,
        typer.Option(min=1, max=2**31, metavar="ID", help="Show an earlier evaluation instead."),
    ] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw it as .png, .svg or .pdf.")] = None,
    format: Format = None,
    out: Out = None,
) -> None:
    """Measure recipes by grouped cross-validation on the stored labels, or on a given split."""
    from evgrade.reports import evaluation as printing
    from evgrade.reports.plots import check_plot, plot_evaluation
    from evgrade.services.models import evaluation

    format = output_format(format, out)
    if bool(recipes) == bool(stored):
        raise InputError("Name at least one recipe, or else give --stored ID.")
    if (train or dev or test) and (folds or not (train and test)):
        raise InputError("A given split needs --train and --test, and takes no --folds.")
    if plot:
        check_writable(plot)
        check_plot(plot)
    split = (train, dev, test) if train and test else None
    protocol = evaluation.EvaluationProtocol(folds, n_folds, repeats, only_folds, hide_tags, split)
    plan = _training_plan(collections, records, offline, seed, overrides)
    with workspace() as opened, progress_display() as progress:
        if stored:
            with opened.transaction() as connection:
                number, result = stored, evaluation.stored_evaluation(connection, stored)
        else:
            number, result = evaluation.evaluate(opened, recipes or (), protocol, plan, progress)
    if format == "table":
        print_lines(printing.evaluation_lines(number, result), out)
    else:
        rows = printing.evaluation_rows(number, result)
        print_rows(rows, list(rows[0]), format, out)
    if plot:
        plot_evaluation(result, plot)


def retrain(
    offline: Offline = False,
    force: Annotated[
        bool, typer.Option("--force", help="Retrain even if nothing has changed.")
    ] = False,
) -> None:
    """Train a candidate on your labels, and promote it if it beats the active model."""
    from evgrade.services.models import retraining

    with workspace() as opened, progress_display() as progress:
        decided = retraining.retrain(opened, offline=offline, force=force, progress=progress)
    print(decided or retraining.NOTHING_NEW)


def _training_plan(
    collections: list[str] | None,
    records: list[Path] | None,
    offline: bool,
    seed: int,
    overrides: list[str] | None,
) -> "TrainingPlan":
    from evgrade.services.models.training import TrainingPlan

    settings = {}
    for override in overrides or ():
        name, equals, settings[name] = override.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, not {override!r}.")
    return TrainingPlan(collections or (), records or (), offline, seed, settings)
