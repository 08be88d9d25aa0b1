"""Querying the database."""

from collections.abc import Mapping, Sequence
from typing import Any

from evgrade.api.common import worded_errors


def query(
    sql: str, parameters: Sequence[Any] | Mapping[str, Any] | None = None
) -> list[dict[str, Any]]:
    """Run one read-only query. `parameters` fill its %s or %(name)s, and stay data."""
    from evgrade.services.operations.sql import query
    from evgrade.settings import load_settings

    with worded_errors(), query(load_settings(), sql, parameters) as (_, rows):
        return list(rows)
