"""Why a person should look at a grade. The database adds the causes that involve labels."""

from collections.abc import Sequence

from evgrade.services.grading.citations import NO_ABSTRACT, UNDER_CONCERN
from evgrade.store.predictions import Entry

CLOSE_CALL_MARGIN = 0.10
UNGRADABLE = "no usable evidence"
_CAUSE_OF_STATUS = {
    "retracted": "retracted citation",
    "not_found": "missing citation",
    "unresolved": "missing citation",
    "deleted": "missing citation",
}
_CAUSE_OF_WARNING = {
    NO_ABSTRACT: "evidence without an abstract",
    UNDER_CONCERN: "citation under an expression of concern",
}


def grade_causes(probabilities: Sequence[float], grade: str, by_rules: str | None) -> list[str]:
    _, second, first = sorted(probabilities)
    causes = ["close call"] if first - second < CLOSE_CALL_MARGIN else []
    return causes if grade == by_rules else [*causes, "model and rules disagree"]


def citation_causes(entries: Sequence[Entry]) -> list[str]:
    causes = {}
    for entry in entries:
        if entry["status"] in _CAUSE_OF_STATUS:
            causes[_CAUSE_OF_STATUS[entry["status"]]] = True
        elif entry.get("warning") in _CAUSE_OF_WARNING:
            causes[_CAUSE_OF_WARNING[entry["warning"]]] = True
    return list(causes)
