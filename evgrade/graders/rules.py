"""The SORT rules as a grader. Labels set its probabilities, and never its grades."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from evgrade.domain.grades import GRADES
from evgrade.graders.base import (
    EncodedItems,
    Example,
    Grader,
    Grading,
    Recipe,
    Study,
    TrainingOptions,
)
from evgrade.graders.settings import Settings, parse_settings
from evgrade.learning.calibration import Array, with_grade_on_top
from evgrade.learning.model_files import read_model, write_model
from evgrade.scales.sort.rules import Bodies, Verdicts

KIND = "sort-rules"


@dataclass(frozen=True, eq=False)
class RulesGrader(Grader):
    """Gives the rules' grade, with how often people gave each grade to such items."""

    shares: Array  # for each grade of the rules, how people graded such items

    members = ("rules",)
    reads_findings = True
    range_cutoff = 0.3  # its shares are too flat for a lower one to rule any grade out

    def encode(self, studies: Sequence[Study]) -> list[Any]:
        return [None] * len(studies)

    def predict(self, items: EncodedItems) -> Grading:
        grades = items.verdicts.grades
        return Grading(grades, self.shares[grades], grades[:, None])

    def save(self, folder: Path) -> None:
        write_model(folder, KIND, {}, {"shares": self.shares})

    @classmethod
    def load(cls, folder: Path) -> "RulesGrader":
        return cls(read_model(folder)[1]["shares"])


def fit_rules(examples: Sequence[Example], options: TrainingOptions) -> RulesGrader:
    """Count how people graded the items that the rules call A, B and C."""
    parse_settings(options.settings, Settings())
    counts = 1 + 2 * np.eye(len(GRADES))  # a mild prior that the rules are right
    examples = (*examples, *options.development)
    verdicts = Verdicts(Bodies.of([[s.appraisal for s in each.studies] for each in examples]))
    for by_rules, example in zip(verdicts.grades, examples, strict=True):
        counts[by_rules, example.grade] += 1
    shares = counts / counts.sum(axis=1, keepdims=True)
    return RulesGrader(with_grade_on_top(np.arange(len(GRADES)), shares))


RECIPES = (Recipe("sort-rules", 1, "The SORT rules, applied to the appraisals.", (), fit_rules),)


LOADERS = {KIND: RulesGrader.load}
