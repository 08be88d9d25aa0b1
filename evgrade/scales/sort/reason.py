"""A grade in words: the deciding studies, what they found, and what SORT makes of them.

A reason is made as a list of phrases. Many items share each phrase, so it is stored only once.
"""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from evgrade.domain.grades import GRADES
from evgrade.groups import NONE, Array, indices, objects
from evgrade.scales.sort.descriptions import (
    SURROGATE_OUTCOMES,
    StudyDescription,
    describe_alternative,
)
from evgrade.scales.sort.rules import INCONSISTENT, RCT, REVIEW, B, Bodies, Verdicts
from evgrade.wording import counted

_NOT_COUNTED = {
    "same trial as": ("further report", " of the same trial"),
    "same review": ("further report", " of the same review"),
    "same trials as": ("further review", " of the same trials"),
    "updated by": ("superseded version", ""),
}
_VARIED = -1  # the side of a review whose own studies disagree

Phrases = list[str]


class Departure(NamedTuple):
    """A model's grade that is not the rules'."""

    grade: str
    causes: Sequence[str]  # the sure findings that lean that way, the weightiest first
    teachers: str  # whose grades the model learnt from, such as "journals' authors"


class Alternative(NamedTuple):
    """An unsure finding's other reading, and the grade that would follow from it."""

    row: int  # the study's, in the table of its `Bodies`
    finding: str
    value: Any
    grade: str


def description_columns(descriptions: Sequence[StudyDescription]) -> tuple[Array, Array]:
    """Give the descriptions and their names' hashes, as `explain` takes them."""
    return objects(descriptions), np.array([hash(each.name) for each in descriptions], int)


def explain(
    verdicts: Verdicts,
    descriptions: Array,
    name_hashes: Array,
    departures: Mapping[int, Departure],
    alternatives: Mapping[int, Alternative],
) -> list[Phrases]:
    """Write each body's reason. The arrays have an entry for each row, which one body cites."""
    by_row = _with_distinct_names(verdicts.bodies, descriptions, name_hashes)
    said = np.append(by_row[verdicts.rows], objects([None]))  # the counted studies, and then NONE
    first, second = _studies_to_quote(verdicts)
    columns = (
        *(said[first], said[second], verdicts.deciding_count),
        *(verdicts.grades, verdicts.best_level, _level_1_rules(verdicts)),
    )
    reasons = list(map(_main_part, *(column.tolist() for column in columns)))
    lacking = _what_is_lacking(verdicts)
    for body, (grade, causes, teachers) in departures.items():
        why = "; ".join(causes) or (lacking[body] if grade > GRADES[verdicts.grades[body]] else "")
        reasons[body].append(
            f" The grade is {grade}, as {teachers} tend to give {grade} to such evidence"
            + (f" ({why})." if why else ".")
        )
    for body, (row, finding, value, grade) in alternatives.items():
        supposed = f" {describe_alternative(finding, value)}, the grade is {grade}."
        reasons[body] += (" If ", by_row[row].name, supposed)
    _add_caveats(reasons, verdicts, said)
    return reasons


def _with_distinct_names(bodies: Bodies, descriptions: Array, name_hashes: Array) -> Array:
    """Add the PMID to the names of a body's studies that share an author and year."""
    by_row, keys = descriptions.copy(), name_hashes[bodies.rows] + bodies.each.owner
    in_order = np.sort(keys)
    for row in bodies.rows[np.isin(keys, in_order[1:][np.diff(in_order) == 0])].tolist():
        name = f"{by_row[row].name} [PMID {bodies.appraisals[row].pmid}]"
        by_row[row] = by_row[row]._replace(name=name)
    return by_row


def _studies_to_quote(verdicts: Verdicts) -> tuple[Array, Array]:
    """Pick the two best deciding studies or, where findings differ, the best on each side."""
    each, study, compared = verdicts.each, verdicts.study, verdicts.compared
    best = each.first(compared)
    next_best = np.where(each.count(compared) > 1, best + 1, NONE)
    side = compared * np.where(study.heterogeneity == INCONSISTENT, _VARIED, study.direction)
    on_one_side = each.first(side != 0)
    on_another = each.first((side != 0) & (side != side[on_one_side[each.owner]]))
    differ = (verdicts.consistency == INCONSISTENT) & (on_another != NONE)
    return np.where(differ, on_one_side, best), np.where(differ, on_another, next_best)


def _level_1_rules(verdicts: Verdicts) -> Array:
    """Give the clause that takes level 1 evidence to its letter, where one is needed."""
    clauses = (
        (verdicts.best_level != 1, "."),
        (verdicts.consistency == INCONSISTENT, ", but A also needs findings that clearly agree."),
        (verdicts.deciding_count > 1, "."),
        (verdicts.grades == B, ", but A needs a second such study."),
        (verdicts.best.design == RCT, ", and is large enough to stand alone."),
        (np.ones(len(verdicts), bool), "."),
    )
    conditions, texts = zip(*clauses, strict=True)
    return objects(texts)[np.argmax(conditions, axis=0)]


def _main_part(
    first: StudyDescription | None,
    second: StudyDescription | None,
    deciding: int,
    grade: int,
    level: int,
    ending: str,
) -> Phrases:
    """Quote the studies, and say what SORT makes of them, as a condition where that is unsure."""
    if first is None:
        return ["No usable evidence."]
    phrases = [first.name, first.summary]
    if second:
        phrases += (" ", second.name, second.summary)
    gives = _rules_give(deciding - (2 if second else 1), grade, level)
    if level == 3 and (unsure := [s.name for s in (first, second) if s and s.outcomes_unsure]):
        phrases += (f"{gives} if the outcomes of ", unsure[0])
        phrases += (" and ", unsure[1]) if len(unsure) > 1 else ()
        return [*phrases, " are disease-oriented; if not, it may be higher."]
    if first.outcomes_unsure and (not second or second.outcomes_unsure):
        gives += " if the outcomes are patient-oriented"
    if deciding == 1:
        phrases.append(f"{gives}: it {first.ground}{ending}")
    elif not second:
        phrases += (f"{gives}: ", first.name, f" {first.ground}{ending}")
    elif first.ground == second.ground:
        phrases.append(f"{gives}: {_of_both(first.ground)}{ending}")
    else:
        phrases += (f"{gives}: ", first.name, f" {first.ground}; ")
        phrases += (second.name, f" {second.ground}{ending}")
    return phrases


@lru_cache(maxsize=1000)
def _rules_give(unquoted: int, grade: int, level: int) -> str:
    noun = "study" if unquoted == 1 else "studies"
    others = f" The grade also rests on {unquoted:,} more {noun}." if unquoted else ""
    return f"{others} SORT's rules give {GRADES[grade]} (level {level})"


@cache
def _of_both(ground: str) -> str:
    verb, _, rest = ground.partition(" not ")
    return f"neither {verb} {rest}" if verb in ("is", "was") else f"each {ground}"


def _what_is_lacking(verdicts: Verdicts) -> list[str]:
    """Name the kind of evidence that people expect for a higher grade, if none is cited."""
    has_review, has_trial = (verdicts.each.any(verdicts.study.design == d) for d in (REVIEW, RCT))
    texts = objects(["no systematic review or randomised trial", "no systematic review", ""])
    return texts[np.where(has_review, 2, has_trial)].tolist()


def _add_caveats(reasons: list[Phrases], verdicts: Verdicts, said: Array) -> None:
    """Add sentences on citations that were passed over, not counted, withdrawn or updated."""
    passed_over = _passed_over(verdicts)
    for body in indices(passed_over != NONE):
        name, _, ground, _ = said[place := passed_over[body]]
        if ground == SURROGATE_OUTCOMES:
            why = " does not decide unless its main outcomes are patient-oriented."
        else:
            why = f" is level {verdicts.study.level[place]}, as it {ground}."
        reasons[body] += (" ", name, why)
    for body, causes in verdicts.set_aside.items():
        for start, (noun, of_what) in _NOT_COUNTED.items():
            if count := sum(cause.startswith(start) for cause in causes.values()):
                reasons[body].append(f" Not counted: {counted(count, noun)}{of_what}.")
    for place in indices(verdicts.deciding & (verdicts.study.outdated > 0)):
        study = verdicts.bodies.appraisals[verdicts.rows[place]]
        fate = " has been withdrawn."
        if not study.withdrawn:
            fate = f" has since been updated by PMID {max(study.updated_by)}."
        reasons[verdicts.each.owner[place]] += (" ", said[place].name, fate)


def _passed_over(verdicts: Verdicts) -> Array:
    """Find a review or trial that a reader would expect to decide, but that has a lower level."""
    each, lower, best = verdicts.each, ~verdicts.deciding, verdicts.best.design
    review, trial = (each.first(lower & (verdicts.study.design == d)) for d in (REVIEW, RCT))
    trial[best == RCT] = NONE
    return np.where(best == REVIEW, NONE, np.where(review != NONE, review, trial))
