import sys
from importlib import import_module

import evgrade.graders
from evgrade.graders import registry
from evgrade.graders.base import TrainingOptions
from evgrade.graders.studies import grade_examples
from tests.support.invented.examples import invented_examples

NEW_FILE = """
import numpy as np

from evgrade.graders.base import Grader, Grading, Recipe
from evgrade.learning.model_files import read_model, write_model


class Commonest(Grader):
    def __init__(self, shares):
        self.shares = shares

    def encode(self, studies):
        return [None] * len(studies)

    def predict(self, cases):
        probabilities = np.tile(self.shares, (len(cases), 1))
        return Grading(probabilities.argmax(axis=1), probabilities, np.empty((len(cases), 0)))

    def save(self, folder):
        write_model(folder, "commonest", {}, {"shares": self.shares})


def fit(examples, options):
    return Commonest(np.bincount([each.grade for each in examples], minlength=3) / len(examples))


RECIPES = (Recipe("commonest", 1, "Always the commonest grade.", (), fit),)
LOADERS = {"commonest": lambda folder: Commonest(read_model(folder)[1]["shares"])}
"""


def test_a_new_grader_takes_one_file_and_one_line(tmp_path, monkeypatch):
    (tmp_path / "commonest.py").write_text(NEW_FILE)
    monkeypatch.setattr(evgrade.graders, "__path__", [*evgrade.graders.__path__, str(tmp_path)])
    line = registry.GraderModule("commonest", recipes=("commonest",), kinds=("commonest",))
    monkeypatch.setattr(registry, "MODULES", [*registry.MODULES, line])

    examples = invented_examples(3, ())
    only_c = [each for each in examples if each.grade == 2]
    registry.get_recipe("commonest").fit(only_c, TrainingOptions()).save(tmp_path / "model")
    loaded = registry.load_grader(tmp_path / "model")
    del sys.modules["evgrade.graders.commonest"]
    assert grade_examples(loaded, examples).grades.tolist() == [2, 2, 2]


def test_the_registry_lists_all_that_its_modules_offer():
    modules = [import_module(f"evgrade.graders.{entry.module}") for entry in registry.MODULES]
    recipes = {recipe.name for each in modules for recipe in getattr(each, "RECIPES", ())}
    kinds = {kind for each in modules for kind in getattr(each, "LOADERS", ())}
    assert recipes == set(registry.RECIPE_NAMES)
    assert kinds == {kind for entry in registry.MODULES for kind in entry.kinds}
