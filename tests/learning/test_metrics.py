import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from evgrade.learning import metrics
from evgrade.learning.regression import fit_calibration


def test_a_grade_that_is_never_given_still_counts():
    truth, grades = np.array([0, 0, 1, 1]), np.array([0, 1, 1, 1])
    assert metrics.confusion_matrix(truth, grades).tolist() == [[1, 1, 0], [0, 2, 0], [0, 0, 0]]
    assert np.allclose(metrics.precision_and_recall(truth, grades), [[1, 2 / 3, 0], [0.5, 1, 0]])
    assert metrics.macro_f1(truth, grades) == pytest.approx((2 / 3 + 0.8) / 3)
    assert metrics.quadratic_kappa(truth, grades) == pytest.approx(0.5)


def test_kappa_is_zero_where_there_is_only_one_grade():
    assert metrics.quadratic_kappa(np.ones(3, int), np.ones(3, int)) == 0


def test_calibration_error_weighs_each_bin_by_its_items():
    confidence = np.array([1.0, 0.9, 0.45, 0.45, 0.45, 0.45])
    right = np.array([1, 0, 1, 1, 1, 0])
    assert metrics.expected_calibration_error(confidence, right) == pytest.approx(2.1 / 6)


def test_the_confident_third_does_not_depend_on_the_order_of_ties():
    confidence = np.array([0.9, 0.5, 0.5, 0.4, 0.4, 0.4])
    for right in ([1, 1, 0, 0, 0, 0], [1, 0, 1, 0, 0, 0]):
        assert metrics.confident_third_accuracy(confidence, np.array(right)) == 0.75


def test_copies_within_a_group_do_not_narrow_the_interval():
    right = np.arange(100) % 2
    low, high = metrics.bootstrap_interval(right, range(100))
    assert (low, high) == pytest.approx((0.4, 0.6), abs=0.015)
    assert metrics.bootstrap_interval(np.tile(right, 5), [*range(100)] * 5) == (low, high)


def test_calibration_is_a_multinomial_regression():
    generator = np.random.default_rng(0)
    grades = generator.integers(3, size=300)
    scores = 50 + 9 * (grades[:, None] + generator.normal(size=(300, 2)))
    standard = (scores - scores.mean(axis=0)) / scores.std(axis=0)
    expected = LogisticRegression(tol=1e-8).fit(standard, grades).predict_proba(standard)
    assert np.allclose(fit_calibration(scores, grades).probabilities(scores), expected, atol=1e-3)


def test_calibration_copes_with_a_constant_score_and_an_absent_grade():
    scores = np.ones((10, 1))
    probabilities = fit_calibration(scores, np.arange(10) % 2).probabilities(scores)
    assert np.allclose(probabilities, [0.5, 0.5, 0], atol=0.01)
