"""Suggestions as fields."""

from dataclasses import fields
from typing import Any

from evgrade.domain.watches import Suggestion
from evgrade.pubmed.publication import pubmed_url

_FIELDS = tuple(field.name for field in fields(Suggestion))
COLUMNS = (*_FIELDS, "url")
TABLE_COLUMNS = ("pmid", "author_year", "title", "year", "design", "score", "grade_if_added", "why")


def suggestion_fields(suggestion: Suggestion) -> dict[str, Any]:
    return {name: getattr(suggestion, name) for name in _FIELDS} | {
        "design": str(suggestion.design),
        "why": "; ".join(suggestion.why),
        "seen": suggestion.seen.token,
        "url": pubmed_url(suggestion.pmid),
    }
