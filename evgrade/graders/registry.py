"""Recipes by name and saved graders by kind. Each module is imported only when it is asked for."""

from importlib import import_module
from pathlib import Path

from evgrade.domain.errors import EvgradeError, InputError
from evgrade.graders.base import Grader, Recipe
from evgrade.learning.model_files import read_kind

_RECIPE_MODULES = {
    "stack": "stack.recipes",
    "stack-transformer": "stack.recipes",
    "sort-rules": "stack.recipes",
    "guo2021-svm": "guo.recipes",
    "guo2021-svms": "guo.recipes",
    "guo2021-cpu": "guo.recipes",
    "guo2021": "guo.recipes",
    "guo2021-transformer-cpu": "guo.recipes",
    "guo2021-transformer": "guo.recipes",
}
RECIPE_NAMES = tuple(_RECIPE_MODULES)


def get_recipe(name: str) -> Recipe:
    if name not in _RECIPE_MODULES:
        raise InputError(f"There is no recipe {name!r}. Choose from: {', '.join(RECIPE_NAMES)}.")
    return import_module(f"evgrade.graders.{_RECIPE_MODULES[name]}").RECIPES[name]


def load_grader(folder: Path) -> Grader:
    """Restore what `Grader.save` wrote."""
    kind = read_kind(folder)
    module = "guo.graders" if kind.startswith("guo2021") else "stack.loading"
    loaders = import_module(f"evgrade.graders.{module}").LOADERS
    if kind not in loaders:
        raise EvgradeError(
            f"The model in {folder} is of a kind, {kind!r}, that this evgrade does not know. "
            "Upgrade evgrade."
        )
    return loaders[kind](folder)
