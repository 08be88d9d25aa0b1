"""Why a person should look at a grade. The database adds the causes that involve labels."""

from collections.abc import Sequence

from evgrade.services.catalogue import NO_ABSTRACT
from evgrade.store.predictions import Entry

CLOSE_CALL_MARGIN = 0.10
UNGRADABLE = "no usable evidence"
_CAUSE_OF_STATUS = {
    "retracted": "retracted citation",
    "not_found": "missing citation",
    "unresolved": "missing citation",
    "deleted": "missing citation",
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
        elif entry.get("warning") == NO_ABSTRACT:
            causes["evidence without an abstract"] = True
    return list(causes)
