"""Suggestions, watches, their news, and decisions about studies."""

from typing import Any

from evgrade.api.common import Warnings, opened_workspace
from evgrade.domain.errors import InputError
from evgrade.domain.watches import DEFAULT_LIMIT, SeenStudy


def add_watch(
    item: str | None = None,
    *,
    collection: str | None = None,
    query: str | None = None,
    by: str | None = None,
) -> int:
    """Put an item, or without one a whole collection, under watch. Gives the watch's id."""
    from evgrade.services.review.decisions import named_or_logged_in
    from evgrade.services.watches import watches

    name = named_or_logged_in(by).name
    with opened_workspace() as workspace, workspace.transaction() as connection:
        return watches.add(connection, _optional_text(item), collection, query=query, by=name).id


def list_watches(collection: str | None = None) -> list[dict[str, Any]]:
    """List the watches, and when each last looked."""
    from evgrade.reports.watches import watch_fields
    from evgrade.services.watches import watches

    with opened_workspace() as workspace, workspace.transaction() as connection:
        return list(map(watch_fields, watches.list_watches(connection, collection)))


def remove_watch(watch: int) -> None:
    """End a watch. Its news and the decisions stay."""
    from evgrade.services.watches import watches

    with opened_workspace() as workspace, workspace.transaction() as connection:
        watches.remove(connection, _parse_watch_id(watch))


def run_watches(*, offline: bool = False) -> dict[str, Any]:
    """Look for new studies now. What `failures` lists is made up by the next run."""
    from evgrade.services.watches import run

    with opened_workspace() as workspace:
        return run.run_watches(workspace, offline=offline, progress=Warnings())._asdict()


def list_news(
    item: str | None = None,
    *,
    collection: str | None = None,
    only_alerts: bool = False,
    everything: bool = False,
) -> list[dict[str, Any]]:
    """List the studies that await a decision, alerts first. `everything` adds what is settled."""
    from evgrade.reports.watches import news_fields
    from evgrade.services.watches import news

    with opened_workspace() as workspace:
        with workspace.transaction() as connection:
            found = news.list_news(
                connection,
                _optional_text(item),
                collection,
                everything=everything,
                only_alerts=only_alerts,
            )
        return list(map(news_fields, news.with_current_grades(workspace, found)))


def decide_study(
    item: str,
    pmid: int | str,
    *,
    accept: bool,
    collection: str | None = None,
    by: str | None = None,
    why: str | None = None,
    seen: str | None = None,
) -> dict[str, Any]:
    """Accept a stored study, which cites it and regrades the item, or dismiss it for good.

    With the `seen` of a listing, it raises Conflict if anything has changed since.
    """
    from evgrade.inputs.citations import parse_pmid
    from evgrade.services.review.decisions import named_or_logged_in
    from evgrade.services.watches import study_decisions

    if not isinstance(accept, bool):
        raise InputError("`accept` is True or False.")
    with opened_workspace() as workspace:
        decided = study_decisions.decide_study(
            workspace,
            str(item),
            parse_pmid(pmid),
            accept=accept,
            collection=collection,
            by=named_or_logged_in(by),
            why=why,
            seen=None if seen is None else SeenStudy.from_token(seen),
            progress=Warnings(),
        )
    return decided._asdict() | {"replaced": decided.replaced and str(decided.replaced)}


def _optional_text(item: object) -> str | None:
    return None if item is None else str(item)


def _parse_watch_id(given: int | str) -> int:
    if not (text := str(given).strip()).isdecimal() or len(text) > 18:
        raise InputError(f"{text[:40]!r} is not a watch's id.")
    return int(text)


def suggest(
    item: str,
    *,
    collection: str | None = None,
    since: int | None = None,
    limit: int = DEFAULT_LIMIT,
    offline: bool = False,
) -> list[dict[str, Any]]:
    """Rank the studies that an item does not cite, each with the grade that it would give."""
    from evgrade.reports.watches import suggestion_fields
    from evgrade.services.watches import suggestions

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
