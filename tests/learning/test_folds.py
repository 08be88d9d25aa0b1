import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.domain.errors import InputError
from evgrade.learning.folds import connected_groups, grouped_folds


def test_items_linked_through_a_third_share_a_group():
    assert connected_groups([[1], [2], [], [1, 2], ["q"], [], ["q"]]) == [0, 0, 2, 0, 4, 5, 4]


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 12))), st.integers(0, 9))
def test_groups_stay_whole_and_no_fold_is_empty(items, seed):
    grades, groups = zip(*items, (0, 20), (1, 21), (1, 22), strict=True)
    folds = grouped_folds(grades, groups, 3, seed)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert set(folds) == {0, 1, 2}


def test_folds_share_out_each_grade_and_differ_by_seed():
    generator = np.random.default_rng(0)
    grades, groups = generator.integers(3, size=600), generator.integers(200, size=600)
    folds = grouped_folds(grades, groups, 5, seed=1)
    for grade in range(3):
        assert np.ptp(np.bincount(folds[grades == grade])) <= 4
    assert np.array_equal(folds, grouped_folds(grades, groups, 5, seed=1))
    assert np.mean(folds == grouped_folds(grades, groups, 5, seed=2)) < 0.4


def test_too_few_groups_are_refused():
    with pytest.raises(InputError, match="there are 2"):
        grouped_folds([0, 1, 2], ["a", "a", "b"], 3, seed=0)
