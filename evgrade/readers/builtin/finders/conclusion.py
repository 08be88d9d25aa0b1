"""Finds the sentence in which an abstract best states what its study found."""

import re
from collections.abc import Sequence

from evgrade.readers.builtin.text.passages import Finding, Passage

_CLAIMS = frozenset(
    f"{no}{cue}" for cue in ("better", "worse", "more", "less", "same") for no in ("", "no_")
) | {"differs", "no_differs", "insufficient", "accuracy"}
_LEANS_ON_ANOTHER = re.compile(
    r"(?:however|but|also|in addition|additionally|moreover|furthermore|similarly|likewise|it"
    r"|they|its|their|such|other|despite|(?:\w+ )?(?:this|these) (?!\w*(?:stud|trial|data|result"
    r"|finding|review|analys)))\b",
    re.IGNORECASE,
)
_NO_FINDING = re.compile(
    r"\b(?:is|are) (?:discussed|reviewed|presented|described|provided|needed|warranted)\b"
    r"|\bneed for\b|\bwe hope\b|\bfollowing conclusions\b"
    r"|\bhas (?:provided|allowed)\b|\bno studies have\b|\bthere (?:is|are) limited data\b"
    r"|\bremains? (?:as limitations|to be)\b"
    r"|^this (?:article|paper|report)|copyright|©",
    re.IGNORECASE,
)
_CONCLUDES = re.compile(
    r"\bwe concluded?\b|\bis concluded\b|^in (?:conclusion|summary)\b", re.IGNORECASE
)
_RUN_IN_HEADING = re.compile(r"^(?:Interpretation|Conclusions?|Findings|Results) (?=[A-Z])")
_SHORTEST, _LONGEST = 50, 320  # characters


def find_conclusion(passages: Sequence[Passage]) -> Finding | None:
    """Pick the result or conclusion that best states the main finding and can be read alone."""
    title = {stem for stem in passages[0].stems if len(stem) > 3}
    candidates = [each for each in passages if each.part in ("results", "conclusion")]
    if not candidates:
        return None
    opening = next((each for each in candidates if each.part == "conclusion"), None)

    def score(sentence: Passage, *, is_no_finding: bool = False) -> float:
        cues, text = sentence.cues, sentence.text
        return (
            3.5 * len(title.intersection(sentence.stems)) / (len(title) + 1)
            + (1.6 if sentence.heading else 0.6) * (sentence.part == "conclusion")
            + 1.2 * (sentence is opening and bool(sentence.heading))
            + 1.5 * _concludes(text)
            + 0.5 * (sentence is candidates[0] and not sentence.heading)
            + 0.3 * ("concluding" in cues)
            + 0.7 * (not _CLAIMS.isdisjoint(cues))
            - 1.0 * ("safety" in cues and "better" not in cues)
            - 2.5 * ("wished" in cues or is_no_finding)
            - 1.0 * bool(_LEANS_ON_ANOTHER.match(text))
            - 1.0 * (not _SHORTEST <= len(text) <= _LONGEST)
        )

    # The search for `_NO_FINDING` is slow and only lowers a score, so it can stop at the winner.
    scores = list(map(score, candidates))
    for at in sorted(range(len(scores)), key=scores.__getitem__, reverse=True):
        if not _NO_FINDING.search(candidates[at].text):
            break
        scores[at] = score(candidates[at], is_no_finding=True)
    best = candidates[scores.index(max(scores))]
    return Finding(_RUN_IN_HEADING.sub("", best.text), best.source)


def _concludes(sentence: str) -> bool:
    lower = sentence.lower()
    return ("conclu" in lower or "summary" in lower) and bool(_CONCLUDES.search(sentence))
