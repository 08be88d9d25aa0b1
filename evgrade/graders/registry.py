"""Recipes by name and saved graders by kind. Each module is imported only when it is asked for."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from evgrade.domain.errors import EvgradeError, InputError

if TYPE_CHECKING:
    from evgrade.graders.base import Grader, Recipe


class GraderModule(NamedTuple):
    """A module of this package, with the recipes and kinds of model that it offers."""

    module: str
    recipes: tuple[str, ...] = ()  # the names of its RECIPES
    kinds: tuple[str, ...] = ()  # the keys of its LOADERS, as `write_model` stores them


MODULES = [
    GraderModule("stack.training.recipes", recipes=("stack", "stack-transformer")),
    GraderModule("stack.grader", kinds=("stack",)),
    GraderModule("stack.adapted", kinds=("adapted",)),
    GraderModule("rules", recipes=("sort-rules",), kinds=("sort-rules",)),
    GraderModule(
        "guo.training.recipes", recipes=("guo2021-svm", "guo2021-svms", "guo2021-cpu", "guo2021")
    ),
    GraderModule(
        "guo.training.recipes", recipes=("guo2021-transformer-cpu", "guo2021-transformer")
    ),
    GraderModule("guo.graders", kinds=("guo2021-svm", "guo2021-transformer", "guo2021-ensemble")),
]
RECIPE_NAMES = tuple(name for entry in MODULES for name in entry.recipes)


def get_recipe(name: str) -> "Recipe":
    """Look up a training recipe by name, importing its module."""
    for entry in MODULES:
        if name in entry.recipes:
            recipes = import_module(f"{__package__}.{entry.module}").RECIPES
            return next(recipe for recipe in recipes if recipe.name == name)
    raise InputError(f"There is no recipe {name!r}. Choose from: {', '.join(RECIPE_NAMES)}.")


def load_grader(folder: Path) -> "Grader":
    """Load the grader that `Grader.save` wrote to a folder."""
    from evgrade.learning.model_files import read_kind  # help lists the recipes without NumPy

    kind = read_kind(folder)
    for entry in MODULES:
        if kind in entry.kinds:
            return import_module(f"{__package__}.{entry.module}").LOADERS[kind](folder)
    raise EvgradeError(
        f"The model in {folder} is of a kind, {kind!r}, that this evgrade does not know. "
        "Upgrade evgrade."
    )
