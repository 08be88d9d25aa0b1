"""The commands `evgrade watch ...` and `evgrade suggest`."""

import sys
from typing import Annotated

import typer

from evgrade.cli.common import (
    Format,
    InCollection,
    Offline,
    Out,
    output_format,
    print_rows,
    text_argument,
    text_option,
    transaction,
    workspace,
)
from evgrade.cli.console import progress_display, say
from evgrade.cli.decisions import (
    By,
    ItemId,
    ItsCollection,
    Pmid,
    Seen,
    Why,
    pmid_of,
    say_how_to_undo,
    warn_of_labels_set_aside,
)
from evgrade.domain.errors import EvgradeError
from evgrade.domain.watches import DEFAULT_LIMIT, MAX_LIMIT, SeenStudy, StudyDecisionResult, Watch

app = typer.Typer(help="Watch items for new studies, and accept or dismiss them.")

AnyItem = Annotated[str | None, text_argument(metavar="[ID]", help="An item's id.")]


@app.command()
def add(
    item: AnyItem = None,
    collection: Annotated[
        str | None,
        text_option("--collection", help="The collection to watch, or else the one that has ID."),
    ] = None,
    query: Annotated[
        str | None, text_option("--query", metavar="TEXT", help="A PubMed query of your own.")
    ] = None,
    by: By = None,
    offline: Offline = False,
) -> None:
    """Put an item or a collection under watch, from now on."""
    from evgrade.services.review.decisions import named_or_logged_in
    from evgrade.services.watches import watches

    with transaction() as connection:
        name = named_or_logged_in(by).name
        watch = watches.add(connection, item, collection, query=query, by=name)
    say(f"Watch {watch.id} is on {_watched_name(watch)}.")
    if watch.query and not offline:
        _report_how_pubmed_reads(watch.query)


@app.command("list")
def list_(collection: InCollection = None, format: Format = None, out: Out = None) -> None:
    """List the watches, and when each last looked."""
    from evgrade.reports.watches import WATCH_COLUMNS, watch_fields
    from evgrade.services.watches.watches import list_watches

    with transaction() as connection:
        print_rows(
            map(watch_fields, list_watches(connection, collection)), WATCH_COLUMNS, format, out
        )


@app.command()
def remove(
    watch: Annotated[int, typer.Argument(metavar="WATCH", help="Its id in `watch list`.")],
) -> None:
    """End a watch. Its news and the decisions stay."""
    from evgrade.services.watches import watches

    with transaction() as connection:
        removed = watches.remove(connection, watch)
    say(f"Removed the watch on {_watched_name(removed)}.")


@app.command()
def run(offline: Offline = False) -> None:
    """Look for new studies now, as the nightly run does."""
    from evgrade.services.watches.run import run_watches, summary

    with workspace() as opened, progress_display() as progress:
        done = run_watches(opened, offline=offline, progress=progress)
    if done.failures:
        raise EvgradeError(summary(done))
    print(summary(done))


@app.command()
def news(
    item: AnyItem = None,
    collection: InCollection = None,
    alerts: Annotated[bool, typer.Option("--alerts", help="Leave out the quiet news.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="Also those that are decided.")] = False,
    format: Format = None,
    out: Out = None,
) -> None:
    """List the studies that await a decision, alerts first."""
    from evgrade.reports.watches import NEWS_COLUMNS, NEWS_TABLE_COLUMNS, news_fields
    from evgrade.services.watches.news import list_news, with_current_grades

    format = output_format(format, out)
    with workspace() as opened:
        with opened.transaction() as connection:
            found = list_news(
                connection, item, collection, everything=everything, only_alerts=alerts
            )
        found = with_current_grades(opened, found)
    columns: tuple[str, ...] = NEWS_COLUMNS
    if format == "table":
        several = len({each.collection for each in found}) > 1
        columns = ("collection",) * several + NEWS_TABLE_COLUMNS
        columns += ("rating", "rating_if_added") * any(each.rating for each in found)
        columns += ("support",) * any(each.support for each in found)
    print_rows(map(news_fields, found), columns, format, out)
    warn_of_labels_set_aside(found)


@app.command()
def accept(
    item: ItemId,
    pmid: Pmid,
    collection: ItsCollection = None,
    by: By = None,
    why: Why = None,
    seen: Seen = None,
) -> None:
    """Add a study to an item's citations, and regrade the item."""
    study = pmid_of(pmid)
    if seen is None:
        _warn_of_label(item, collection)
    decided = _decide(item, study, collection, by, why, seen, accept=True)
    before, after = (grade or "ungradable" for grade in (decided.previous_grade, decided.grade))
    change = f"stays {after}" if before == after else f"goes from {before} to {after}"
    if decided.queued:
        change = f"is left to job {decided.job_id}, as its draft's records are still being fetched"
    say(f"Added PMID {study} to {item} in {decided.collection}. Its grade {change}.")
    if decided.label_set_aside:
        say(
            f"The label {decided.label_set_aside} was for the earlier citations, and awaits review."
        )
    say_how_to_undo(item, decided.decision_id, collection, by)


@app.command()
def dismiss(
    item: ItemId,
    pmid: Pmid,
    collection: ItsCollection = None,
    by: By = None,
    why: Why = None,
    seen: Seen = None,
) -> None:
    """Keep a study out of an item's news and suggestions for good."""
    study = pmid_of(pmid)
    decided = _decide(item, study, collection, by, why, seen, accept=False)
    say(f"Dismissed PMID {study} for {item} in {decided.collection}.")
    say_how_to_undo(item, decided.decision_id, collection, by)


def _decide(
    item: str,
    pmid: int,
    collection: str | None,
    by: str | None,
    why: str | None,
    seen: str | None,
    *,
    accept: bool,
) -> StudyDecisionResult:
    from evgrade.services.review.decisions import named_or_logged_in
    from evgrade.services.watches.study_decisions import decide_study

    with workspace() as opened, progress_display() as progress:
        decided = decide_study(
            opened,
            item,
            pmid,
            accept=accept,
            collection=collection,
            by=named_or_logged_in(by),
            why=why,
            seen=None if seen is None else SeenStudy.from_token(seen),
            progress=progress,
        )
    if decided.replaced:
        say(f"It had been {decided.replaced}.")
    return decided


def _warn_of_label(item: str, collection: str | None) -> None:
    """Say that an acceptance will set a label aside and, at a terminal, ask."""
    from evgrade.services.grading import item_details, item_lookup

    with transaction() as connection:
        item_id = item_lookup.item_id_of(connection, item, collection)
        labels = item_details.get_item(connection, item_id).decisions.open_labels()
    if labels:
        say(f"Accepting a study sets aside the label {labels[-1]}.")
        if sys.stdin.isatty():
            typer.confirm("Go on?", abort=True, err=True)


def _report_how_pubmed_reads(query: str) -> None:
    from evgrade.services.watches.pubmed_search import try_query

    try:
        with workspace() as opened:
            found = try_query(opened, query)
    except EvgradeError as error:
        say(f"The query is kept, but could not be tried. {error}")
    else:
        say(
            f"PubMed has {found.count:,} hits so far, and reads it as: {found.translation or query}"
        )
        for warning in found.warnings:
            say(f"PubMed warns: {warning}")


def _watched_name(watch: Watch) -> str:
    return f"{watch.item} in {watch.collection}" if watch.item else f"all of {watch.collection}"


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
    from evgrade.reports.watches import (
        SUGGESTION_COLUMNS,
        SUGGESTION_TABLE_COLUMNS,
        suggestion_fields,
    )
    from evgrade.services.watches import suggestions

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
    columns = SUGGESTION_TABLE_COLUMNS if format == "table" else SUGGESTION_COLUMNS
    if format == "table" and found and found[0].rating:
        columns = tuple(name.replace("grade", "rating") for name in columns)
    print_rows(map(suggestion_fields, found), columns, format, out)
    warn_of_labels_set_aside(found)
