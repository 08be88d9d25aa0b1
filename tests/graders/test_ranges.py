import numpy as np
import pytest

from evgrade.graders.ranges import MOST_DISPUTED, fit_range_cutoff, grade_ranges


@pytest.mark.parametrize(
    ("probabilities", "rules", "letters"),
    [
        ((0.15, 0.7, 0.15), "B", "B"),
        ((0.2, 0.65, 0.15), "B", "AB"),
        ((0.15, 0.7, 0.15), "A", "AB"),
        ((0.85, 0.1, 0.05), "A", "A"),
        ((0.7, 0.15, 0.15), "A", "AB"),
        ((0.05, 0.1, 0.85), "C", "C"),
        ((0.4, 0.5, 0.1), "C", "BC"),
    ],
)
def test_a_range_drops_unlikely_ends_but_never_the_rules_grade(probabilities, rules, letters):
    chances = np.array([probabilities])
    [(best, worst)] = grade_ranges(chances, chances.argmax(1), np.array(["ABC".index(rules)]), 0.2)
    assert "ABC"[best : worst + 1] == letters


def test_the_cutoff_is_the_highest_that_disputes_few_labels():
    a = np.linspace(0.001, 0.399, 200)
    chances, b = np.column_stack([a, 1 - a, 0 * a]), np.ones(200, int)
    labels = np.where(a > 0.15, 0, 1)
    cutoff = fit_range_cutoff(chances, b, b, labels)
    assert np.mean((a > 0.15) & (a < cutoff)) <= MOST_DISPUTED
    assert np.mean((a > 0.15) & (a < cutoff + 0.01)) > MOST_DISPUTED
