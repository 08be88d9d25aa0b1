"""The commands `review`, `labels` and `undo`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from evgrade.cli.common import (
    Format,
    InCollection,
    Out,
    output_format,
    print_rows,
    text_argument,
    text_option,
    transaction,
    workspace,
)
from evgrade.cli.console import progress_display, say
from evgrade.cli.decisions import By, ItemId, ItsCollection, Seen, Why, say_how_to_undo
from evgrade.domain.claims import Support
from evgrade.domain.grades import GRADES
from evgrade.domain.ratings import RATING_COLUMNS
from evgrade.domain.review.decisions import Decider
from evgrade.domain.review.history import DecisionResult, Outcome
from evgrade.wording import counted

app = typer.Typer(help="Record people's grades. A label outranks the model's grade.")
_GRADES = ("model_grade", "claimed_grade", "human_grade", "confidence", "review_causes")
_SHEET = (
    "collection", "id", "revision", "pmids", "question", "recommendation", *_GRADES, "reason",
    "decision", "by", "why", "labels", "withdrawn", "seen", "out_of_date", "support",
    "support_reason", "grade_range", *RATING_COLUMNS,
)  # fmt: skip
_TABLE = ("collection", "id", "support", *_GRADES)
_RATED_TABLE = ("collection", "id", "support", "rating_value", "model_grade", "review_causes")
_ROWS_THAT_SHOW_A_SCALE = 100


def review(
    collection: InCollection = None,
    limit: Annotated[int | None, typer.Option(min=1, max=10**9, help="At most this many.")] = None,
    support: Annotated[
        Support | None, typer.Option(help="Only items whose claim has this support.")
    ] = None,
    format: Format = None,
    out: Out = None,
) -> None:
    """List what needs a person, most doubtful first. -o review.xlsx is a sheet to fill in."""
    from more_itertools import spy

    from evgrade.reports.fields import review_fields
    from evgrade.services.grading.regrading import out_of_date_warning
    from evgrade.services.review.queue import awaiting_review

    format = output_format(format, out)
    with transaction() as connection:
        rows = map(review_fields, awaiting_review(connection, collection, limit, support))
        first, entries = spy(rows, _ROWS_THAT_SHOW_A_SCALE)
        table = _RATED_TABLE if any(row["rating_scale"] for row in first) else _TABLE
        print_rows(entries, table if format == "table" else _SHEET, format, out)
    if out and format != "table":
        say(f"Put A, B or C in the column `decision`, then run `evgrade labels import {out}`.")
    with transaction() as connection:
        if warning := out_of_date_warning(connection, collection):
            say(f"Warning: {warning} Run `evgrade regrade --changed --offline`.")


@app.command("import")
def import_(
    file: Annotated[
        str, typer.Argument(help="An evidence file with grades, a filled-in review sheet, or -.")
    ],
    collection: Annotated[
        str | None, text_option("--collection", help="The items' collection.")
    ] = None,
    by: By = None,
    why: Why = None,
) -> None:
    """Record the grades in a file as labels."""
    from evgrade.services.review.label_import import import_labels

    source = sys.stdin.buffer if file == "-" else Path(file)
    with transaction() as connection, progress_display() as progress:
        counts = import_labels(
            connection, source, collection=collection, by=_who(by), why=why, progress=progress
        )
    outcomes = ", ".join(f"{count:,} {name}" for name, count in counts._asdict().items())
    print(f"{counted(sum(counts), 'row')}: {outcomes.replace('_', ' ')}.")
    if counts.outdated:
        raise typer.Exit(1)


@app.command("set")
def set_(
    item: ItemId,
    grade: Annotated[str, typer.Argument(help="A, B or C.", autocompletion=lambda: GRADES)],
    collection: ItsCollection = None,
    by: By = None,
    why: Why = None,
    seen: Seen = None,
) -> None:
    """Confirm or override an item's grade."""
    from evgrade.services.review.decisions import set_label

    with transaction() as connection:
        before, result = set_label(
            connection, item, grade, collection=collection, by=_who(by), why=why, seen=seen
        )
    replaced = f", in place of {_listed(result)}" if result.replaced else ""
    if result.outcome is Outcome.RECORDED:
        say(f"Labelled {item} in {before.collection} as {grade.strip().upper()}{replaced}.")
    else:
        kept = f"Kept until a second reviewer, named with --by, has decided about {item} too"
        say(f"{kept}{replaced}.")
    for remark in result.remarks:
        say(f"It stays in review: {remark}.")
    if withdrawn := ", ".join(map(str, sorted(before.now.withdrawn))):
        say(f"Note that it cites PMID {withdrawn}, retracted or deleted.")
    say_how_to_undo(item, result.decision_id, collection, by)


@app.command()
def withdraw(
    item: ItemId,
    collection: ItsCollection = None,
    by: By = None,
    why: Why = None,
    seen: Seen = None,
) -> None:
    """Take an item's label back, so that the model's grade counts again."""
    from evgrade.services.review.decisions import set_label

    with transaction() as connection:
        before, result = set_label(
            connection, item, None, collection=collection, by=_who(by), why=why, seen=seen
        )
    say(f"Withdrew the label of {item} in {before.collection}: {_listed(result)}.")


def undo(
    item: ItemId,
    decision: Annotated[
        str | None,
        text_option("--decision", metavar="NAME", help="Refuse unless this one is the latest."),
    ] = None,
    collection: ItsCollection = None,
    by: By = None,
) -> None:
    """Take back your latest decision about an item: a grade, an acceptance or a dismissal."""
    from evgrade.services.review import decisions

    with workspace() as opened, progress_display() as progress:
        undone = decisions.undo(
            opened, item, decision, collection=collection, by=_who(by), progress=progress
        )
    say(f"Undid {undone.decision_id} for {item}: {undone}.")


@app.command()
def reviewers(
    collection: Annotated[str, text_argument(metavar="COLLECTION", help="A collection's name.")],
    number: Annotated[
        int | None,
        typer.Argument(
            metavar="[1|2]",
            min=1,
            max=2,
            help="Reviewers for each item. Without it, nothing changes.",
        ),
    ] = None,
    format: Format = None,
    out: Out = None,
) -> None:
    """Ask for one decision about each item or two independent ones, and show their agreement."""
    from evgrade.services.review import two_reviewers

    with transaction() as connection:
        if number and (
            released := two_reviewers.set_two_reviewers(connection, collection, number == 2)
        ):
            say(f"{counted(released, 'decision')} no longer wait for a second.")
        two = two_reviewers.has_two_reviewers(connection, collection)
        measured = two_reviewers.agreement(connection, collection)
    say(f"{collection} asks for {'two independent decisions' if two else 'one decision'}.")
    rows = [
        {
            "reviewers": " and ".join(each.reviewers or ["all"]),
            "items": each.items,
            "agreement": each.share,
            "kappa": each.kappa,
        }
        for each in measured
    ]
    print_rows(rows, tuple(rows[0]), format, out)


def _listed(result: DecisionResult) -> str:
    return "; ".join(map(str, result.replaced))


def _who(by: str | None) -> Decider:
    from evgrade.services.review.decisions import named_or_logged_in

    return named_or_logged_in(by)
