"""Measures of a grader. Grades are indices into GRADES."""

from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import NDArray
from sklearn import metrics

from evgrade.domain.grades import GRADES
from evgrade.domain.models import CalibrationBin
from evgrade.learning.calibration import Array
from evgrade.learning.folds import number_groups

RESAMPLES = 2000
CALIBRATION_BINS = 10
_ALL = list(range(len(GRADES)))


def confusion_matrix(truth: Array, grades: Array) -> NDArray[np.int_]:
    """Count items by true grade (rows) and given grade (columns)."""
    return metrics.confusion_matrix(truth, grades, labels=_ALL)


def precision_and_recall(truth: Array, grades: Array) -> tuple[Array, Array]:
    return metrics.precision_recall_fscore_support(truth, grades, labels=_ALL, zero_division=0)[:2]


def macro_f1(truth: Array, grades: Array) -> float:
    return metrics.f1_score(truth, grades, labels=_ALL, average="macro", zero_division=0)


def quadratic_kappa(truth: Array, grades: Array) -> float:
    if len({*truth, *grades}) == 1:  # chance agrees fully, so kappa is undefined
        return 0.0
    return metrics.cohen_kappa_score(truth, grades, labels=_ALL, weights="quadratic")


def a_c_confusion(truth: Array, grades: Array) -> float:
    """Compute the share of all items that got the opposite end of the scale."""
    return float(np.mean(abs(truth - grades) == len(GRADES) - 1))


def confident_third_accuracy(confidence: Array, right: Array) -> float:
    """Compute accuracy on the most confident third. Ties at the cut count in equal parts."""
    size = max(1, len(right) // 3)
    cut = np.sort(confidence)[-size]
    above, tied = confidence > cut, confidence == cut
    return float((right[above].sum() + (size - above.sum()) * right[tied].mean()) / size)


def calibration_bins(confidence: Array, right: Array) -> tuple[CalibrationBin, ...]:
    """Mean confidence and accuracy in each tenth of the range that has items."""
    bin_of = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return tuple(
        CalibrationBin(float(confidence[held].mean()), float(right[held].mean()), int(held.sum()))
        for held in (bin_of == number for number in np.unique(bin_of))
    )


def expected_calibration_error(confidence: Array, right: Array) -> float:
    """Compute the mean gap between confidence and accuracy, over the bins."""
    bins = calibration_bins(confidence, right)
    return sum(b.items * abs(b.confidence - b.accuracy) for b in bins) / len(right)


def bootstrap_interval(values: Array, groups: Iterable[Hashable]) -> tuple[float, float]:
    """Estimate the mean's 95% interval by resampling whole groups, whose items err together."""
    group_of = number_groups(groups)
    sums, sizes = np.bincount(group_of, weights=values), np.bincount(group_of)
    generator = np.random.default_rng(0)
    draws = (generator.integers(len(sums), size=len(sums)) for _ in range(RESAMPLES))
    low, high = np.quantile([sums[d].sum() / sizes[d].sum() for d in draws], (0.025, 0.975))
    return float(low), float(high)
