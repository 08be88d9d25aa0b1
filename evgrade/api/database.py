"""Storing records, and asking the database."""

from collections.abc import Mapping, Sequence
from typing import Any

from evgrade.api.arguments import PathLike, as_paths
from evgrade.api.common import Warnings, opened_workspace


def import_records(*paths: PathLike) -> dict[str, int]:
    """Store PubMed records from files or folders, and count them by outcome."""
    from evgrade.services.records import importing

    files = [path for given in paths for path in as_paths(given)]
    with opened_workspace() as workspace:
        return importing.import_records(workspace, files, Warnings())._asdict()


def query(
    sql: str, parameters: Sequence[Any] | Mapping[str, Any] | None = None
) -> list[dict[str, Any]]:
    """Run one read-only query. `parameters` fill its %s or %(name)s, and stay data."""
    from evgrade.services import admin

    with opened_workspace() as workspace, admin.query(workspace, sql, parameters) as (_, rows):
        return list(rows)
