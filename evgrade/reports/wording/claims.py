"""An item's support and a study's stance, in words."""

import re

from evgrade.domain.claims import Stance, Support
from evgrade.domain.grading.results import Result

SUPPORT_WORDS = {
    Support.SUPPORTED: "claim supported",
    Support.NOT_SHOWN: "claim not shown",
    Support.CONTRADICTED: "claim contradicted",
    Support.UNSURE: "support unsure",
}
SUPPORT_TONES = {
    Support.SUPPORTED: "good",
    Support.NOT_SHOWN: "warn",
    Support.CONTRADICTED: "bad",
    Support.UNSURE: "note",
}
STANCE_WORDS = {
    Stance.SUPPORTS: "supports the claim",
    Stance.OPPOSES: "opposes the claim",
    Stance.NEITHER: "neither supports nor opposes the claim",
}
STANCE_TONES = {Stance.SUPPORTS: "good", Stance.OPPOSES: "bad", Stance.NEITHER: "note"}
_QUOTATION = re.compile(r"( states)?: “(.+?)”(?= |$)")


def support_words(result: Result) -> str | None:
    """What stands beside an item's grade. None for an item that makes no claim."""
    if result.support:
        return SUPPORT_WORDS[result.support]
    return "claim not checked" if result.recommendation and result.grade else None


def without_repeated_quotes(reason: str | None, support_reason: str | None) -> str:
    """Word a grade's reason to follow the support's, without quoting the same words again."""

    def shortened(quotation: re.Match[str]) -> str:
        if quotation[2].rstrip("…") not in (support_reason or ""):
            return quotation[0]
        return " concludes as quoted above." if quotation[1] else ", as quoted above."

    return _QUOTATION.sub(shortened, reason or "")
