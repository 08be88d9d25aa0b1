"""Suggestions as fields."""

from dataclasses import fields
from typing import Any

from evgrade.domain.suggestions import Suggestion

COLUMNS = tuple(field.name for field in fields(Suggestion))
TABLE_COLUMNS = ("pmid", "title", "year", "design", "score", "grade_if_added", "why")


def suggestion_fields(suggestion: Suggestion) -> dict[str, Any]:
    return {name: getattr(suggestion, name) for name in COLUMNS} | {
        "design": str(suggestion.design),
        "why": "; ".join(suggestion.why),
        "seen": suggestion.seen.token,
    }
