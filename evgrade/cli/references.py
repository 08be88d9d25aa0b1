"""The command `evgrade match`."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from evgrade.cli.common import Format, Offline, Out, Records, output_format, text_option, workspace
from evgrade.cli.console import progress_display, say
from evgrade.cli.decisions import By, Why
from evgrade.domain.errors import InputError
from evgrade.domain.references import MatchStatus, WrittenReference

_CHOICE = re.compile(r"\s*([0-9]{1,9})\s*=\s*(?:(outside|withdraw)\s*|(.*[0-9].*))", re.IGNORECASE)


def match(
    file: Annotated[
        Path,
        typer.Argument(help="A reference list, a manuscript or an export; - for standard input."),
    ],
    records: Records = None,
    offline: Offline = False,
    settle: Annotated[
        list[str] | None,
        text_option(
            "--settle",
            metavar="N=PMID",
            help="Say what reference N is: a PMID, `outside` (PubMed) or `withdraw`. "
            "May be repeated.",
        ),
    ] = None,
    by: By = None,
    why: Why = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Overrule another person's choice.")
    ] = False,
    format: Format = None,
    out: Out = None,
) -> None:
    """Find the PMIDs of written references."""
    from evgrade.inputs.references.reading import read_reference_list
    from evgrade.reports import references as shown
    from evgrade.reports.tables.rows import write_rows
    from evgrade.services.records.importing import import_with_request
    from evgrade.services.references.matching import match_references

    format = output_format(format, out)
    if out is not None and out.exists() and file.exists() and out.samefile(file):
        raise InputError(f"The results would overwrite {out}. Give -o another name.")
    with progress_display() as progress:
        references = read_reference_list(sys.stdin.buffer if str(file) == "-" else file, progress)
        choices = [_parse_settle_option(text, references) for text in settle or ()]
        with workspace() as opened:
            import_with_request(opened, records or (), progress)
            with opened.transaction() as connection:
                for reference, choice in choices:
                    _settle_or_withdraw(connection, reference, choice, by, why, replace)
            found = match_references(opened, references, offline=offline, progress=progress)
    if format == "table":
        write_rows(map(shown.reading_row, found), shown.READING_COLUMNS, format, out)
    else:
        write_rows(map(shown.match_fields, found), shown.MATCH_COLUMNS, format, out)
    sys.stdout.flush()
    say(shown.tally(found))
    if any(each.status is MatchStatus.FAILED for each in found):
        raise typer.Exit(1)


def _parse_settle_option(
    text: str, references: Sequence[WrittenReference]
) -> tuple[str, int | str]:
    from evgrade.inputs.citations import parse_pmid

    if not (parts := _CHOICE.fullmatch(text)):
        raise InputError(f"--settle takes N=PMID, N=outside or N=withdraw, not {text[:60]!r}.")
    named = {each.text for each in references if each.number == int(parts[1])}
    if not named:
        raise InputError(f"There is no reference {parts[1]} in this file.")
    if len(named) > 1:
        raise InputError(
            f"{len(named)} references have the number {parts[1]}. "
            "Put the one that you mean in a file of its own, and settle it there."
        )
    return named.pop(), parts[2].lower() if parts[2] else parse_pmid(parts[3])


def _settle_or_withdraw(
    connection: Any,
    reference: str,
    choice: int | str,
    by: str | None,
    why: str | None,
    replace: bool,
) -> None:
    from evgrade.services.references import manual_matches
    from evgrade.services.review.decisions import named_or_logged_in

    name = named_or_logged_in(by).name
    if choice == "withdraw":
        manual_matches.withdraw(connection, reference, by=name, why=why, replace=replace)
    else:
        pmid = choice if isinstance(choice, int) else None
        manual_matches.settle(connection, reference, pmid, by=name, why=why, replace=replace)
