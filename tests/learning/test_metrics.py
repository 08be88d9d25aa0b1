import numpy as np
import pytest
from sklearn import metrics as reference
from sklearn.linear_model import LogisticRegression

from evgrade.learning import metrics
from evgrade.learning.calibration import fit_calibration


@pytest.mark.parametrize("seed", range(3))
def test_measures_agree_with_scikit_learn(seed):
    generator = np.random.default_rng(seed)
    truth = generator.integers(3, size=80)
    grades = np.where(generator.random(80) < 0.4, truth, generator.integers(3, size=80))
    confusion = metrics.confusion_matrix(truth, grades)
    precision, recall, f1, _ = reference.precision_recall_fscore_support(truth, grades)
    assert np.allclose(metrics.precision_and_recall(confusion), (precision, recall))
    assert metrics.macro_f1(confusion) == pytest.approx(f1.mean())
    assert metrics.quadratic_kappa(confusion) == pytest.approx(
        reference.cohen_kappa_score(truth, grades, weights="quadratic")
    )
    assert metrics.a_c_confusion(confusion) == np.mean(abs(truth - grades) == 2)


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
