"""Why a person should look at a grade. The database adds the causes that involve labels."""

from collections.abc import Sequence

from evgrade.domain.results import NO_ABSTRACT, UNDER_CONCERN, CitationOutcome, CitationStatus
from evgrade.domain.review import ReviewCause

CLOSE_CALL_MARGIN = 0.10
_CAUSE_OF_STATUS = {
    CitationStatus.RETRACTED: ReviewCause.RETRACTED_CITATION,
    CitationStatus.NOT_FOUND: ReviewCause.MISSING_CITATION,
    CitationStatus.UNRESOLVED: ReviewCause.MISSING_CITATION,
    CitationStatus.DELETED: ReviewCause.MISSING_CITATION,
}
_CAUSE_OF_WARNING = {NO_ABSTRACT: ReviewCause.NO_ABSTRACT, UNDER_CONCERN: ReviewCause.UNDER_CONCERN}


def grade_causes(
    probabilities: Sequence[float], grade: str, by_rules: str | None
) -> list[ReviewCause]:
    _, second, first = sorted(probabilities)
    causes = [ReviewCause.CLOSE_CALL] if first - second < CLOSE_CALL_MARGIN else []
    return causes if grade == by_rules else [*causes, ReviewCause.MODEL_AND_RULES_DISAGREE]


def citation_causes(outcomes: Sequence[CitationOutcome]) -> list[ReviewCause]:
    causes = {}
    for outcome in outcomes:
        if outcome.status in _CAUSE_OF_STATUS:
            causes[_CAUSE_OF_STATUS[outcome.status]] = True
        elif outcome.warning in _CAUSE_OF_WARNING:
            causes[_CAUSE_OF_WARNING[outcome.warning]] = True
    return list(causes)
