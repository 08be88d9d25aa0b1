"""Suggesting studies that an item does not cite."""

from typing import Annotated

import typer

from evgrade.cli.common import (
    Format,
    Offline,
    Out,
    output_format,
    print_rows,
    workspace,
)
from evgrade.cli.console import progress_display, say
from evgrade.cli.decisions import ItemId, ItsCollection
from evgrade.domain.studies.suggestions import DEFAULT_LIMIT, MAX_LIMIT


def suggest(
    item: ItemId,
    collection: ItsCollection = None,
    since: Annotated[
        int | None, typer.Option(metavar="YEAR", help="Only studies of this year or later.")
    ] = None,
    limit: Annotated[
        int, typer.Option(min=1, max=MAX_LIMIT, metavar="N", help="How many to list.")
    ] = DEFAULT_LIMIT,
    offline: Offline = False,
    format: Format = None,
    out: Out = None,
) -> None:
    """Rank the studies that an item does not cite, each with the grade that it would give."""
    from evgrade.reports.suggestions import COLUMNS, TABLE_COLUMNS, suggestion_fields
    from evgrade.services.suggesting import suggestions

    format = output_format(format, out)
    with workspace() as opened, progress_display() as progress:
        found = suggestions.suggest(
            opened,
            item,
            collection=collection,
            since=since,
            limit=limit,
            offline=offline,
            progress=progress,
        )
    if not found:
        say("No record qualifies. `evgrade import` stores more.")
    columns = TABLE_COLUMNS if format == "table" else COLUMNS
    print_rows(map(suggestion_fields, found), columns, format, out)
