"""Whether the cited studies support an item's recommendation, which is called its claim."""

from collections.abc import Mapping
from enum import StrEnum, auto
from typing import NamedTuple

from evgrade.domain.review.causes import ReviewCause

PAIRS_AT_ONCE = 5000  # new pairs of a claim and a study that a command checks itself
PAIRS_IN_A_REQUEST = 25  # likewise, while a web request waits. More are left to the workers
PAIRS_A_SECOND = 5  # on one core, for estimates


class Support(StrEnum):
    SUPPORTED = auto()
    NOT_SHOWN = auto()
    CONTRADICTED = auto()
    UNSURE = auto()

    @property
    def review_cause(self) -> ReviewCause | None:
        return _CAUSES.get(self)


_CAUSES = {
    Support.NOT_SHOWN: ReviewCause.CLAIM_NOT_SHOWN,
    Support.CONTRADICTED: ReviewCause.FINDINGS_OPPOSE,
}


class Stance(StrEnum):
    SUPPORTS = auto()
    OPPOSES = auto()
    NEITHER = auto()


class ClaimJudgement(NamedTuple):
    """What a reader made of one claim beside one study.

    A `neither` that is not sure leaves the claim open. Only an `opposes` that is sure stands
    against another study's support.
    """

    stance: Stance
    sure: bool
    quote: str | None = None  # the abstract's own words
    difference: str | None = None  # population, intervention or outcome, where one was found
    phrase: str | None = None  # the claim's words for it, which the record lacks
    reader: str | None = None  # who judged it, in a job of the language model


UNREAD = ClaimJudgement(Stance.NEITHER, sure=False)  # of a study without an abstract


class ClaimCheck(NamedTuple):
    """The answer for one item."""

    support: Support | None  # None if the check failed
    reason: str
    studies: Mapping[int, ClaimJudgement]  # by PMID
