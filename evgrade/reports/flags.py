"""What a reader should know about a result's citations, in words."""

from collections.abc import Mapping
from typing import Any

Result = Mapping[str, Any]

_MOST_NAMED = 5


def citation_flags(result: Result) -> list[str]:
    """Such as "retracted: 123", one for each cause, with retractions first."""
    causes: dict[str, list[str]] = {}
    for entry in result["publications"]:
        if entry["status"] != "used" or entry.get("warning"):
            causes.setdefault(citation_cause(entry), []).append(entry["citation"])
    flags = []
    for cause in sorted(causes, key=lambda cause: not cause.startswith("retracted")):
        named = causes[cause]
        more = f" and {len(named) - _MOST_NAMED:,} more" if len(named) > _MOST_NAMED else ""
        flags.append(f"{cause}: {', '.join(named[:_MOST_NAMED])}{more}")
    return flags


def citation_cause(entry: Mapping[str, Any]) -> str:
    detail = entry.get("cause") or entry.get("warning")
    status = entry["status"].replace("_", " ")
    if not detail or status == "used":
        return detail or status
    return f"{status}, {detail}" if "(" in detail else f"{status} ({detail})"
