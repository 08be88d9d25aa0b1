"""A grade in words: the studies that decide it, and why it is no higher or lower.

It states only what was found. Each study keeps its own participants, so none is counted twice.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from evgrade.domain.findings.appraisal import Appraisal, Design, Heterogeneity
from evgrade.scales.sort.descriptions import StudyDescription, describe_alternative
from evgrade.scales.sort.rules import Verdict, comparable_direction, studies_to_compare
from evgrade.wording import counted

_MOST_NAMED = 3
_MOST_SHORTFALLS = 2
_TELLING_SIZE = 50  # smaller studies often share a size by chance
_COULD_RAISE_C = "A trial or cohort study with patient-oriented outcomes could raise it."
_STRONGEST_DESIGNS = {
    Design.SYSTEMATIC_REVIEW: ("a systematic review", "a probable systematic review"),
    Design.RCT: ("an RCT", "a probable RCT"),
}
_NOT_COUNTED = {
    "same trial": ("further report", " of the same trial"),
    "same review": ("further report", " of the same review"),
    "updated by": ("superseded version", ""),
}


class Departure(NamedTuple):
    """A model's grade that is not the rules'."""

    grade: str
    causes: Sequence[str] | None  # the findings behind it; None from a model that cannot tell
    floored: bool = False  # it would have given an A


class Alternative(NamedTuple):
    """An unsure finding's other reading, and the grade that would follow from it."""

    pmid: int
    finding: str
    value: Any
    grade: str


def explain(
    verdict: Verdict,
    descriptions: Mapping[int, StudyDescription],
    departure: Departure | None = None,
    alternative: Alternative | None = None,
) -> str:
    """Write the reason for a grade. `descriptions` has the counted studies by PMID."""
    if verdict.grade is None:
        return "No usable evidence."
    descriptions = _with_distinct_names(descriptions)
    deciding = [descriptions[study.pmid] for study in verdict.deciding]
    evidence, why = _evidence(deciding), _rules_rationale(verdict, deciding)
    if departure:
        sentences = [_departure(departure, verdict.grade), f"The best evidence is {evidence}."]
        sentences.append(f"By the rules: {why}.")
    elif verdict.grade == "A":
        sentences = [f"Rests on {evidence}. Earns A: {why}."]
    else:
        sentences = [f"Rests on {evidence}. Held at {verdict.grade}: {why}."]
        if verdict.grade == "C" and not verdict.levels_set_by_person:
            sentences.append(_COULD_RAISE_C)
    if alternative:
        pmid, finding, value, grade = alternative
        sentences.append(
            f"If {descriptions[pmid].name} {describe_alternative(finding, value)}, "
            f"the grade is {grade}."
        )
    sentences.extend(_caveats(verdict, descriptions))
    return " ".join(sentences)


def _with_distinct_names(
    descriptions: Mapping[int, StudyDescription],
) -> Mapping[int, StudyDescription]:
    """Add the PMID to the names of studies that share an author and year."""
    names = [each.name for each in descriptions.values()]
    if len(set(names)) == len(names):
        return descriptions
    counts = Counter(names)
    return {
        pmid: each._replace(name=f"{each.name} [PMID {pmid}]") if counts[each.name] > 1 else each
        for pmid, each in descriptions.items()
    }


def _join(parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else f"{', '.join(parts[:-1])} and {parts[-1]}"


def _evidence(deciding: Sequence[StudyDescription]) -> str:
    """List the first deciding studies, each with its design, size and outcomes."""
    shared = len(deciding) > 1 and len({each.outcomes for each in deciding}) == 1
    parts = [
        f"{name} ({facts}, {outcomes})" if outcomes and not shared else f"{name} ({facts})"
        for name, facts, outcomes, _ in deciding[:_MOST_NAMED]
    ]
    if len(deciding) > _MOST_NAMED:
        parts.append(f"{len(deciding) - _MOST_NAMED:,} more of that level")
    if shared and deciding[0].outcomes:
        every = "both" if len(deciding) == 2 else "all"
        return f"{_join(parts)}, {every} with {deciding[0].outcomes}"
    return _join(parts)


def _rules_rationale(verdict: Verdict, deciding: Sequence[StudyDescription]) -> str:
    """Say why the rules give their grade."""
    if verdict.best_level == 3:
        return "level 3 evidence only"
    if verdict.best_level == 2:
        found = _shortfalls(deciding)
        return f"level 2 evidence at best ({found})" if found else "level 2 evidence at best"
    best, *others = verdict.deciding
    if verdict.consistency == "inconsistent":
        return f"level 1 evidence, but its findings {_conflict(verdict, deciding)}"
    if others:
        directions = set(map(comparable_direction, verdict.deciding))
        agreeing = len(directions) == 1 and None not in directions
        return "level 1 studies whose findings agree" if agreeing else "several level 1 studies"
    if verdict.grade == "B":
        return "one level 1 study, which a second would have to confirm"
    if best.design == Design.SYSTEMATIC_REVIEW:
        return "a level 1 review"
    if best.validated_rule:
        return "a validated decision rule"
    return "a level 1 trial that is enough on its own"


def _conflict(verdict: Verdict, deciding: Sequence[StudyDescription]) -> str:
    """Say which studies conflict, naming one for each side. An unsure direction is left out."""
    names = {study.pmid: each.name for study, each in zip(verdict.deciding, deciding, strict=True)}
    sides: dict[str, Appraisal] = {}
    for study in sorted(
        studies_to_compare(verdict.deciding), key=lambda s: "direction" in s.unsure
    ):
        if study.heterogeneity == Heterogeneity.INCONSISTENT:
            return f"conflict (within {names[study.pmid]})"
        if direction := comparable_direction(study):
            sides.setdefault(direction.replace("_", " "), study)
    sure = [f"{way} in {names[s.pmid]}" for way, s in sides.items() if "direction" not in s.unsure]
    if len(sure) > 1:
        return f"conflict ({'; '.join(sure)})"
    return f"may conflict (compare {_join([names[study.pmid] for study in sides.values()])})"


def _shortfalls(deciding: Sequence[StudyDescription]) -> str:
    """Say what all the deciding studies lack, or else the weightiest fault of each."""
    if len(deciding) == 1:
        return "; ".join(deciding[0].shortfalls[:_MOST_SHORTFALLS])
    for shortfall in deciding[0].shortfalls:
        if all(shortfall in each.shortfalls for each in deciding):
            return shortfall
    having: dict[str, list[str]] = {}
    for each in deciding[:_MOST_NAMED]:
        if each.shortfalls:
            having.setdefault(each.shortfalls[0], []).append(each.name)
    return "; ".join(f"{shortfall} in {_join(names)}" for shortfall, names in having.items())


def _departure(departure: Departure, rules_grade: str) -> str:
    """Say that the model's grade is not the rules', and why."""
    higher = departure.grade < rules_grade
    text = f"The model gives {departure.grade}, {'above' if higher else 'below'}"
    text += f" the SORT rules' {rules_grade}"
    if departure.causes is None:
        return f"{text}, and cannot say why."
    if departure.causes:
        text += f", because of {_join(departure.causes)}"
    else:
        text += f", having learnt that such evidence is more often graded {departure.grade}"
    return f"{text}; SORT's floor bars an A." if departure.floored else f"{text}."


def _caveats(verdict: Verdict, descriptions: Mapping[int, StudyDescription]) -> Iterator[str]:
    """Yield sentences on weaker, uncounted, withdrawn and updated citations."""
    if len(verdict.deciding) > 1:
        yield from _same_participants(verdict.deciding, descriptions)
    if weaker := len(verdict.counted) - len(verdict.deciding):
        note = _stronger_design_note(verdict, descriptions)
        yield f"Also cited: {weaker:,} of a lower level{note}."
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


def _same_participants(
    deciding: Sequence[Appraisal], descriptions: Mapping[int, StudyDescription]
) -> Iterator[str]:
    """Warn of studies with the same size, which may be reports of one unregistered trial."""
    having: dict[int, list[str]] = {}
    for study in deciding[:_MOST_NAMED]:
        if study.sample_size and study.sample_size >= _TELLING_SIZE:
            having.setdefault(study.sample_size, []).append(descriptions[study.pmid].name)
    for names in having.values():
        if len(names) > 1:
            yield f"{_join(names)} may report the same participants."


def _stronger_design_note(verdict: Verdict, descriptions: Mapping[int, StudyDescription]) -> str:
    """Say why a review or trial that is cited does not decide the grade."""
    for design, (sure, unsure) in _STRONGEST_DESIGNS.items():
        if verdict.deciding[0].design == design:
            break
        for study in verdict.counted[len(verdict.deciding) :]:
            if study.design == design:
                cause, *_ = descriptions[study.pmid].shortfalls or ("level set by a person",)
                words = unsure if "design" in study.unsure else sure
                return f", including {words} ({cause})"
    return ""
