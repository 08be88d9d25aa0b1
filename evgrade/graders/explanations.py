"""Grading items in full: each one's grade, reason, drivers and doubt."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from evgrade.domain.findings.appraisal import Appraisal
from evgrade.domain.grades import GRADES
from evgrade.domain.grading.results import Driver
from evgrade.graders.base import EncodedItem, Grader, Study
from evgrade.graders.drivers import departure_causes, top_drivers
from evgrade.graders.ranges import grade_ranges
from evgrade.graders.rules import rules_grade
from evgrade.scales.base import Rating, Scale, rate
from evgrade.scales.registry import get_scale
from evgrade.scales.sort.descriptions import StudyDescription
from evgrade.scales.sort.levels import study_level, with_level
from evgrade.scales.sort.reason import Alternative, Departure
from evgrade.scales.sort.rules import Verdict
from evgrade.scales.sort.scale import SORT

UNSURE_WEIGHT = 0.3
_LETTERS = "".join(GRADES)


class StudyVariant(NamedTuple):
    """A study with one unsure finding read the other way."""

    finding: str
    appraisal: Appraisal
    encoded: Any


class PreparedStudy(NamedTuple):
    """All that grading needs of one study. Callers cache these."""

    appraisal: Appraisal
    encoded: Any
    author_year: str | None
    description: StudyDescription
    variants: tuple[StudyVariant, ...]


ItemStudies = Sequence[PreparedStudy]  # an item's usable studies: at least one


class GradedItem(NamedTuple):
    """An item's grade, with everything that explains it."""

    grade: str
    grade_range: str  # the letters that the evidence can bear, best first, such as "AB"
    probabilities: list[float]
    votes: list[int]
    verdict: Verdict
    reason: str
    drivers: tuple[Driver, ...]
    doubt: float  # from 0 to 1: about the chance that a person would give another grade
    rating: Rating | None  # on the scale that was asked for, unless that is SORT


def prepare_studies(
    grader: Grader, studies: Sequence[Study], names: Mapping[int, str]
) -> list[PreparedStudy]:
    """Encode and describe studies for `grade_items`. `names` has "Smith 2004" by PMID."""
    others = [
        dict(_level_changing_variants(s.appraisal)) if grader.reads_findings else {}
        for s in studies
    ]
    varied = [
        replace(study, appraisal=appraisal)
        for study, found in zip(studies, others, strict=True)
        for appraisal in found.values()
    ]
    encoded = iter(grader.encode(varied) if varied else ())
    return [
        PreparedStudy(
            study.appraisal,
            own,
            names.get(study.appraisal.pmid),
            SORT.describe(study.appraisal, names.get(study.appraisal.pmid)),
            tuple(
                StudyVariant(name, appraisal, next(encoded)) for name, appraisal in found.items()
            ),
        )
        for study, own, found in zip(studies, grader.encode(studies), others, strict=True)
    ]


def _level_changing_variants(study: Appraisal) -> Iterator[tuple[str, Appraisal]]:
    """Yield each unsure finding whose other reading would change the study's level, with the study
    as so read.
    """
    if not study.level or study.by_person("level"):
        return
    for name, value in study.unsure.items():
        if name != "direction":  # which has no bearing on the level
            other = study.corrected({name: value})
            if study_level(other) not in (None, study.level):
                yield name, with_level(other)


def grade_items(
    grader: Grader, items: Sequence[ItemStudies], scale: str = SORT.name
) -> list[GradedItem]:
    """Grade and explain each item on SORT, and rate it on `scale` too if that is another."""
    cases = [
        EncodedItem(
            [each.encoded for each in item],
            SORT.assess([each.appraisal for each in item]),
        )
        for item in items
    ]
    grading = grader.predict(cases)
    grades = grading.grades.tolist()
    doubts = 1 - grading.probabilities[np.arange(len(cases)), grading.grades]
    rules_grades = np.array([rules_grade(case.verdict) for case in cases], dtype=int)
    ranges = grade_ranges(grading.probabilities, grading.grades, rules_grades, grader.range_cutoff)
    settled = np.array([case.verdict.levels_set_by_person for case in cases], dtype=bool)
    ranges[settled] = np.sort(np.column_stack([grading.grades, rules_grades]))[settled]
    alternatives = {}
    for at, alternative, probabilities in _grade_changing_alternatives(
        grader, items, cases, grades
    ):
        if at not in alternatives:
            alternatives[at] = alternative
            doubts[at] += UNSURE_WEIGHT * max(0, 1 - doubts[at] - probabilities[grades[at]])
            other = GRADES.index(alternative.grade)  # the reason names it, so it must be in range
            ranges[at] = min(ranges[at, 0], other), max(ranges[at, 1], other)
    departed = {
        at: Departure(GRADES[grades[at]], causes, grader.teachers)
        for at, causes in departure_causes(grading, rules_grades).items()
    }
    ratings = _ratings(get_scale(scale), items)
    graded = []
    for at, ((best, worst), probabilities, votes, drivers, doubt) in enumerate(
        zip(
            ranges.tolist(),
            # Rounded past any meaning, so that a batch's size cannot show in the last digit.
            grading.probabilities.round(9).tolist(),
            grading.votes.tolist(),
            top_drivers(grading),
            doubts.round(4).tolist(),
            strict=True,
        )
    ):
        grade, verdict = GRADES[grades[at]], cases[at].verdict
        descriptions = {each.appraisal.pmid: each.description for each in items[at]}
        reason = SORT.explain(verdict, descriptions, departed.get(at), alternatives.get(at))
        letters = _LETTERS[best : worst + 1]
        graded.append(
            GradedItem(
                grade, letters, probabilities, votes, verdict, reason, drivers, doubt, ratings[at]
            )
        )
    return graded


def _ratings(scale: Scale, items: Sequence[ItemStudies]) -> Sequence[Rating | None]:
    """Rate each item on a scale. SORT gives no rating, since the grade is already SORT's."""
    if scale is SORT:
        return [None] * len(items)
    names = {each.appraisal.pmid: each.author_year for item in items for each in item}
    return [rate(scale, [each.appraisal for each in item], names) for item in items]


def _grade_changing_alternatives(
    grader: Grader,
    items: Sequence[ItemStudies],
    cases: Sequence[EncodedItem],
    grades: Sequence[int],
) -> Iterator[tuple[int, Alternative, Sequence[float]]]:
    """Yield the items that one unsure finding, read the other way, would give another grade."""
    tried, varied = [], []
    for at, (item, case) in enumerate(zip(items, cases, strict=True)):
        could_decide = range(1, (case.verdict.best_level or 0) + 1)
        for place, study in enumerate(item):
            for variant in study.variants:
                if study.appraisal.level in could_decide or variant.appraisal.level in could_decide:
                    appraisals = [each.appraisal for each in item]
                    encoded = list(case.encoded)
                    appraisals[place], encoded[place] = variant.appraisal, variant.encoded
                    varied.append(EncodedItem(encoded, SORT.assess(appraisals)))
                    tried.append((at, variant))
    if not varied:
        return
    grading = grader.predict(varied)
    for (at, (name, other, _)), grade, probabilities in zip(
        tried, grading.grades.tolist(), grading.probabilities.tolist(), strict=True
    ):
        if grade != grades[at]:
            yield (
                at,
                Alternative(other.pmid, name, getattr(other, name), GRADES[grade]),
                probabilities,
            )
