"""The command `findings`: correcting what was found in a study."""

from typing import Annotated

import typer

from evgrade.cli.common import (
    Format,
    Out,
    output_format,
    print_lines,
    print_rows,
    text_argument,
    transaction,
    workspace,
)
from evgrade.cli.console import say
from evgrade.cli.decisions import By, Pmid, Why, pmid_of
from evgrade.domain.findings.appraisal import CORRECTABLE
from evgrade.domain.findings.corrections import CorrectionResult, Regraded

app = typer.Typer(help="Correct what was found in a study. Items that cite it are regraded.")
_COLUMNS = (
    "pmid", "name", "value", "appraiser_value", "by", "why", "corrected_at", "needs_another_look",
    "author_year", "url",
)  # fmt: skip
_MOST_LISTED = 50

Name = Annotated[
    str,
    text_argument(
        metavar="NAME",
        help=f"One of: {', '.join(CORRECTABLE)}.",
        autocompletion=lambda: list(CORRECTABLE),
    ),
]


@app.command("set")
def set_(
    pmid: Pmid,
    name: Name,
    value: Annotated[str, text_argument(metavar="VALUE", help="As `evgrade show` prints it.")],
    by: By = None,
    why: Why = None,
) -> None:
    """Correct a finding, set the level, or exclude the study."""
    _correct(pmid, name, value, by, why)


@app.command()
def withdraw(pmid: Pmid, name: Name, by: By = None, why: Why = None) -> None:
    """Take a correction back, so that the appraiser's finding counts again."""
    _correct(pmid, name, None, by, why)


@app.command("list")
def list_(
    pmid: Annotated[str | None, text_argument(metavar="[PMID]", help="Only this study's.")] = None,
    format: Format = None,
    out: Out = None,
) -> None:
    """List the corrections that stand. reporting.corrections has their history."""
    from evgrade.reports.fields import correction_fields
    from evgrade.reports.wording.findings import as_typed
    from evgrade.services.findings.corrections import list_corrections

    format, wanted = output_format(format, out), None if pmid is None else pmid_of(pmid)
    with transaction() as connection:
        rows = list(map(correction_fields, list_corrections(connection, wanted)))
    if format == "table":
        values = ("value", "appraiser_value")
        rows = [row | {key: as_typed(row["name"], row[key]) for key in values} for row in rows]
    print_rows(rows, _COLUMNS, format, out)


def _correct(study: str, name: str, value: str | None, by: str | None, why: str | None) -> None:
    from evgrade.services.findings.corrections import CorrectionRequest
    from evgrade.services.grading.regrading import correct_and_regrade
    from evgrade.services.review.decisions import named_or_logged_in

    pmid = pmid_of(study)
    with workspace() as opened:
        done, regrade = correct_and_regrade(
            opened, CorrectionRequest(pmid, name, value, named_or_logged_in(by).name, why)
        )
    say(_summary(done))
    changed = [item for item in regrade.regraded if item.before != item.after]
    say(str(regrade))
    print_lines(map(_change, changed[:_MOST_LISTED]))
    if len(changed) > _MOST_LISTED:
        say(f"`evgrade changes JOB` lists them all. Jobs: {', '.join(map(str, regrade.job_ids))}.")


def _summary(done: CorrectionResult) -> str:
    from evgrade.reports.wording.findings import as_typed

    entry, replaced = done.entry, done.replaced
    found = as_typed(entry.name, entry.found)
    was = f"{as_typed(entry.name, replaced.value)} ({replaced.signature})" if replaced else found
    now = (
        f"{found} again, as read from the record"
        if entry.withdraws
        else as_typed(entry.name, entry.value)
    )
    before, after = (f"level {level}" if level else "excluded" for level in done.levels)
    level = (
        f"It stays {after}." if before == after else f"The study was {before}, and is now {after}."
    )
    return f"PMID {entry.pmid}: {entry.name} is {now}, in place of {was}. {level}"


def _change(item: Regraded) -> str:
    label = f" (its label {item.human_grade} stands)" if item.human_grade else ""
    before, after = (grade or "ungradable" for grade in (item.before, item.after))
    return f"{item.collection}/{item.id}: {before} -> {after}{label}"
