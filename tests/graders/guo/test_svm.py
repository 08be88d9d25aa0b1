import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from evgrade.domain.errors import EvgradeError, InputError
from evgrade.graders.base import TrainingOptions
from evgrade.graders.guo.training.sweep import FEATURE_GROUPS
from evgrade.graders.registry import RECIPE_NAMES, get_recipe, load_grader
from evgrade.graders.studies import analyse, grade_examples
from evgrade.learning.model_files import write_model
from evgrade.pubmed.publication import Publication
from tests.support.invented.examples import invented_examples

fit = get_recipe("guo2021-svm").fit
TRAIN, TEST = invented_examples(60, FEATURE_GROUPS), invented_examples(12, FEATURE_GROUPS, 1)


@pytest.fixture(scope="module")
def grader():
    return fit(TRAIN, TrainingOptions())


def test_it_learns_what_can_be_learnt(grader):
    grading = grade_examples(grader, TEST)
    assert grading.grades.tolist() == [example.grade for example in TEST]
    assert grading.probabilities.sum(axis=1) == pytest.approx(1)
    assert grading.probabilities.max(axis=1).mean() > 0.8
    assert grader.members == ("svm:ngrams+pubtype+npmid",)


def test_it_is_not_confident_about_grades_that_it_could_only_memorise():
    grades = np.random.default_rng(0).permutation([example.grade for example in TRAIN])
    shuffled = [replace(e, grade=int(grade)) for e, grade in zip(TRAIN, grades, strict=True)]
    grading = grade_examples(fit(shuffled, TrainingOptions()), TEST)
    assert grading.probabilities.max(axis=1).mean() < 0.55


def test_a_saved_model_gives_each_item_the_same_answer_alone(grader, tmp_path):
    grader.save(tmp_path)
    loaded = load_grader(tmp_path)
    alone = [grade_examples(loaded, [example]).probabilities[0] for example in TEST]
    assert (grade_examples(grader, TEST).probabilities == alone).all()


def test_grading_imports_neither_scikit_learn_nor_torch(grader, tmp_path):
    grader.save(tmp_path)
    script = (
        "import sys, pathlib; from evgrade.graders.registry import load_grader;"
        "load_grader(pathlib.Path(sys.argv[1])); print({'sklearn', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path]).strip() == b"set()"


def test_a_record_with_nothing_familiar_is_still_graded(grader):
    studies = tuple(analyse([Publication(900000001)], FEATURE_GROUPS))
    grading = grade_examples(grader, [replace(TEST[0], studies=studies)])
    assert grading.probabilities.sum() == pytest.approx(1)


def test_given_development_items_join_the_final_fit():
    grader = fit(TRAIN[:30], TrainingOptions(development=TRAIN[30:]))
    assert len(grader.bank.svms[0].coefficients) == len(TRAIN)


@pytest.mark.parametrize(
    ("examples", "settings", "message"),
    [
        ([], {}, "has 0 of grade A"),
        (TRAIN[:6], {}, "at least 5 unrelated items"),
        ([example for example in TRAIN if example.grade != 2], {}, "has 0 of grade C"),
        (TRAIN, {"epochs": "2"}, "no setting 'epochs'. Its settings: inner_folds"),
        (TRAIN, {"inner_folds": "1"}, "whole number from 2 to 20"),
        (TRAIN * 170, {}, "limited to 10,000"),
    ],
)
def test_what_cannot_be_trained_is_refused_with_the_cause(examples, settings, message):
    with pytest.raises(InputError, match=message):
        fit(examples, TrainingOptions(settings=settings))


@pytest.mark.parametrize("name", RECIPE_NAMES)
def test_every_listed_recipe_exists(name):
    assert get_recipe(name).name == name


def test_an_unknown_recipe_is_answered_with_the_known_ones():
    with pytest.raises(InputError, match="guo2021-svms"):
        get_recipe("guo")


def test_a_model_of_an_unknown_kind_asks_for_an_upgrade(tmp_path):
    write_model(tmp_path, "from-the-future", {}, {})
    with pytest.raises(EvgradeError, match="Upgrade evgrade"):
        load_grader(tmp_path)
