"""Why a person should look at a grade. The database adds the causes that involve labels."""

from collections.abc import Sequence

import numpy as np

from evgrade.domain.grading.results import (
    CORRECTION_IN_QUESTION,
    NO_ABSTRACT,
    NOT_ENGLISH,
    PREPRINT,
    UNDER_CONCERN,
    CitationOutcome,
    CitationStatus,
)
from evgrade.domain.records import NEWER_VERSION
from evgrade.domain.review.causes import ReviewCause
from evgrade.graders.explanations import GradedItems
from evgrade.groups import objects

DOUBT_LIMIT = 0.51
CLOSE_CALL_MARGIN = 0.10
_CAUSE_OF_STATUS = {
    CitationStatus.RETRACTED: ReviewCause.RETRACTED_CITATION,
    CitationStatus.NOT_FOUND: ReviewCause.MISSING_CITATION,
    CitationStatus.UNRESOLVED: ReviewCause.MISSING_CITATION,
    CitationStatus.DELETED: ReviewCause.MISSING_CITATION,
}
_CAUSE_OF_WARNING = {
    NO_ABSTRACT: ReviewCause.NO_ABSTRACT,
    NOT_ENGLISH: ReviewCause.NOT_ENGLISH,
    NEWER_VERSION: ReviewCause.NEWER_VERSION,
    PREPRINT: ReviewCause.PREPRINT,
    UNDER_CONCERN: ReviewCause.UNDER_CONCERN,
    CORRECTION_IN_QUESTION: ReviewCause.CORRECTION_IN_QUESTION,
}


def grade_causes(graded: GradedItems) -> list[tuple[ReviewCause, ...]]:
    """The review causes of each doubtful grade, which say what kind of doubt it is."""
    doubtful, departs = graded.doubts >= DOUBT_LIMIT, graded.grades != graded.verdicts.grades
    _, second, first = np.sort(graded.probabilities).T
    close = doubtful & (~departs | (first - second < CLOSE_CALL_MARGIN))
    causes = ReviewCause.CLOSE_CALL, ReviewCause.MODEL_AND_RULES_DISAGREE
    return objects([(), causes[:1], causes[1:], causes])[close + 2 * (doubtful & departs)].tolist()


def citation_causes(outcomes: Sequence[CitationOutcome]) -> list[ReviewCause]:
    """The review causes that come from the citations' statuses and warnings."""
    causes = {}
    for outcome in outcomes:
        if outcome.status in _CAUSE_OF_STATUS:
            causes[_CAUSE_OF_STATUS[outcome.status]] = True
        elif outcome.warning:
            for warning in outcome.warnings:
                if cause := _CAUSE_OF_WARNING.get(warning.partition(":")[0]):
                    causes[cause] = True
    return list(causes)
