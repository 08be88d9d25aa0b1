"""Where a model may not depart from the rules.

Evidence of level 3 alone never gets an A, which is SORT's floor. And where people have set the
level of every deciding study, the rules' grade stands: a model has no better view of that level.
"""

from collections.abc import Sequence

import numpy as np

from evgrade.graders.base import EncodedItem, FactorEffects, Grading
from evgrade.graders.rules import rules_grade
from evgrade.graders.stack.factors import FACTORS, FLOOR, SET_LEVEL, TEXTS
from evgrade.learning.calibration import Array, with_grade_on_top

_IS_FINDING = tuple(factor.is_finding for factor in FACTORS)
BOUNDS = [FACTORS.index(FLOOR), FACTORS.index(SET_LEVEL)]


def apply_constraints(
    cases: Sequence[EncodedItem], probabilities: Array, votes: Array, logits: Array
) -> Grading:
    """Turn probabilities into grades that respect both limits on a model.

    `logits` is (items, FACTORS, grades).
    A barred A keeps all the probability that it can without leading: people do give such evidence
    an A, and to deny that would make the grade given look surer than it is.
    """
    grades = probabilities.argmax(axis=1)
    settled = np.array([case.verdict.levels_set_by_person for case in cases], dtype=bool)
    level_3 = np.array([case.verdict.grade == "C" for case in cases], dtype=bool)
    barred = (grades == 0) & level_3 & ~settled
    grades[barred] = 1 + probabilities[barred, 1:].argmax(axis=1)
    grades[settled] = [rules_grade(cases[at].verdict) for at in np.flatnonzero(settled).tolist()]
    allowed = with_grade_on_top(grades, probabilities)
    for factor, bound in zip(BOUNDS, (barred, settled), strict=True):
        logits[bound, factor] = np.log(allowed[bound] / probabilities[bound])
    return Grading(grades, allowed, votes, FactorEffects(TEXTS, _IS_FINDING, logits, barred))
