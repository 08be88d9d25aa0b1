"""A scale whose level follows from the studies' designs, and the range around that level."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from evgrade.domain.findings.appraisal import Appraisal, Design
from evgrade.domain.ratings import Rating, ScaleTerms
from evgrade.scales.base import Claim, Evidence, not_checked, span, unread_note
from evgrade.scales.designs import Body, design_name

_DECISIVE_FINDINGS = (
    *("design", "reviewed_design", "study_count", "sample_size"),
    *("heterogeneity", "review_quality", "attrition", "question_type"),
)
_MOST_READINGS = 40  # of the best studies; an item may cite thousands


class Level(NamedTuple):
    """A level, and why the evidence has it or might. Without a value, the scale does not apply."""

    value: str | None
    why: str


@dataclass(frozen=True)
class LevelScale:
    """The rules of one scale of levels."""

    terms: ScaleTerms
    level: Callable[[Body], Level]
    # The other levels that a committee could give from the full texts. Each `why` follows "if".
    alternatives: Callable[[Body], Iterable[Level]]
    spellings: Mapping[str, Claim] = field(default_factory=dict)

    def other_spelling(self, claimed: str) -> Claim | None:
        return self.spellings.get(claimed)

    def assess(self, evidence: Evidence) -> Rating:
        body, values = Body(evidence), self.terms.values
        value, reason = self.level(body)
        if value is None:
            return not_checked(self.terms, reason)
        others = {value: ""}
        for other, why in self._possible_levels(body):
            if other:
                others.setdefault(other, why)
        best = min(others, key=values.index)
        reason += f". It could be {best} if {others[best]}." if best != value else "."
        if evidence.unresolved and best != values[0]:
            best, reason = values[0], f"{reason} {unread_note(evidence)}"
        return Rating(self.terms, value, span(self.terms, [best, *others]), None, reason)

    def _possible_levels(self, body: Body) -> Iterator[Level]:
        """Yield the levels that a full text, or another reading of an abstract, could give."""
        yield from self.alternatives(body)
        evidence = body.evidence
        readings = list(islice(other_readings(body), _MOST_READINGS))
        changes = [({each.pmid: each}, _supposing(evidence, each, name)) for name, each in readings]
        # Two doubtful trials may together be several.
        trials = {s.pmid: s for name, s in readings if name == "design" and s.design == Design.RCT}
        if len(trials) > 1:
            changes.append((trials, "the studies of unsure design are randomised trials"))
        for changed, why in changes:
            studies = [changed.get(each.pmid, each) for each in evidence.studies]
            other = Body(evidence._replace(studies=studies))
            yield Level(self.level(other).value, why)
            for value, also in self.alternatives(other):
                yield Level(value, f"{why}, and {also}")


def other_readings(body: Body) -> Iterator[tuple[str, Appraisal]]:
    """Yield each unsure finding that bears on a rating, with its study as read the other way."""
    for study in body.studies:
        for name in _DECISIVE_FINDINGS:
            if name in study.unsure:
                yield name, study.changed(**{name: study.unsure[name]})
        source = study.sources.get("design")
        if not study.abstract_read and study.design != Design.RCT and not (source and source.kind):
            yield "design", study.changed(design=Design.RCT)  # a title seldom says


def _supposing(evidence: Evidence, study: Appraisal, finding: str) -> str:
    """Word the supposition that an unsure finding was misread."""
    name = evidence.name_of(study)
    if finding in ("design", "reviewed_design"):
        return f"the unsure design of {name} is really “{design_name(study)}”"
    return f"the unsure {finding.replace('_', ' ')} of {name} was misread"
