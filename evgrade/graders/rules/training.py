"""The recipe `sort-rules`: how people graded the items that the rules call A, B and C."""

from collections.abc import Sequence

import numpy as np

from evgrade.domain.grades import GRADES
from evgrade.graders.base import Example, Recipe, TrainingOptions
from evgrade.graders.rules.grader import RulesGrader, rules_grade
from evgrade.graders.settings import Settings, parse_settings
from evgrade.learning.calibration import Array
from evgrade.scales.sort.rules import assess

_LEAD = 0.01


def fit_rules(examples: Sequence[Example], options: TrainingOptions) -> RulesGrader:
    parse_settings(options.settings, Settings())
    counts = 1 + 2 * np.eye(len(GRADES))  # a mild prior that the rules are right
    for example in (*examples, *options.development):
        verdict = assess(study.appraisal for study in example.studies)
        counts[rules_grade(verdict), example.grade] += 1
    return RulesGrader(np.array([_led_by(grade, row) for grade, row in enumerate(counts)]))


def _led_by(grade: int, counts: Array) -> Array:
    """The shares closest to the counts in which `grade` is the most probable, if only just."""
    shares = counts / counts.sum()
    level = [grade]
    for rival in np.argsort(-shares):
        if rival != grade and shares[rival] >= shares[level].mean():
            level.append(rival)
    if len(level) > 1:
        shares[level] = shares[level].mean() - _LEAD / len(level)
        shares[grade] += _LEAD
    return shares


RECIPES = (Recipe("sort-rules", 1, "The SORT rules, applied to the appraisals.", (), fit_rules),)
