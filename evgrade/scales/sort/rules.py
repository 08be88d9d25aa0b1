"""The rules, modelled on SORT, that grade a body of evidence from its studies' appraisals.

They are applied to many bodies at once. So `study.level == 1` is an array with an answer for each
study, and `each.count(...)` one with an answer for each body. `&` is "and", and `|` is "or".
"""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from evgrade.domain.findings.appraisal import (
    DESIGNS,
    DIRECTIONS,
    DISEASE_ORIENTED,
    Appraisal,
    Design,
    Heterogeneity,
    QuestionType,
)
from evgrade.domain.findings.limitations import LARGE_TRIAL
from evgrade.domain.grades import GRADES
from evgrade.domain.same_study import (
    further_reports,
    reviews_of_same_trials,
    superseded,
    trial_or_review,
)
from evgrade.groups import Array, Groups, indices

AGREEING_SHARE = 0.75
A, B, C = range(len(GRADES))
REVIEW, RCT = DESIGNS.index(Design.SYSTEMATIC_REVIEW), DESIGNS.index(Design.RCT)
UNKNOWN, CONSISTENT, INCONSISTENT = range(3)
_CONSISTENCIES = (None, Heterogeneity.CONSISTENT, Heterogeneity.INCONSISTENT)
_DIRECTIONS = (None, *DIRECTIONS)


class Facts(NamedTuple):
    """What the rules read of studies, as an array of numbers for each. 0 is "no" or "not known"."""

    pmid: Any
    level: Any
    level_by_person: Any
    design: Any  # its place in DESIGNS, which has the strongest first
    sample_size: Any
    direction: Any  # of a treatment's effect
    heterogeneity: Any
    validated_rule: Any
    disease_oriented: Any
    registered: Any
    has_versions: Any
    outdated: Any  # withdrawn or updated


def pack_facts(study: Appraisal) -> bytes:
    """Make a study's row of the matrix of facts. Callers may cache it."""
    # Only a treatment's direction: "fitness protects" and "unfitness harms" are one prognosis.
    treatment = study.question_type == QuestionType.TREATMENT
    facts = Facts(
        study.pmid,
        study.level or 0,
        study.by_person("level"),
        DESIGNS.index(study.design),
        study.sample_size or 0,
        _DIRECTIONS.index(study.direction) if treatment else 0,
        _CONSISTENCIES.index(study.heterogeneity),
        study.validated_rule,
        study.outcome_type == DISEASE_ORIENTED,
        bool(study.registry_ids),
        bool(study.updates or study.updated_by or study.review_id),
        bool(study.withdrawn or study.updated_by),
    )
    return array("q", facts).tobytes()


class Bodies(NamedTuple):
    """Bodies of evidence: a table of studies, and the rows of it that each body cites."""

    appraisals: Sequence[Appraisal]
    facts: Array  # (facts, studies)
    rows: Array
    each: Groups  # of `rows`

    @classmethod
    def of(cls, bodies: Sequence[Sequence[Appraisal]]) -> "Bodies":
        studies = list(chain.from_iterable(bodies))
        facts = fact_matrix(map(pack_facts, studies))
        return cls(studies, facts, np.arange(len(studies)), Groups.of(bodies))


def fact_matrix(packed: Iterable[bytes]) -> Array:
    return np.frombuffer(b"".join(packed), np.int64).reshape(-1, len(Facts._fields)).T


class Verdict(NamedTuple):
    """What SORT's rules make of one body of evidence."""

    grade: str | None  # None: there is no usable evidence
    best_level: int | None
    consistency: str  # of the deciding studies: "consistent", "inconsistent" or "unknown"
    deciding: tuple[Appraisal, ...]  # the counted studies of the best level, the best first
    counted: tuple[Appraisal, ...]  # all that are usable and not set aside
    set_aside: Mapping[int, str]  # by PMID: "same trial as 12", "updated by 56"


class Verdicts:
    """What SORT's rules make of many bodies of evidence. The best evidence decides, not the mean.

    `rows`, `study`, `deciding` and `compared` have an entry for each study that counts, in the
    groups of `each` and with the best first. The other arrays have one for each body.
    """

    def __init__(self, bodies: Bodies) -> None:
        self.bodies = bodies
        usable = _usable_best_first(bodies)
        self.set_aside, self.is_set_aside = _repeats(bodies, usable)
        counted = usable[~self.is_set_aside[usable]]
        self.each = each = Groups(bodies.each.count(counted))
        self.rows = bodies.rows[counted]
        self.study = study = Facts(*bodies.facts[:, self.rows])

        best = self.facts_at(each.first(study.level > 0))
        self.best, self.best_level = best, best.level
        self.deciding = deciding = study.level == best.level[each.owner]
        self.deciding_count = each.count(deciding)
        # Reviews are compared if there are any, since they may well include the trials.
        self.compared = deciding & ((study.design == REVIEW) == (best.design == REVIEW)[each.owner])
        self.consistency = self._consistency()
        self.grades = self._grades()
        set_by_person = each.count(deciding & (study.level_by_person > 0))
        self.levels_set_by_person = (set_by_person == self.deciding_count) & (best.level > 0)

    def _consistency(self) -> Array:
        """Say whether the compared studies' findings are CONSISTENT, INCONSISTENT or UNKNOWN."""
        each, study, compared = self.each, self.study, self.compared
        number = each.count(compared)
        varied = each.count(compared & (study.heterogeneity == INCONSISTENT))
        sides = [each.count(compared & (study.direction == n)) for n in range(1, len(_DIRECTIONS))]
        with_direction, agreeing = np.sum(sides, axis=0), np.max(sides, axis=0)
        return _first_that_applies(
            (number == 1, self.best.heterogeneity),
            (varied > (1 - AGREEING_SHARE) * number, INCONSISTENT),
            (with_direction < 2, UNKNOWN),
            (agreeing >= AGREEING_SHARE * with_direction, CONSISTENT),
            otherwise=INCONSISTENT,
        )

    def _grades(self) -> Array:
        """Choose the letter from the deciding studies' level, number and consistency."""
        best = self.best
        return _first_that_applies(
            ((best.level == 3) | (best.level == 0), C),
            ((best.level == 2) | (self.consistency == INCONSISTENT), B),
            ((self.deciding_count > 1) | (best.design == REVIEW) | (best.validated_rule > 0), A),
            # For one good trial alone, SORT's flowchart says B and its first example says A.
            ((best.design == RCT) & (best.sample_size >= LARGE_TRIAL), A),
            otherwise=B,
        )

    def facts_at(self, places: Array) -> Facts:
        """Give the facts of the counted studies at these places. NONE has zeros."""
        return Facts(*(np.append(column, 0)[places] for column in self.study))

    def __len__(self) -> int:
        return len(self.each)

    def __getitem__(self, body: int) -> Verdict:
        counted = tuple(self.bodies.appraisals[row] for row in self.rows[self.each.span(body)])
        return Verdict(
            GRADES[self.grades[body]] if counted else None,
            int(self.best_level[body]) or None,
            _CONSISTENCIES[self.consistency[body]] or "unknown",
            counted[: self.deciding_count[body]],
            counted,
            self.set_aside.get(body, {}),
        )


def assess(appraisals: Iterable[Appraisal]) -> Verdict:
    """Grade one body of evidence."""
    return Verdicts(Bodies.of([list(appraisals)]))[0]


def _first_that_applies(*rules: tuple[Array, Any], otherwise: int) -> Array:
    """Give each body the outcome of the first rule whose condition it meets."""
    outcomes: Any = otherwise
    for condition, outcome in reversed(rules):
        outcomes = np.where(condition, outcome, outcomes)
    return outcomes


def _usable_best_first(bodies: Bodies) -> Array:
    """Order each body's studies by level, then design, then size. Gives places in `bodies.rows`."""
    study = Facts(*bodies.facts)
    rank = np.empty(len(study.pmid), int)
    rank[np.lexsort((study.pmid, -study.sample_size, study.design, study.level))] = range(len(rank))
    usable = np.flatnonzero(study.level[bodies.rows])
    usable = usable[np.argsort(bodies.each.owner[usable] * len(rank) + rank[bodies.rows[usable]])]
    cited_twice = np.diff(study.pmid[bodies.rows[usable]], prepend=-1) == 0
    return usable[~cited_twice | (np.diff(bodies.each.owner[usable], prepend=-1) > 0)]


def _repeats(bodies: Bodies, usable: Array) -> tuple[dict[int, dict[int, str]], Array]:
    """Find the studies that only repeat another: their causes by body, and a mark for each."""
    each, rows = Groups(bodies.each.count(usable)), bodies.rows[usable]
    study = Facts(*bodies.facts[:, rows])
    possible = (
        (each.any(study.has_versions > 0) & (each.sizes > 1))
        | (each.count(study.registered > 0) > 1)
        | (each.count(study.design == REVIEW) > 1)
    )
    causes, marks = {}, np.zeros(len(bodies.rows), bool)
    for body in indices(possible):
        if found := _set_aside([bodies.appraisals[row] for row in rows[each.span(body)].tolist()]):
            causes[body], span = found, bodies.each.span(body)
            marks[span] = [bodies.appraisals[row].pmid in found for row in bodies.rows[span]]
    return causes, marks


def _set_aside(studies: Sequence[Appraisal]) -> dict[int, str]:
    """Give the PMIDs of superseded versions and of further reports, each with its cause."""
    by_pmid = {study.pmid: study for study in studies}
    causes = {old: f"updated by {new}" for old, new in superseded(studies).items()}
    registered = [s for s in studies if s.registry_ids and s.pmid not in causes]
    for pmid, first in further_reports(registered).items():
        causes[pmid] = f"same {trial_or_review(by_pmid[pmid])} as {first}"
    reviews = [s for s in studies if s.design == Design.SYSTEMATIC_REVIEW and s.pmid not in causes]
    for pmid, first in reviews_of_same_trials(reviews).items():
        causes[pmid] = f"same trials as {first}"
    return causes
