"""From studies to a grade with its reason, its drivers and the doubt about it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from evgrade.domain.findings.appraisal import Appraisal
from evgrade.domain.grades import GRADES
from evgrade.domain.grading.results import Driver
from evgrade.graders.base import Case, Grader, Study
from evgrade.graders.drivers import departures, drivers_of
from evgrade.graders.rules.grader import rules_grade
from evgrade.scales.sort.levels import study_level, with_level
from evgrade.scales.sort.mentions import Mention, mention
from evgrade.scales.sort.reason import Alternative, Departure, explain
from evgrade.scales.sort.rules import Verdict, assess

UNSURE_WEIGHT = 0.3
_WEAKER_STUDIES = "the lower-level studies cited beside the best"


class Variant(NamedTuple):
    """A study with one unsure finding read the other way."""

    finding: str
    appraisal: Appraisal
    encoded: Any


class Reading(NamedTuple):
    """All that judging needs of a study. Callers cache these."""

    appraisal: Appraisal
    encoded: Any
    mention: Mention
    variants: tuple[Variant, ...]


class Body(NamedTuple):
    """An item's usable studies: at least one."""

    readings: Sequence[Reading]
    question: str | None = None
    recommendation: str | None = None


class Judgement(NamedTuple):
    grade: str
    probabilities: list[float]
    votes: list[int]
    verdict: Verdict
    reason: str
    drivers: tuple[Driver, ...]
    doubt: float  # from 0 to 1: about the chance that a person would give another grade


def read_studies(
    grader: Grader, studies: Sequence[Study], names: Mapping[int, str]
) -> list[Reading]:
    """`names` has "Smith 2004" by PMID, where the authors are known."""
    others = [dict(_other_readings(s.appraisal)) if grader.reads_findings else {} for s in studies]
    varied = [
        replace(study, appraisal=appraisal)
        for study, found in zip(studies, others, strict=True)
        for appraisal in found.values()
    ]
    encoded = iter(grader.encode(varied) if varied else ())
    return [
        Reading(
            study.appraisal,
            own,
            mention(study.appraisal, names.get(study.appraisal.pmid)),
            tuple(Variant(name, appraisal, next(encoded)) for name, appraisal in found.items()),
        )
        for study, own, found in zip(studies, grader.encode(studies), others, strict=True)
    ]


def _other_readings(study: Appraisal) -> Iterator[tuple[str, Appraisal]]:
    """Those that would give the study another level."""
    if not study.level or study.by_person("level"):
        return
    for name, value in study.unsure.items():
        if name != "direction":  # which has no bearing on the level
            other = study.corrected({name: value})
            if study_level(other) not in (None, study.level):
                yield name, with_level(other)


def judge(grader: Grader, items: Sequence[Body]) -> list[Judgement]:
    cases = [
        Case(
            [each.encoded for each in readings],
            assess([each.appraisal for each in readings]),
            *rest,
        )
        for readings, *rest in items
    ]
    grading = grader.predict(cases)
    grades = grading.grades.tolist()
    doubts = 1 - grading.probabilities[np.arange(len(cases)), grading.grades]
    alternatives = {}
    for at, alternative, probabilities in _alternatives(grader, items, cases, grades):
        if at not in alternatives:
            alternatives[at] = alternative
            doubts[at] += UNSURE_WEIGHT * max(0, 1 - doubts[at] - probabilities[grades[at]])
    departed = departures(grading, np.array([rules_grade(case.verdict) for case in cases]))
    departed |= _diluted(grader, items, cases, departed)
    judgements = []
    for at, (probabilities, votes, drivers, doubt) in enumerate(
        zip(
            # Rounded past any meaning, so that a batch's size cannot show in the last digit.
            grading.probabilities.round(9).tolist(),
            grading.votes.tolist(),
            drivers_of(grading),
            doubts.round(4).tolist(),
            strict=True,
        )
    ):
        grade, verdict = GRADES[grades[at]], cases[at].verdict
        mentions = {each.appraisal.pmid: each.mention for each in items[at].readings}
        reason = explain(verdict, mentions, departed.get(at), alternatives.get(at))
        judgements.append(Judgement(grade, probabilities, votes, verdict, reason, drivers, doubt))
    return judgements


def _diluted(
    grader: Grader, items: Sequence[Body], cases: Sequence[Case], departed: Mapping[int, Departure]
) -> dict[int, Departure]:
    """The unexplained departures that vanish when only the deciding studies are graded."""
    tried, reduced = [], []
    for at, departure in departed.items():
        verdict = cases[at].verdict
        if departure.causes == [] and len(verdict.deciding) < len(verdict.counted):
            deciding = {study.pmid for study in verdict.deciding}
            kept = [each.encoded for each in items[at].readings if each.appraisal.pmid in deciding]
            reduced.append(Case(kept, assess(verdict.deciding), *cases[at][2:]))
            tried.append(at)
    grades = grader.predict(reduced).grades.tolist() if reduced else []
    return {
        at: departed[at]._replace(causes=[_WEAKER_STUDIES])
        for at, grade in zip(tried, grades, strict=True)
        if GRADES[grade] == cases[at].verdict.grade
    }


def _alternatives(
    grader: Grader, items: Sequence[Body], cases: Sequence[Case], grades: Sequence[int]
) -> Iterator[tuple[int, Alternative, Sequence[float]]]:
    """The items that one unsure finding, read the other way, would give another grade."""
    tried, varied = [], []
    for at, (item, case) in enumerate(zip(items, cases, strict=True)):
        could_decide = range(1, (case.verdict.best_level or 0) + 1)
        for place, reading in enumerate(item.readings):
            for variant in reading.variants:
                if (
                    reading.appraisal.level in could_decide
                    or variant.appraisal.level in could_decide
                ):
                    appraisals = [each.appraisal for each in item.readings]
                    encoded = list(case.encoded)
                    appraisals[place], encoded[place] = variant.appraisal, variant.encoded
                    varied.append(Case(encoded, assess(appraisals), *case[2:]))
                    tried.append((at, variant))
    if not varied:
        return
    grading = grader.predict(varied)
    for (at, (name, study, _)), grade, probabilities in zip(
        tried, grading.grades.tolist(), grading.probabilities.tolist(), strict=True
    ):
        if grade != grades[at]:
            yield (
                at,
                Alternative(study.pmid, name, getattr(study, name), GRADES[grade]),
                probabilities,
            )
