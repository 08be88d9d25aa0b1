"""The SORT rules as a grader. Labels set its probabilities, and never its grades."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from evgrade.domain.grades import GRADES
from evgrade.graders.base import Case, Example, Grader, Grading, Study
from evgrade.learning.calibration import Array
from evgrade.learning.model_files import read_model, write_model
from evgrade.sort.rules import Verdict, assess

KIND = "sort-rules"
_LEAD = 0.01


def rules_grade(verdict: Verdict) -> int:
    """With nothing usable to go on, the rules count as saying C."""
    return GRADES.index(verdict.grade or "C")


@dataclass(frozen=True, eq=False)
class RulesGrader(Grader):
    shares: Array  # for each grade of the rules, how people graded such items

    members = ("rules",)

    def encode(self, studies: Sequence[Study]) -> list[Any]:
        return [None] * len(studies)

    def predict(self, cases: Sequence[Case]) -> Grading:
        grades = np.array([rules_grade(case.verdict) for case in cases], dtype=int)
        return Grading(grades, self.shares[grades], grades[:, None])

    def save(self, folder: Path) -> None:
        write_model(folder, KIND, {}, {"shares": self.shares})

    @classmethod
    def load(cls, folder: Path) -> "RulesGrader":
        return cls(read_model(folder)[1]["shares"])


def fit_rules(examples: Sequence[Example]) -> RulesGrader:
    counts = 1 + 2 * np.eye(len(GRADES))  # a mild prior that the rules are right
    for example in examples:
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
