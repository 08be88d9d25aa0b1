"""Ratings on scales other than SORT, in words."""

from collections.abc import Sequence

from evgrade.domain.ratings import (
    CERTAINTIES,
    GRADE,
    JUDGEMENTS,
    NOT_CHECKED,
    Domain,
    DomainJudgement,
    EvidenceProfile,
    Rating,
    ScaleTerms,
)

_COMMON_METHOD = (
    "A study's design, size and results are read automatically from its PubMed record, not from "
    "its full text, unless a person has corrected them. Reports of one trial count once, and "
    "retracted papers not at all. The range allows for unsure readings, for citations that could "
    "not be read, and for what an abstract cannot show; only a claim above it is disputed. A row "
    "whose citations are mostly unread is not checked. A class or a strength of recommendation "
    "judges benefit, and is shown but not audited."
)


def value_text(rating: Rating) -> str:
    return rating.value or NOT_CHECKED


def headline(rating: Rating) -> str:
    """Name a rating with its scale: "ESC level B", or "GRADE certainty ⊕⊕◯◯ low"."""
    if not rating.value:
        return f"{rating.terms} {NOT_CHECKED}"
    return f"{rating.terms} {with_symbols(rating)}"


def symbols(certainty: str) -> str:
    """Draw a certainty as GRADE does: ⊕⊕◯◯."""
    empty = CERTAINTIES.index(certainty)
    return "⊕" * (len(CERTAINTIES) - empty) + "◯" * empty


def with_symbols(rating: Rating) -> str:
    """Give a rating's value, after GRADE's symbols if it has any."""
    value = value_text(rating)
    return f"{symbols(value)} {value}" if value in CERTAINTIES else value


def range_text(values: Sequence[str]) -> str:
    """Put a range as "B", "A or B" or "high to low"."""
    return f"{values[0]} to {values[-1]}" if values[2:] else " or ".join(values)


def asides(rating: Rating) -> list[str]:
    """List what stands beside a rating: its range, and the claim."""
    said = [f"range: {range_text(rating.range)}"] if rating.range[1:] else []
    return [*said, f"claimed: {rating.claimed}"] if rating.claimed else said


def tone(terms: ScaleTerms, value: str | None) -> str:
    """Choose which of the three grades' colours a value takes."""
    values = terms.values
    if value not in values:
        return "none"
    return "A" if value == values[0] else "B" if values.index(value) < 0.6 * len(values) else "C"


def shown_domains(rating: Rating) -> list[Domain]:
    """List the domains worth a column or a line: rating up only if it was, or might be."""
    up = rating.domains.get(Domain.RATING_UP)
    unmoved = up and up.judgement == "none" and not up.by
    return [domain for domain in rating.domains if not (unmoved and domain is Domain.RATING_UP)]


def domain_tone(domain: Domain, judged: DomainJudgement) -> str:
    """Choose a judgement's colour: not assessed, a reason to rate down, or neither."""
    steps = JUDGEMENTS[domain].get(judged.judgement)
    return "note" if steps is None else "warn" if steps < 0 else "good"


def studies_text(profile: EvidenceProfile) -> str:
    """Say "7 randomised trials"."""
    if profile.studies == 1:
        return "1 " + profile.design.replace("trials", "trial").replace("studies", "study")
    return f"{profile.studies:,} {profile.design}" if profile.studies else profile.design


def effect_text(profile: EvidenceProfile) -> str | None:
    """Give the effect with the study or review that reports it."""
    return f"{profile.effect} in {profile.source}" if profile.effect else None


def trust_note(terms: ScaleTerms) -> str:
    """Say in one sentence how far an audit on this scale can be trusted."""
    start = "This automatic reading of abstracts is a second opinion, not medical advice"
    if terms.name == GRADE:
        limit = "abstracts cannot show all of GRADE's domains, so a person must finish each rating"
    else:
        limit = f"its {terms}s have not been scored against a committee's own"
    return f"{start}: {limit}, and each point should be checked against its source."


def method(terms: ScaleTerms) -> str:
    """Write the paragraph on how ratings on this scale are made."""
    if terms.name != GRADE:
        return f"The {terms} follows by rule from the studies' designs. {_COMMON_METHOD}"
    return (
        "Where a cited review states its GRADE certainty for the outcome, that is given. Otherwise "
        "randomised trials start high and other studies low, and the domains that could be judged "
        "move that. One that is not assessed counts for nothing, so the certainty may be lower "
        "than shown. Effects are each one study's or one review's, and are not pooled. A person's "
        f"judgement of a domain outranks the automatic one. {_COMMON_METHOD}"
    )
