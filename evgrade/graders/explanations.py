"""Grading items in full, many at a time: each one's grade, reason, drivers and doubt."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from evgrade.domain.grades import GRADES
from evgrade.domain.grading.results import Driver
from evgrade.graders.base import Grader, Grading
from evgrade.graders.drivers import departure_causes, top_drivers
from evgrade.graders.ranges import grade_ranges
from evgrade.graders.study_table import PreparedStudy, StudyTable
from evgrade.groups import NONE, Array, Groups
from evgrade.scales.sort.reason import Alternative, Departure, Phrases, explain
from evgrade.scales.sort.rules import Verdict, Verdicts

UNSURE_WEIGHT = 0.3
READERS_DIFFER_DOUBT = 0.55  # the least; enough to send the item to review
_LETTERS = "".join(GRADES)
_RANGES = np.array([[_LETTERS[first : last + 1] for last in range(3)] for first in range(3)])


class GradedItem(NamedTuple):
    """An item's grade, with everything that explains it."""

    grade: str
    grade_range: str  # the letters that the evidence can bear, best first, such as "AB"
    probabilities: list[float]
    votes: list[int]
    verdict: Verdict
    reason: str
    drivers: Sequence[Driver]
    doubt: float  # from 0 to 1: about the chance that a person would give another grade


@dataclass(frozen=True)
class GradedItems:
    """The fields of `GradedItem` for many items, as a column for each."""

    grades: Array  # indices into GRADES
    grade_ranges: list[str]
    probabilities: Array
    votes: Array
    verdicts: Verdicts
    reasons: list[Phrases]
    drivers: list[Sequence[Driver]]
    doubts: Array

    def __iter__(self) -> Iterator[GradedItem]:
        for at, grade in enumerate(self.grades):
            yield GradedItem(
                GRADES[grade],
                self.grade_ranges[at],
                self.probabilities[at].tolist(),
                self.votes[at].tolist(),
                self.verdicts[at],
                "".join(self.reasons[at]),
                self.drivers[at],
                float(self.doubts[at]),
            )


def grade_items(grader: Grader, items: Sequence[Sequence[PreparedStudy]]) -> list[GradedItem]:
    """Grade and explain items, each given as its usable studies: at least one."""
    table = StudyTable()
    rows = table.add(list(chain.from_iterable(items)))
    return list(grade_studies(grader, table, rows, Groups.of(items)))


def predict_grades(grader: Grader, table: StudyTable, rows: Array, each: Groups) -> Array:
    """Give only the items' grades, as indices into GRADES. An item with no study gets NONE."""
    grades, gradable = np.full(len(each), NONE), each.sizes > 0
    if len(rows):
        items = table.items(rows, Groups(each.sizes[gradable]), explained=False)
        grades[gradable] = grader.predict(items).grades
    return grades


def grade_studies(grader: Grader, table: StudyTable, rows: Array, each: Groups) -> GradedItems:
    """Grade and explain the items into which `each` groups these rows of the table."""
    items = table.items(rows, each, explained=True)
    verdicts, grading = items.verdicts, grader.predict(items)
    grades, probabilities = grading.grades, grading.probabilities
    doubts = 1 - probabilities[np.arange(len(each)), grades]
    ranges = grade_ranges(probabilities, grades, verdicts.grades, grader.range_cutoff)
    settled = verdicts.levels_set_by_person
    ranges[settled] = np.sort(np.column_stack([grades, verdicts.grades]))[settled]

    alternatives, otherwise = _grade_changing_alternatives(grader, table, rows, verdicts, grades)
    at = np.array(list(alternatives), int)
    lost = 1 - doubts[at] - otherwise.probabilities[np.arange(len(at)), grades[at]]
    doubts[at] += UNSURE_WEIGHT * lost.clip(0)
    # The reason names the other grade, so it must be in range.
    ranges[at, 0] = np.minimum(ranges[at, 0], otherwise.grades)
    ranges[at, 1] = np.maximum(ranges[at, 1], otherwise.grades)

    departures = {
        item: Departure(GRADES[grades[item]], causes, grader.teachers)
        for item, causes in departure_causes(grading, verdicts.grades).items()
    }
    descriptions, names = table.descriptions[rows], table.name_hashes[rows]
    reasons = explain(verdicts, descriptions, names, departures, alternatives)
    for item, other in _grades_by_builtin_reader(grader, table, rows, each):
        if other == grades[item]:
            continue
        doubts[item] = max(doubts[item], READERS_DIFFER_DOUBT)
        outcome = "there is no usable evidence"
        if other != NONE:
            ranges[item] = min(ranges[item, 0], other), max(ranges[item, 1], other)
            outcome = f"the grade is {GRADES[other]}"
        reasons[item].append(f" By the built-in reader's findings, {outcome}.")
    return GradedItems(
        grades,
        _RANGES[ranges[:, 0], ranges[:, 1]].tolist(),
        # Rounded past any meaning, so that a batch's size cannot show in the last digit.
        probabilities.round(9),
        grading.votes,
        verdicts,
        reasons,
        top_drivers(grading),
        doubts.round(4),
    )


def _grades_by_builtin_reader(
    grader: Grader, table: StudyTable, rows: Array, each: Groups
) -> Iterator[tuple[int, int]]:
    """Grade again the items on whose studies the readers differ. NONE means no usable evidence.

    All of an item's studies change at once, since one at a time they would cover for each other.
    """
    read = table.builtin_rows[rows]
    items = np.flatnonzero(each.any(read != rows))
    copies, places = each.take(items)
    usable = table.levels(read[places]) > 0
    grades = predict_grades(grader, table, read[places][usable], copies.where(usable))
    return zip(items.tolist(), grades.tolist(), strict=True)


def _grade_changing_alternatives(
    grader: Grader, table: StudyTable, rows: Array, verdicts: Verdicts, grades: Array
) -> tuple[dict[int, Alternative], Grading]:
    """Find the items that one unsure finding, read the other way, would give another grade.

    Gives the first such finding of each, and how they would then be graded.
    """
    each, (by_study, variants) = verdicts.bodies.each, table.variants_of(rows)
    replaced = by_study.owner
    level = np.minimum(table.levels(rows[replaced]), table.levels(variants))
    could_decide = level <= verdicts.best_level[each.owner[replaced]]
    variants, replaced = variants[could_decide], replaced[could_decide]
    items = each.owner[replaced]
    if not len(items):
        return {}, Grading(items, np.empty((0, len(GRADES))), items)
    # Each variant makes a copy of its item, in which it stands in for its study.
    copies, places = each.take(items)
    varied = rows[places]
    varied[copies.starts + replaced - each.starts[items]] = variants
    tried = grader.predict(table.items(varied, copies, explained=False))
    firsts = Groups(each.count(replaced)).first(tried.grades != grades[items])
    firsts = firsts[firsts != NONE]
    findings, appraisals = table.findings[variants[firsts]], table.appraisals[variants[firsts]]
    columns = (items[firsts], replaced[firsts], findings, appraisals, tried.grades[firsts])
    alternatives = {
        item: Alternative(place, finding, getattr(study, finding, None), GRADES[grade])
        for item, place, finding, study, grade in zip(*(c.tolist() for c in columns), strict=True)
    }
    return alternatives, Grading(*(column[firsts] for column in tried[:3]))
