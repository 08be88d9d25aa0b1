"""The protocol that every grading scale follows."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from evgrade.domain.findings.appraisal import Appraisal


class Assessment(Protocol):
    """What a scale's rules make of a body of evidence. A scale may add what its reason needs."""

    @property
    def value(self) -> str | None:
        """One of the scale's values, or None if there is no usable evidence."""


class Scale(Protocol):
    """A way to rate evidence. It sees studies' findings, and never a recommendation's wording."""

    name: str  # its key in the registry
    values: tuple[str, ...]  # best first

    def describe(self, study: Appraisal, author_year: str | None) -> Any:
        """Prepare all that a reason says of one study, so that many items can share it."""

    def assess(self, studies: Sequence[Appraisal]) -> Assessment:
        """Apply the scale's rules to an item's studies."""

    def explain(self, assessment: Any, descriptions: Mapping[int, Any]) -> str:
        """Write the reason for what `assess` gave, from what `describe` gave for each PMID."""


class Rating(NamedTuple):
    """An item's place on a scale, by that scale's rules alone."""

    scale: str
    value: str | None
    reason: str


def rate(scale: Scale, studies: Sequence[Appraisal], names: Mapping[int, str | None]) -> Rating:
    """Rate studies on a scale. `names` has "Smith 2004" by PMID, where the authors are known."""
    assessment = scale.assess(studies)
    descriptions = {study.pmid: scale.describe(study, names.get(study.pmid)) for study in studies}
    return Rating(scale.name, assessment.value, scale.explain(assessment, descriptions))
