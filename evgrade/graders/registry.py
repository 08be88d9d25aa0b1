"""Recipes by name and saved graders by kind. Each module is imported only when it is asked for."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from evgrade.domain.errors import EvgradeError, InputError

if TYPE_CHECKING:
    from evgrade.graders.base import Grader, Recipe


class Entry(NamedTuple):
    """What a module of this package offers."""

    module: str
    recipes: tuple[str, ...] = ()  # the names of its RECIPES
    kinds: tuple[str, ...] = ()  # the keys of its LOADERS, as `write_model` stores them


ENTRIES = [
    Entry("stack.training.recipes", recipes=("stack", "stack-transformer")),
    Entry("stack.grader", kinds=("stack",)),
    Entry("stack.adapted", kinds=("adapted",)),
    Entry("rules.training", recipes=("sort-rules",)),
    Entry("rules.grader", kinds=("sort-rules",)),
    Entry(
        "guo.training.recipes", recipes=("guo2021-svm", "guo2021-svms", "guo2021-cpu", "guo2021")
    ),
    Entry("guo.training.recipes", recipes=("guo2021-transformer-cpu", "guo2021-transformer")),
    Entry("guo.graders", kinds=("guo2021-svm", "guo2021-transformer", "guo2021-ensemble")),
]
RECIPE_NAMES = tuple(name for entry in ENTRIES for name in entry.recipes)


def get_recipe(name: str) -> "Recipe":
    for entry in ENTRIES:
        if name in entry.recipes:
            recipes = import_module(f"{__package__}.{entry.module}").RECIPES
            return next(recipe for recipe in recipes if recipe.name == name)
    raise InputError(f"There is no recipe {name!r}. Choose from: {', '.join(RECIPE_NAMES)}.")


def load_grader(folder: Path) -> "Grader":
    """Restore what `Grader.save` wrote."""
    from evgrade.learning.model_files import read_kind  # help lists the recipes without NumPy

    kind = read_kind(folder)
    for entry in ENTRIES:
        if kind in entry.kinds:
            return import_module(f"{__package__}.{entry.module}").LOADERS[kind](folder)
    raise EvgradeError(
        f"The model in {folder} is of a kind, {kind!r}, that this evgrade does not know. "
        "Upgrade evgrade."
    )
