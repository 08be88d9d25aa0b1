"""A grade in words: the deciding studies, what they found, and what SORT makes of them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from evgrade.domain.findings.appraisal import Appraisal, Design, Heterogeneity
from evgrade.scales.sort.descriptions import (
    SURROGATE_OUTCOMES,
    StudyDescription,
    describe_alternative,
)
from evgrade.scales.sort.rules import Verdict, comparable_direction, studies_to_compare
from evgrade.wording import counted

_MOST_QUOTED = 2
_STRONGEST_DESIGNS = (Design.SYSTEMATIC_REVIEW, Design.RCT)
_NOT_COUNTED = {
    "same trial as": ("further report", " of the same trial"),
    "same review": ("further report", " of the same review"),
    "same trials as": ("further review", " of the same trials"),
    "updated by": ("superseded version", ""),
}

Descriptions = Mapping[int, StudyDescription]  # by PMID


class Departure(NamedTuple):
    """A model's grade that is not the rules'."""

    grade: str
    causes: Sequence[str]  # the sure findings that lean that way, the weightiest first
    teachers: str  # whose grades the model learnt from, such as "journals' authors"


class Alternative(NamedTuple):
    """An unsure finding's other reading, and the grade that would follow from it."""

    pmid: int
    finding: str
    value: Any
    grade: str


def explain(
    verdict: Verdict,
    descriptions: Descriptions,
    departure: Departure | None = None,
    alternative: Alternative | None = None,
) -> str:
    """Write the reason for a grade. `descriptions` has the counted studies by PMID."""
    if verdict.grade is None:
        return "No usable evidence."
    descriptions = _with_distinct_names(descriptions)
    quoted = [descriptions[study.pmid] for study in _studies_to_quote(verdict)]
    sentences = [each.name + each.summary for each in quoted]
    if others := len(verdict.deciding) - len(quoted):
        noun = "study" if others == 1 else "studies"
        sentences.append(f"The grade also rests on {others:,} more {noun}.")
    sentences.append(_rules_sentence(verdict, quoted))
    if departure:
        sentences.append(_departure(departure, verdict))
    if alternative:
        pmid, finding, value, grade = alternative
        supposed = describe_alternative(finding, value)
        sentences.append(f"If {descriptions[pmid].name} {supposed}, the grade is {grade}.")
    sentences.extend(_caveats(verdict, descriptions))
    return " ".join(sentences)


def _with_distinct_names(descriptions: Descriptions) -> Descriptions:
    """Add the PMID to the names of studies that share an author and year."""
    names = [each.name for each in descriptions.values()]
    if len(set(names)) == len(names):
        return descriptions
    counts = Counter(names)
    return {
        pmid: each._replace(name=f"{each.name} [PMID {pmid}]") if counts[each.name] > 1 else each
        for pmid, each in descriptions.items()
    }


def _studies_to_quote(verdict: Verdict) -> Sequence[Appraisal]:
    """Pick the best deciding studies or, where findings differ, the best on each side."""
    compared = studies_to_compare(verdict.deciding)
    if verdict.consistency == "inconsistent":
        sides: dict[str | None, Appraisal] = {}
        for study in compared:
            varied = study.heterogeneity == Heterogeneity.INCONSISTENT
            sides.setdefault("varied" if varied else comparable_direction(study), study)
        sides.pop(None, None)
        if len(sides) > 1:
            return list(sides.values())[:_MOST_QUOTED]
    return compared[:_MOST_QUOTED]


def _rules_sentence(verdict: Verdict, quoted: Sequence[StudyDescription]) -> str:
    """Say what SORT makes of the deciding studies, as a condition where that is unsure."""
    gives = f"SORT's rules give {verdict.grade} (level {verdict.best_level})"
    unsure = [each.outcomes_unsure for each in quoted]
    if verdict.best_level == 3 and any(unsure):
        names = " and ".join(each.name for each in quoted if each.outcomes_unsure)
        return f"{gives} if the outcomes of {names} are disease-oriented; others could raise it."
    proviso = " if the outcomes are patient-oriented" * all(unsure)
    grounds = _grounds(quoted, alone=len(verdict.deciding) == 1)
    return f"{gives}{proviso}: {grounds}{_level_1_rule(verdict)}."


def _grounds(quoted: Sequence[StudyDescription], alone: bool) -> str:
    """Say why the quoted studies have their level."""
    if len(quoted) == 1:
        return f"{'it' if alone else quoted[0].name} {quoted[0].ground}"
    first, second = quoted
    if first.ground == second.ground:
        verb, _, rest = first.ground.partition(" not ")
        return f"neither {verb} {rest}" if verb in ("is", "was") else f"each {first.ground}"
    return f"{first.name} {first.ground}; {second.name} {second.ground}"


def _level_1_rule(verdict: Verdict) -> str:
    """Give the clause that takes level 1 evidence to its letter, where one is needed."""
    if verdict.best_level != 1:
        return ""
    if verdict.consistency == "inconsistent":
        return ", but A also needs findings that clearly agree"
    if len(verdict.deciding) > 1:
        return ""
    if verdict.grade == "B":
        return ", but A needs a second such study"
    return ", and is large enough to stand alone" * (verdict.deciding[0].design == Design.RCT)


def _departure(departure: Departure, verdict: Verdict) -> str:
    """Say that the grade is not the rules', and what in the evidence took it there."""
    grade, causes, teachers = departure
    if not causes and grade > (verdict.grade or ""):
        causes = _what_is_lacking(verdict)
    why = f" ({'; '.join(causes)})" if causes else ""
    return f"The grade is {grade}, as {teachers} tend to give {grade} to such evidence{why}."


def _what_is_lacking(verdict: Verdict) -> list[str]:
    """Name the kind of evidence that people expect for a higher grade, if none is cited."""
    designs = {study.design for study in verdict.counted}
    if Design.SYSTEMATIC_REVIEW in designs:
        return []
    return [f"no systematic review{'' if Design.RCT in designs else ' or randomised trial'}"]


def _caveats(verdict: Verdict, descriptions: Descriptions) -> Iterator[str]:
    """Yield sentences on citations that were passed over, not counted, withdrawn or updated."""
    if len(verdict.counted) > len(verdict.deciding) and (study := _passed_over(verdict)):
        name, _, ground, _ = descriptions[study.pmid]
        if ground == SURROGATE_OUTCOMES:
            yield f"{name} does not decide unless its main outcomes are patient-oriented."
        else:
            yield f"{name} is level {study.level}, as it {ground}."
    if verdict.set_aside:
        for start, (noun, of_what) in _NOT_COUNTED.items():
            if count := sum(cause.startswith(start) for cause in verdict.set_aside.values()):
                yield f"Not counted: {counted(count, noun)}{of_what}."
    for study in verdict.deciding:
        if study.withdrawn:
            yield f"{descriptions[study.pmid].name} has been withdrawn."
        elif study.updated_by:
            newest = max(study.updated_by)
            yield f"{descriptions[study.pmid].name} has since been updated by PMID {newest}."


def _passed_over(verdict: Verdict) -> Appraisal | None:
    """Find a review or trial that a reader would expect to decide, but that has a lower level."""
    for design in _STRONGEST_DESIGNS:
        if verdict.deciding[0].design == design:
            break
        for study in verdict.counted[len(verdict.deciding) :]:
            if study.design == design:
                return study
    return None
