"""What a scale is given, and the protocol that it follows."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from evgrade.domain.findings.appraisal import Appraisal
from evgrade.domain.ratings import Domain, DomainJudgement, Rating, ReportedResult, ScaleTerms
from evgrade.wording import counted


class Evidence(NamedTuple):
    """An item's usable studies, and what else a scale may take into account."""

    studies: Sequence[Appraisal]
    names: Mapping[int, str] = {}  # "Smith 2004" by PMID, where the authors are known
    unresolved: int = 0  # citations that could not be read, and so may be anything
    # Only GRADE reads the rest. The wording chooses the outcome, and nothing else.
    wording: str | None = None
    reported: Mapping[int, Sequence[ReportedResult]] = {}  # by a review's PMID
    judged: Mapping[Domain, tuple[str, DomainJudgement]] = {}  # by people, each with its basis

    def name_of(self, study: Appraisal) -> str:
        return self.names.get(study.pmid) or f"PMID {study.pmid}"


class Claim(NamedTuple):
    """A claimed rating as one of a scale's values, with a note if it was written otherwise."""

    value: str
    note: str = ""


class Scale(Protocol):
    """A way to rate evidence from its studies' findings, with no model."""

    @property
    def terms(self) -> ScaleTerms:
        """Its name, and its values with their meanings."""

    def other_spelling(self, claimed: str) -> Claim | None:
        """Read a claim in upper case that is not one of the scale's values, such as ESC's B1."""

    def assess(self, evidence: Evidence) -> Rating:
        """Rate evidence that has at least one study. The rating has no claim yet."""


def rate(scale: Scale, evidence: Evidence, claimed: str | None = None) -> Rating:
    """Rate evidence on a scale, beside what its author claimed."""
    if not evidence.studies or evidence.unresolved > len(evidence.studies):
        rating = not_checked(scale.terms, _too_little(evidence))
    else:
        rating = scale.assess(evidence)
    return with_claim(scale, rating, claimed)


def with_claim(scale: Scale, rating: Rating, claimed: str | None) -> Rating:
    """Add an author's claim to a rating, and say in its reason how the claim was read."""
    if not claimed:
        return rating
    terms, written = rating.terms, claimed.strip().upper().replace("_", " ")
    own = (Claim(value) for value in terms.values if value.upper() == written)
    unknown = Claim(claimed, f"The claim “{claimed}” is no {terms}, and was not checked.")
    value, note = next(own, None) or scale.other_spelling(written) or unknown
    return replace(rating, claimed=value, reason=f"{rating.reason} {note}".rstrip())


def not_checked(terms: ScaleTerms, why: str) -> Rating:
    """The rating of an item that cannot be placed on a scale."""
    return Rating(terms, None, (), None, f"Not checked: {why}.")


def span(terms: ScaleTerms, values: Sequence[str]) -> tuple[str, ...]:
    """List a scale's values from the best of these to the worst."""
    ordered = terms.values
    ranks = list(map(ordered.index, values))
    return ordered[min(ranks) : max(ranks) + 1]


def unread_note(evidence: Evidence) -> str:
    """Say that the unresolved citations may hold better evidence."""
    return f"{counted(evidence.unresolved, 'citation')} could not be read, and may be stronger."


def _too_little(evidence: Evidence) -> str:
    if not evidence.unresolved:
        return "no usable study is cited"
    total = counted(evidence.unresolved + len(evidence.studies), "citation")
    return f"{evidence.unresolved:,} of {total} could not be read"
