"""Suggesting studies."""

from typing import Any

from evgrade.api.common import Warnings, opened_workspace
from evgrade.domain.studies.suggestions import DEFAULT_LIMIT


def suggest(
    item: str,
    *,
    collection: str | None = None,
    since: int | None = None,
    limit: int = DEFAULT_LIMIT,
    offline: bool = False,
) -> list[dict[str, Any]]:
    """Rank the studies that an item does not cite, each with the grade that it would give."""
    from evgrade.reports.suggestions import suggestion_fields
    from evgrade.services.suggesting import suggestions

    with opened_workspace() as workspace:
        found = suggestions.suggest(
            workspace,
            str(item),
            collection=collection,
            since=since,
            limit=limit,
            offline=offline,
            progress=Warnings(),
        )
    return list(map(suggestion_fields, found))
