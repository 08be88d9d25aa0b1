"""The limits on a model's letter.

- The abstracts' overall wording changes a letter only where it does so by a clear margin.
- Evidence of level 3 alone never gets an A, which is SORT's floor.
- Where people have set the level of every deciding study, the rules' grade stands: a model has no
  better view of that level.
"""

import numpy as np

from evgrade.graders.base import FactorEffects, Grading
from evgrade.graders.stack.factors import CAUSES, FACTORS, FLOOR, SET_LEVEL, TEXTS, WORDING
from evgrade.learning.calibration import Array, softmax, with_grade_on_top
from evgrade.scales.sort.rules import Verdicts

BOUNDS = [FACTORS.index(FLOOR), FACTORS.index(SET_LEVEL)]
_WORDING = FACTORS.index(WORDING)


def apply_constraints(
    verdicts: Verdicts, probabilities: Array, votes: Array, logits: Array, margin: float
) -> Grading:
    """Turn probabilities into grades within the limits. `logits` is (items, FACTORS, grades).

    Wording that would change a letter by less than `margin` is left out. A barred A keeps all the
    probability that it can without leading: people do give such evidence an A, and to deny that
    would make the grade given look surer than it is.
    """
    settled, level_3 = verdicts.levels_set_by_person, verdicts.best_level == 3
    named = softmax(np.log(probabilities) - logits[:, _WORDING])
    lead = wording_lead(probabilities, named, level_3)
    unsure = (lead > 0) & (lead < margin)
    probabilities[unsure], logits[unsure, _WORDING] = named[unsure], 0

    grades = likeliest_allowed(probabilities, level_3)
    barred = (grades != probabilities.argmax(axis=1)) & ~settled
    grades[settled] = verdicts.grades[settled]
    allowed = with_grade_on_top(grades, probabilities)
    for factor, bound in zip(BOUNDS, (barred, settled), strict=True):
        logits[bound, factor] = np.log(allowed[bound] / probabilities[bound])
    by_wording = (lead > 0) & ~unsure & ~settled
    return Grading(grades, allowed, votes, FactorEffects(TEXTS, CAUSES, logits, by_wording))


def likeliest_allowed(probabilities: Array, level_3: Array) -> Array:
    """Pick each item's likeliest grade, but never A on level 3 evidence alone."""
    return np.where(level_3, 1 + probabilities[:, 1:].argmax(axis=1), probabilities.argmax(axis=1))


def wording_lead(probabilities: Array, named: Array, level_3: Array) -> Array:
    """Measure how far each item's letter leads the one that it would get without the wording.

    `named` has the probabilities without it. The lead is 0 where the letter is the same.
    """
    items = np.arange(len(probabilities))
    with_it, without = (likeliest_allowed(each, level_3) for each in (probabilities, named))
    return probabilities[items, with_it] - probabilities[items, without]
