from itertools import combinations_with_replacement

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.graders.base import TrainingOptions
from evgrade.graders.guo.graders import Thresholds
from evgrade.graders.guo.training.pruning import best_thresholds, prune
from evgrade.graders.guo.training.sweep import DESIGNS, FEATURE_GROUPS, Sweep
from evgrade.graders.registry import get_recipe, load_grader
from evgrade.graders.studies import grade_examples
from evgrade.learning.calibration import with_grade_on_top
from tests.support.invented.examples import invented_examples

TRAIN, TEST = invented_examples(60, FEATURE_GROUPS), invented_examples(12, FEATURE_GROUPS, 1)


@given(st.lists(st.tuples(st.integers(0, 8), st.integers(0, 2)), min_size=1))
def test_no_pair_of_thresholds_beats_the_chosen_one(items):
    sums, grades = np.array(items).T
    chosen, right = best_thresholds(sums, grades)
    pairs = combinations_with_replacement(range(11), 2)
    assert right == max((Thresholds(*pair).grades(sums) == grades).sum() for pair in pairs)
    assert right == (chosen.grades(sums) == grades).sum()


def test_thresholds_lie_midway_between_the_grades():
    assert best_thresholds(np.array([0, 5, 10]), np.array([0, 1, 2]))[0] == (3, 8)


def test_pruning_drops_members_that_hurt_and_keeps_those_that_correct_each_other():
    grades = np.tile([0, 1, 2], 4)
    good = np.tile(grades, (3, 1))
    good[0, 0], good[1, 1], good[2, 2] = 1, 0, 1
    bad = np.random.default_rng(0).integers(3, size=len(grades))
    votes = np.column_stack([2 - grades, *good, bad])
    kept, thresholds = prune(votes, grades)
    assert {1, 2, 3} <= set(kept) and 0 not in kept
    assert (thresholds.grades(votes[:, kept].sum(axis=1)) == grades).all()


@given(st.integers(0, 2), st.lists(st.floats(1e-6, 1), min_size=3, max_size=3))
def test_the_grade_is_always_the_most_probable(grade, weights):
    given = np.array([weights]) / sum(weights)
    [result] = with_grade_on_top(np.array([grade]), given)
    assert result.argmax() == grade
    assert result.sum() == pytest.approx(1) and result.min() > 0
    assert given.argmax() != grade or (result == given).all()


@pytest.mark.slow
def test_the_whole_ensemble_learns_and_survives_saving(tmp_path):
    options = TrainingOptions(development=TRAIN[30:])
    grader = get_recipe("guo2021-svms").fit(TRAIN[:30], options)
    grader.save(tmp_path)
    loaded = load_grader(tmp_path)
    grading = grade_examples(loaded, TEST)
    assert grading.grades.tolist() == [example.grade for example in TEST]
    assert (grading.grades == loaded.thresholds.grades(grading.votes.sum(axis=1))).all()
    assert grading.votes.shape == (len(TEST), len(set(loaded.members)))
    assert (grading.probabilities == grade_examples(grader, TEST).probabilities).all()
    assert not loaded.needs_torch and not loaded.needs_text


def test_members_vote_once_on_each_item_and_never_on_a_group_they_saw(monkeypatch):
    splits, try_grid = [], Sweep.try_grid
    monkeypatch.setattr("evgrade.graders.guo.training.recipes.DESIGNS", DESIGNS[:1])
    monkeypatch.setattr(
        Sweep, "try_grid", lambda *given: splits.append(given[2]) or try_grid(*given)
    )
    get_recipe("guo2021-svms").fit(TRAIN, TrainingOptions())
    assert sorted(i for split in splits for i in split.held_out) == list(range(len(TRAIN)))
    for train, held_out in splits:
        assert {TRAIN[i].group for i in train}.isdisjoint(TRAIN[i].group for i in held_out)
