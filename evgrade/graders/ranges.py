"""The range of grades that evidence can bear, against which a claimed grade is held."""

import numpy as np

from evgrade.domain.grades import GRADES
from evgrade.learning.calibration import Array

MOST_DISPUTED = 0.085  # of people's own grades; under a tenth, with room for new items
_CUTOFFS = np.arange(10, 31) / 100
_B, _C = GRADES.index("B"), GRADES.index("C")


def grade_ranges(probabilities: Array, grades: Array, rules_grades: Array, cutoff: float) -> Array:
    """Compute each item's best and worst bearable grade, as (items, 2) indices into GRADES.

    An end of the scale is dropped while its probability, with that of any grade already dropped,
    is under `cutoff`. Level 3 evidence cannot bear an A. The model's and the rules' grades stay.
    """
    best = (probabilities.cumsum(axis=1) < cutoff).sum(axis=1)
    worst = _C - (probabilities[:, ::-1].cumsum(axis=1) < cutoff).sum(axis=1)
    best = np.where(rules_grades == _C, best.clip(_B), best)
    return np.column_stack(
        [
            np.min([best, grades, rules_grades], axis=0),
            np.max([worst, grades, rules_grades], axis=0),
        ]
    )


def fit_range_cutoff(
    probabilities: Array, grades: Array, rules_grades: Array, labels: Array
) -> float:
    """Choose the highest cut-off that disputes at most MOST_DISPUTED of held-out labels."""
    for cutoff in _CUTOFFS[::-1]:
        best = grade_ranges(probabilities, grades, rules_grades, cutoff)[:, 0]
        if np.mean(labels < best) <= MOST_DISPUTED:
            break
    return float(cutoff)
