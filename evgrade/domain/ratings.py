"""Ratings on the scales that guidelines use, and the domains of GRADE's certainty."""

import re
from collections import Counter
from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

import msgspec

from evgrade.domain.errors import InputError
from evgrade.domain.findings.appraisal import Effect

SORT, ESC, ACC_AHA, OXFORD, GRADE = "sort", "esc", "acc-aha", "oxford", "grade"
CERTAINTIES = ("high", "moderate", "low", "very low")
NOT_CHECKED = "not checked"  # stands for a rating's null value in lists, filters and counts
RATING_COLUMNS = ("rating_scale", "rating_value", "rating_range", "rating_reason")  # in a table
_MOST_ODD_CLAIMS = 10


class ScaleTerms:
    """What people call a scale and its values."""

    def __init__(self, name: str, title: str, noun: str, meanings: Mapping[str, str]) -> None:
        """`noun` is for one of its values, and `meanings` has each of those, best first."""
        self.name, self.title, self.noun, self.meanings = name, title, noun, meanings
        self.values = tuple(meanings)

    def __str__(self) -> str:
        return f"{self.title} {self.noun}"


class Domain(StrEnum):
    """A reason to rate GRADE's certainty down, or up."""

    RISK_OF_BIAS = "risk_of_bias"
    INCONSISTENCY = "inconsistency"
    INDIRECTNESS = "indirectness"
    IMPRECISION = "imprecision"
    PUBLICATION_BIAS = "publication_bias"
    RATING_UP = "rating_up"  # for a large effect, a dose response or opposing confounding

    @property
    def words(self) -> str:
        return self.replace("_", " ")


NOT_ASSESSED = "not assessed"
_CONCERNS = {"not serious": 0, "serious": -1, "very serious": -2}
# Each domain's judgements, with the levels by which they move the certainty.
JUDGEMENTS: Mapping[Domain, Mapping[str, int]] = {
    Domain.RISK_OF_BIAS: _CONCERNS,
    Domain.INCONSISTENCY: _CONCERNS,
    Domain.INDIRECTNESS: _CONCERNS,
    Domain.IMPRECISION: _CONCERNS | {"extremely serious": -3},
    Domain.PUBLICATION_BIAS: _CONCERNS,
    Domain.RATING_UP: {"none": 0, "one level": 1, "two levels": 2},
}
_ALSO_TYPED = {  # GRADEpro's words
    (Domain.PUBLICATION_BIAS, "undetected"): "not serious",
    (Domain.PUBLICATION_BIAS, "strongly suspected"): "serious",
    (Domain.RATING_UP, "large"): "one level",
    (Domain.RATING_UP, "very large"): "two levels",
}


def parse_domain(text: str) -> Domain:
    """Read a domain's name as a person typed it, or raise InputError with the choices."""
    for domain in Domain:
        if domain.words == _as_words(text):
            return domain
    raise InputError(f"{text[:80]!r} is no domain of GRADE. Give one of: {', '.join(Domain)}.")


def parse_judgement(domain: Domain, text: str) -> str:
    """Read a judgement as a person typed it, or raise InputError with the domain's choices."""
    words = _as_words(text)
    if (judgement := _ALSO_TYPED.get((domain, words), words)) not in JUDGEMENTS[domain]:
        choices = ", ".join(each.replace(" ", "_") for each in JUDGEMENTS[domain])
        raise InputError(
            f"{text[:80]!r} is no judgement of {domain.words}. Give one of: {choices}."
        )
    return judgement


def _as_words(text: str) -> str:
    return " ".join(re.split(r"[\s_-]+", text.strip().lower()))


class DomainJudgement(msgspec.Struct, frozen=True):
    """How one domain was judged, and on what numbers or words."""

    judgement: str  # one of the domain's JUDGEMENTS, or NOT_ASSESSED
    reason: str
    by: str | None = None  # the person; None if it was judged from the abstracts


class ReportedResult(NamedTuple):
    """One result in a review's abstract, with any certainty that the review gives it."""

    sentence: str
    clause: str  # the part of it that names the outcome
    certainty: str | None = None
    effect: Effect | None = None
    outcome: str | None = None
    studies: int | None = None
    participants: int | None = None
    i_squared: float | None = None
    is_total: bool = False  # the counts are the whole review's, and this outcome may have fewer


class StudyEffect(msgspec.Struct, frozen=True):
    """One study's own effect, for a forest plot."""

    pmid: int
    name: str
    outcome: str | None
    effect: Effect


class EvidenceProfile(msgspec.Struct, frozen=True):
    """What GRADE's certainty is about: one outcome, and the studies and effect behind it."""

    outcome: str | None
    design: str
    studies: int | None
    participants: int | None
    effect: Effect | None  # one review's or one study's: effects are never pooled here
    source: str  # the name of that review or study
    statement: str | None  # such as "Aspirin probably reduces stroke."
    effects: tuple[StudyEffect, ...]
    basis: str  # a digest of the studies and the outcome, which a person's judgement is about
    lapsed: tuple[Domain, ...] = ()  # judged by a person for other evidence


class Rating(msgspec.Struct, frozen=True):
    """An item's place on a scale other than SORT, by that scale's rules alone."""

    terms: ScaleTerms = msgspec.field(name="scale")  # stored by its name
    value: str | None  # None: it could not be checked
    range: tuple[str, ...]  # every value that the evidence can bear, best first
    claimed: str | None  # as one of the scale's values or, if it is none, as it was written
    reason: str
    domains: dict[Domain, DomainJudgement] = {}  # these three are GRADE's
    stated_by: int | None = None  # the review whose own certainty leads
    profile: EvidenceProfile | None = None

    @property
    def scale(self) -> str:
        return self.terms.name

    @property
    def claim_is_checked(self) -> bool:
        return bool(self.range) and self.claimed in self.terms.values

    @property
    def is_disputed(self) -> bool:
        """Whether the claim is above the range."""
        return self.claim_is_checked and self._claims_above(self.range[0])

    @property
    def claims_more(self) -> bool:
        """Whether the claim is above the value, be it within the range or not."""
        return self.claim_is_checked and self._claims_above(self.value)

    def _claims_above(self, value: str | None) -> bool:
        return self.terms.values.index(self.claimed) < self.terms.values.index(value)


class RatingCounts(NamedTuple):
    """Numbers of items by claimed and found rating. None is no claim, or not checked."""

    terms: ScaleTerms
    items: Counter[tuple[str | None, str | None]]
    disputed: Counter[tuple[str | None, str | None]]  # among those

    def add(self, rating: Rating, count: int = 1) -> None:
        self.items[rating.claimed, rating.value] += count
        self.disputed[rating.claimed, rating.value] += count * rating.is_disputed

    @property
    def scale(self) -> str:
        return self.terms.name

    @property
    def found(self) -> dict[str | None, int]:
        """The number of items at each value, best first, and then of those not checked."""
        return {
            value: sum(count for (_, found), count in self.items.items() if found == value)
            for value in (*self.terms.values, None)
        }

    @property
    def claims(self) -> list[str | None]:
        """The claims that occur: the scale's values in order, then any others, then none."""
        made = {claimed for claimed, _ in self.items}
        others = sorted(each for each in made if each and each not in self.terms.values)
        return [
            each for each in (*self.terms.values, *others[:_MOST_ODD_CLAIMS], None) if each in made
        ]
