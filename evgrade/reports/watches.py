"""Suggestions, watches and their news, as public dictionaries and as the digest's text."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields
from typing import Any

from evgrade.domain.watches import News, Suggestion, Watch, Withdrawal
from evgrade.pubmed.publication import pubmed_url
from evgrade.wording import counted

WATCH_COLUMNS = tuple(field.name for field in fields(Watch))
NEWS_COLUMNS = (
    "collection", "id", "pmid", "title", "year", "design", "level", "status", "alerts", "grade",
    "grade_if_added", "why", "outdated", "found_at", "decided_by", "decided_at", "decided_why",
    "seen", "label_set_aside", "rating", "rating_if_added", "support",
)  # fmt: skip
NEWS_TABLE_COLUMNS = ("id", "pmid", "title", "status", "alerts", "grade", "grade_if_added")
_SUGGESTION = tuple(field.name for field in fields(Suggestion))
_RATINGS = ("rating", "rating_if_added")  # after `url`, whose column users' scripts may count on
SUGGESTION_COLUMNS = (*(name for name in _SUGGESTION if name not in _RATINGS), "url", *_RATINGS)
SUGGESTION_TABLE_COLUMNS = (
    "pmid",
    "author_year",
    "title",
    "year",
    "design",
    "score",
    "grade",
    "grade_if_added",
    "why",
)
_LISTED = 100  # of the quiet news; alerts and retractions are all listed


def watch_fields(watch: Watch) -> dict[str, Any]:
    return asdict(watch)


def news_fields(news: News) -> dict[str, Any]:
    decision = news.decision
    derived = {
        "id": news.item,
        "design": str(news.design),
        "status": str(news.status),
        "alerts": list(map(str, news.alerts)),
        "why": "; ".join(news.why),
        "decided_by": decision and decision.by,
        "decided_at": decision and decision.created_at,
        "decided_why": decision and decision.why,
        "seen": news.seen.token,
    }
    return {
        name: derived[name] if name in derived else getattr(news, name) for name in NEWS_COLUMNS
    }


def digest_text(
    news: Sequence[News], withdrawals: Sequence[Withdrawal], web_url: str | None
) -> tuple[str, str]:
    """Write the e-mail digest's subject, which holds none of users' words, and its body."""
    alerts, quiet = [each for each in news if each.alerts], [n for n in news if not n.alerts]
    lines: list[str] = []
    if withdrawals:
        lines += ["RETRACTED OR DELETED CITATIONS", ""]
    for each in withdrawals:
        lines += [f"{each.item} ({each.collection}): {each.state}", *_study(each.pmid, each.title)]
    for heading, part in (("NEW EVIDENCE", alerts), ("QUIET NEWS", quiet[:_LISTED])):
        lines += [heading, "", *(line for each in part for line in _news(each))] if part else []
    if len(quiet) > _LISTED:
        lines += [f"And {len(quiet) - _LISTED:,} more, in evgrade's list of news.", ""]
    if news:
        where = f"at {web_url.rstrip('/')}/news" if web_url else "in evgrade, under News."
        lines += ["No study is added to an item until a person accepts it.", f"Decide {where}"]
    counts = [counted(len(alerts), "alert")] * bool(alerts)
    counts += [counted(len(withdrawals), "withdrawn citation")] * bool(withdrawals)
    counts += [counted(len(quiet), "related record")] * bool(quiet)
    return f"evgrade: {', '.join(counts)}", "\n".join(lines)


def _news(news: News) -> Iterator[str]:
    """Yield the digest's lines for one piece of news."""
    said = list(map(str, news.alerts))
    if news.rating != news.rating_if_added:
        said.append(f"{news.rating} would be {news.rating_if_added}")
    elif news.alerts and news.grade != news.grade_if_added and not news.rating:
        said.append(f"{news.grade or 'ungradable'} would be {news.grade_if_added or 'ungradable'}")
    yield f"{news.item} ({news.collection}): {'; '.join([*said, *news.why])}"
    yield from _study(news.pmid, news.title)


def _study(pmid: int, title: str) -> list[str]:
    """Give the digest's lines for a study: its title and link."""
    return [f"  {title}", f"  {pubmed_url(pmid)}", ""]


def suggestion_fields(suggestion: Suggestion) -> dict[str, Any]:
    return {name: getattr(suggestion, name) for name in _SUGGESTION} | {
        "design": str(suggestion.design),
        "why": "; ".join(suggestion.why),
        "seen": suggestion.seen.token,
        "url": pubmed_url(suggestion.pmid),
    }
