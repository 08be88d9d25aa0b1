"""The SORT rules as a grader. Labels set its probabilities, and never its grades."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from evgrade.domain.grades import GRADES
from evgrade.graders.base import Case, Grader, Grading, Study
from evgrade.learning.calibration import Array
from evgrade.learning.model_files import read_model, write_model
from evgrade.scales.sort.rules import Verdict

KIND = "sort-rules"


def rules_grade(verdict: Verdict) -> int:
    """With nothing usable to go on, the rules count as saying C."""
    return GRADES.index(verdict.grade or "C")


@dataclass(frozen=True, eq=False)
class RulesGrader(Grader):
    shares: Array  # for each grade of the rules, how people graded such items

    members = ("rules",)
    reads_findings = True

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


LOADERS = {KIND: RulesGrader.load}
