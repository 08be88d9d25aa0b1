import json
import random
from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest

from evgrade.domain.errors import InputError
from evgrade.domain.models import Evaluation, Metrics
from evgrade.graders.base import Grading, TrainingOptions
from evgrade.graders.evaluation import (
    cross_validate,
    paired_difference,
    score_split,
    summarise,
    without_tags,
)
from evgrade.graders.registry import RECIPE_NAMES, get_recipe
from evgrade.learning.folds import grouped_folds
from evgrade.reports.plots import plot_evaluation
from tests.support.invented.examples import invented_examples

STACK, RULES = get_recipe("stack"), get_recipe("sort-rules")
OPTIONS = TrainingOptions()


def folds_of(examples, seed=0):
    return grouped_folds([e.grade for e in examples], [e.group for e in examples], 3, seed)


@pytest.fixture(scope="module")
def examples():
    return invented_examples(120, STACK.feature_sets)


def spying(seen):
    def fit(train, options):
        seen.append((train, options))
        return RULES.fit(train, options)

    return replace(RULES, fit=fit)


@pytest.mark.slow
def test_shuffled_labels_score_no_better_than_the_baseline(examples):
    def gain(labelled):
        result = cross_validate([STACK], labelled, [folds_of(labelled)], OPTIONS)
        return result.differences[0]

    grades = [0] * 36 + [1] * 56 + [2] * 28
    random.Random(0).shuffle(grades)
    shuffled = gain([replace(e, grade=grade) for e, grade in zip(examples, grades, strict=True)])
    assert shuffled.b == "always-b"
    assert shuffled.low <= 0
    assert shuffled.accuracy < 0.03
    assert gain(examples).low > 0.4


def test_each_group_is_held_out_once_in_each_assignment(examples):
    seen = []
    options = TrainingOptions(development=examples)
    result = cross_validate(
        [spying(seen)], examples, [folds_of(examples, s) for s in (1, 2)], options
    )
    groups = {example.group for example in examples}
    held_out = [group for train, _ in seen for group in groups - {e.group for e in train}]
    assert sorted(held_out) == sorted([*groups] * 2)
    assert not any(options.development for _, options in seen)
    assert result.items == 120
    assert np.sum(result.recipes["sort-rules"].confusion) == 240
    assert result.recipes["always-b"].accuracy == pytest.approx(1 / 3)
    assert Evaluation.from_json(json.loads(json.dumps(result.to_json()))) == result


def test_folds_that_split_a_group_are_refused(examples):
    with pytest.raises(InputError, match="Items 0-0 and 0-1 are in one group"):
        cross_validate([RULES], examples, [np.arange(120) % 2], OPTIONS)


def test_a_partial_run_says_so(examples):
    result = cross_validate([RULES], examples, [folds_of(examples)], OPTIONS, only_folds=1)
    assert result.items == np.sum(folds_of(examples) == 0)
    assert "1 of the 3 folds only" in result.protocol


def test_hiding_tags_appraises_the_records_anew(examples):
    def rests_on_tags(items):
        return any(s.appraisal.sources["design"].tag for e in items for s in e.studies)

    hidden = without_tags(examples[:9])
    assert rests_on_tags(examples[:9])
    assert not rests_on_tags(hidden)
    assert hidden[0].studies[0].vectors.keys() == examples[0].studies[0].vectors.keys()


def test_a_given_split_keeps_the_test_set_from_training_and_admits_overlap(examples):
    seen = []
    result = score_split([spying(seen)], examples[:60], examples[60:80], examples[78:], OPTIONS)
    ((train, options),) = seen
    assert (train, options.development) == (examples[:60], examples[60:80])
    assert result.items == 42
    assert "2 share a PMID" in result.protocol


def test_a_summary_rates_the_probability_of_the_grade_given():
    grades = np.array([0, 0, 1, 2])
    grading = Grading(grades, np.tile([0.5, 0.25, 0.25], (4, 1)), grades[:, None])
    summary = summarise([0, 2, 1, 1], grading, "wxyz")
    assert (summary.accuracy, summary.a_c_confusion, summary.ece) == (0.5, 0.25, 0.125)
    assert summary.per_grade["A"] == (0.5, 1.0)


def test_stored_figures_are_read_and_written_whole():
    card = json.loads((files("evgrade.graders") / "packaged/starter/card.json").read_text())
    assert Metrics.from_json(card["metrics"]).to_json() == card["metrics"]


def test_a_difference_is_paired():
    truth, half_right = [0] * 40, [0, 1] * 20
    assert paired_difference(truth, half_right, half_right, range(40)) == (0, 0, 0)
    assert paired_difference(truth, truth, half_right, range(40))[1] > 0.3


@pytest.mark.slow
def test_an_evaluation_is_drawn(examples, tmp_path):
    result = cross_validate([RULES], examples, [folds_of(examples)], OPTIONS)
    plot_evaluation(result, tmp_path / "plot.PNG")
    assert (tmp_path / "plot.PNG").read_bytes().startswith(b"\x89PNG")
    for name, cause in (("plot.txt", "must end in"), ("absent/plot.svg", "no folder")):
        with pytest.raises(InputError, match=cause):
            plot_evaluation(result, tmp_path / name)


def test_a_setting_reaches_only_the_recipes_that_have_it(examples):
    seen = []
    spy = spying(seen)
    tunable = replace(
        spy,
        name="tunable",
        fit=lambda train, options: seen.append((train, options)) or RULES.fit(train, OPTIONS),
        setting_names=("epochs",),
    )

    def evaluate(**settings):
        options = TrainingOptions(settings=settings)
        cross_validate([spy, tunable], examples, [folds_of(examples)], options, only_folds=1)

    evaluate(epochs="2")
    assert [options.settings for _, options in seen] == [{}, {"epochs": "2"}]
    with pytest.raises(InputError, match="no setting 'epoch'"):
        evaluate(epoch="2")


@pytest.mark.parametrize("name", RECIPE_NAMES)
def test_a_recipe_lists_the_settings_that_it_takes(name, examples):
    recipe = get_recipe(name)
    with pytest.raises(InputError) as refusal:
        recipe.fit(examples, TrainingOptions(settings={"unheard": "1"}))
    assert f"Its settings: {', '.join(recipe.setting_names) or 'none'}." in str(refusal.value)
