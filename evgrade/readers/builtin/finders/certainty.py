"""Finds the GRADE rating of certainty that a review states."""

import re
from collections.abc import Sequence

from evgrade.domain.findings.appraisal import Certainty
from evgrade.readers.builtin.text.effects import LONGEST_SENTENCE
from evgrade.readers.builtin.text.passages import Finding, Passage

_GRADES = r"very[ -]low|low|moderate|high"
_RANGE = rf"(?P<first>{_GRADES})(?:-?,? (?:to|or|and) |-to-)?(?P<second>{_GRADES})?"
_CERTAINTIES = (
    re.compile(rf"\b{_RANGE}[ -](?:certainty|(?:grade[ -])?quality (?:of )?(?:the )?evidence)"),
    re.compile(
        r"(?:certainty|quality of (?:the )?(?:overall )?evidence|evidence quality|grade)\b"
        r"[^.;]{0,60}?(?:\b(?:was|were|is|as|be|from)|[:=,]) "
        rf"(?:\w+ly |rated |overall )?{_RANGE}\b(?! risk)"
    ),
    re.compile(rf"evidence [^.;]{{0,40}}?\b{_RANGE}[ -]quality"),
)
_USES_GRADE = re.compile(r"GRADE|[Cc]ertainty|Grading of Recommendations")


def find_certainty(own: Sequence[Passage], abstract: str) -> Finding | None:
    """Find the conclusion's rating, or else the first that is stated."""
    if not uses_grade(abstract):
        return None
    findings = [each for each in own if each.part in ("results", "conclusion")]
    for passage in sorted(findings, key=lambda each: each.part != "conclusion"):
        if certainty := certainty_in(passage):
            return Finding(certainty, passage.source)
    return None


def uses_grade(abstract: str) -> bool:
    """Whether an abstract's "low quality" is GRADE's rating, and not a passing remark."""
    return bool(_USES_GRADE.search(abstract)) or "quality evidence)" in abstract


def certainty_in(passage: Passage) -> Certainty | None:
    """Read the first rating in a passage. Of a range, take the lower end."""
    text = passage.text[:LONGEST_SENTENCE].lower().replace("‐", "-")
    ratings = [found for pattern in _CERTAINTIES if (found := pattern.search(text))]
    if not ratings or "no_good_quality" in passage.cues:
        return None
    first = min(ratings, key=re.Match.start)
    named = [Certainty(re.sub("[ -]", "_", word)) for word in first.groups() if word]
    return max(named, key=list(Certainty).index)
