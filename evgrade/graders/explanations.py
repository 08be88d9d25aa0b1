"""Grading items in full, many at a time: each one's grade, reason, drivers and doubt."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec
import numpy as np

from evgrade.domain.findings.appraisal import LLM_READER, WHOLE_RECORD, Appraisal
from evgrade.domain.grades import GRADES
from evgrade.domain.grading.results import Driver
from evgrade.graders.base import EncodedItems, Grader, Grading, Study
from evgrade.graders.drivers import departure_causes, top_drivers
from evgrade.graders.ranges import grade_ranges
from evgrade.groups import NONE, Array, Groups, objects
from evgrade.scales.sort.descriptions import StudyDescription, describe_study
from evgrade.scales.sort.levels import study_level
from evgrade.scales.sort.reason import Alternative, Departure, Phrases, explain
from evgrade.scales.sort.rules import Bodies, Facts, Verdict, Verdicts, fact_matrix, pack_facts

UNSURE_WEIGHT = 0.3
READERS_DIFFER_DOUBT = 0.55  # the least; enough to send the item to review
OTHER_READER = "reader"  # in a finding's place, for all that the built-in reader read otherwise
_LETTERS = "".join(GRADES)
_RANGES = np.array([[_LETTERS[first : last + 1] for last in range(3)] for first in range(3)])


class StudyVariant(msgspec.Struct, gc=False):
    """A study with one unsure finding read the other way."""

    appraisal: Appraisal
    facts: bytes
    encoded: Any
    finding: str


class PreparedStudy(msgspec.Struct, gc=False):
    """All that grading needs of one study. Callers cache these."""

    appraisal: Appraisal
    facts: bytes
    encoded: Any
    description: StudyDescription
    variants: tuple[StudyVariant, ...]
    builtin: StudyVariant | None  # only if a language model read the study otherwise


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


def prepare_studies(
    grader: Grader, studies: Sequence[Study], names: Mapping[int, str]
) -> list[PreparedStudy]:
    """Encode and describe studies for `grade_items`. `names` has "Smith 2004" by PMID."""
    others = [
        [*_level_changing_variants(s.appraisal), *_builtin_reading(s.appraisal)]
        if grader.reads_findings
        else []
        for s in studies
    ]
    varied = [
        Study(appraisal, study.vectors, study.publication, study.sentences, study.untagged)
        for study, found in zip(studies, others, strict=True)
        for _, appraisal in found
    ]
    encoded = grader.encode([*studies, *varied])
    of_variants = iter(encoded[len(studies) :])
    prepared = []
    for study, own, found in zip(studies, encoded, others, strict=False):
        appraisal = study.appraisal
        variants = {n: StudyVariant(it, pack_facts(it), next(of_variants), n) for n, it in found}
        builtin = variants.pop(OTHER_READER, None)
        description = describe_study(appraisal, names.get(appraisal.pmid))
        facts = pack_facts(appraisal)
        prepared.append(
            PreparedStudy(appraisal, facts, own, description, (*variants.values(),), builtin)
        )
    return prepared


def _level_changing_variants(study: Appraisal) -> Iterator[tuple[str, Appraisal]]:
    """Yield each unsure finding whose other reading would change the study's level, with the study
    as so read.
    """
    if not study.level or study.by_person("level"):
        return
    # The direction has no bearing on the level.
    readings = {name: {name: value} for name, value in study.unsure.items() if name != "direction"}
    for name, values in readings.items():
        other = study.corrected(values)
        if (level := study_level(other)) not in (None, study.level):
            yield name, other.changed(level=level)


def _builtin_reading(study: Appraisal) -> Iterator[tuple[str, Appraisal]]:
    """Yield the study as the built-in reader read it, if a language model read it otherwise."""
    disputed = {
        name: value
        for name, value in study.unsure.items()
        if study.sources.get(name, WHOLE_RECORD).reader == LLM_READER
    }
    if disputed and not study.by_person("level"):
        other = study.corrected(disputed)
        yield OTHER_READER, other.changed(level=study_level(other))


def _grades_by_builtin_reader(
    grader: Grader, studies: Sequence[PreparedStudy], each: Groups
) -> Iterator[tuple[int, int | None]]:
    """Grade again the items on whose studies the readers differ. None means no usable evidence.

    All of an item's studies change at once, since one at a time they would cover for each other.
    """
    disputed = np.fromiter((study.builtin is not None for study in studies), bool, len(studies))
    for item in np.flatnonzero(each.any(disputed)).tolist():
        read = (study.builtin or study for study in studies[each.span(item)])
        usable = [study for study in read if study.appraisal.level]
        yield item, predict_grades(grader, usable, Groups.of([usable])).item() if usable else None


def predict_grades(
    grader: Grader, studies: Sequence[PreparedStudy | StudyVariant], each: Groups
) -> Array:
    """Give only the items' grades, as indices into GRADES."""
    return grader.predict(_encoded(studies, each, explained=False)).grades


def grade_items(grader: Grader, items: Sequence[Sequence[PreparedStudy]]) -> list[GradedItem]:
    """Grade and explain items, each given as its usable studies: at least one."""
    return list(grade_studies(grader, list(chain.from_iterable(items)), Groups.of(items)))


def grade_studies(grader: Grader, studies: Sequence[PreparedStudy], each: Groups) -> GradedItems:
    """Grade and explain the items into which `each` groups these studies."""
    items = _encoded(studies, each, explained=True)
    verdicts, grading = items.verdicts, grader.predict(items)
    grades, probabilities = grading.grades, grading.probabilities
    doubts = 1 - probabilities[np.arange(len(each)), grades]
    ranges = grade_ranges(probabilities, grades, verdicts.grades, grader.range_cutoff)
    settled = verdicts.levels_set_by_person
    ranges[settled] = np.sort(np.column_stack([grades, verdicts.grades]))[settled]

    alternatives, otherwise = _grade_changing_alternatives(grader, studies, items, grades)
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
    descriptions = list(map(attrgetter("description"), studies))
    reasons = explain(verdicts, descriptions, departures, alternatives)
    for item, other in _grades_by_builtin_reader(grader, studies, each):
        if other == grades[item]:
            continue
        doubts[item] = max(doubts[item], READERS_DIFFER_DOUBT)
        outcome = "there is no usable evidence"
        if other is not None:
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


def _encoded(
    studies: Sequence[PreparedStudy | StudyVariant], each: Groups, *, explained: bool
) -> EncodedItems:
    """Apply the rules to items."""
    appraisals, facts, encoded = _table(studies)
    verdicts = Verdicts(Bodies(appraisals, facts, np.arange(len(studies)), each))
    return EncodedItems(encoded, verdicts, explained)


def _table(
    studies: Iterable[PreparedStudy | StudyVariant],
) -> tuple[list[Appraisal], Array, list[Any]]:
    """Give some studies' appraisals, their matrix of facts, and their encodings."""
    appraisals, facts, encoded = (
        list(map(attrgetter(name), studies)) for name in ("appraisal", "facts", "encoded")
    )
    return appraisals, fact_matrix(facts), encoded


def _grade_changing_alternatives(
    grader: Grader, studies: Sequence[PreparedStudy], cited: EncodedItems, grades: Array
) -> tuple[dict[int, Alternative], Grading]:
    """Find the items that one unsure finding, read the other way, would give another grade.

    Gives the first such finding of each, and how they would then be graded.
    """
    table, by_study = cited.verdicts.bodies, list(map(attrgetter("variants"), studies))
    variants, replaced = objects(list(chain.from_iterable(by_study))), Groups.of(by_study).owner
    each, (appraisals, facts, encoded) = table.each, _table(variants)
    level = np.minimum(Facts(*table.facts).level[replaced], Facts(*facts).level)
    could_decide = level <= cited.verdicts.best_level[each.owner[replaced]]
    variants, replaced = variants[could_decide], replaced[could_decide]
    items = each.owner[replaced]
    if not len(items):
        return {}, Grading(items, np.empty((0, len(GRADES))), items)
    # Each variant makes a copy of its item, in which it stands in for its study.
    copies, rows = each.take(items)
    rows[copies.starts + replaced - each.starts[items]] = len(studies) + np.flatnonzero(
        could_decide
    )
    varied = Bodies([*table.appraisals, *appraisals], np.hstack([table.facts, facts]), rows, copies)
    tried = grader.predict(EncodedItems([*cited.encoded, *encoded], Verdicts(varied), False))
    firsts = Groups(each.count(replaced)).first(tried.grades != grades[items])
    firsts = firsts[firsts != NONE]
    columns = (items[firsts], replaced[firsts], variants[firsts], tried.grades[firsts])
    alternatives = {
        item: Alternative(row, it.finding, getattr(it.appraisal, it.finding, None), GRADES[grade])
        for item, row, it, grade in zip(*(column.tolist() for column in columns), strict=True)
    }
    return alternatives, Grading(*(column[firsts] for column in tried[:3]))
