"""SORT's floor: evidence of level 3 alone never gets an A, whatever a model makes of it."""

from collections.abc import Sequence

import numpy as np

from evgrade.graders.base import Case, Effects, Grading
from evgrade.graders.stack.factors import FACTORS, FLOOR, TEXTS
from evgrade.learning.calibration import Array, with_grade_on_top

_IS_FINDING = tuple(factor.is_finding for factor in FACTORS)


def floored(cases: Sequence[Case], probabilities: Array, votes: Array, logits: Array) -> Grading:
    """The grading that respects the floor. `logits` is (items, FACTORS, grades).

    A barred A keeps all the probability that it can without leading: people do give such evidence
    an A, and to deny that would make the grade given look surer than it is.
    """
    grades = probabilities.argmax(axis=1)
    barred = (grades == 0) & np.array([case.verdict.grade == "C" for case in cases], dtype=bool)
    grades[barred] = 1 + probabilities[barred, 1:].argmax(axis=1)
    allowed = with_grade_on_top(grades, probabilities)
    logits[barred, FACTORS.index(FLOOR)] = np.log(allowed[barred] / probabilities[barred])
    return Grading(grades, allowed, votes, Effects(TEXTS, _IS_FINDING, logits, barred))
