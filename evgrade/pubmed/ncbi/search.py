"""Searching PubMed with esearch."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from enum import StrEnum

from evgrade.pubmed.ncbi.entrez import EntrezClient
from evgrade.pubmed.ncbi.replies import SearchResult, search_result

MOST_HITS = 9_999  # esearch serves no more, however it is asked
_WORD = re.compile(r"[^\W_]+")


class DateField(StrEnum):
    """The date that a search filters by. The entry date would hide records added late."""

    CREATED = "crdt"
    INDEXED = "mhda"


def search(client: EntrezClient, term: str, *, limit: int, **parameters: str) -> SearchResult:
    """Search PubMed for the first `limit` hits. `parameters` are esearch's, such as mindate."""
    limit = min(limit, MOST_HITS)
    form = {**parameters, "term": term, "retmax": str(limit)}
    return client.ask("esearch.fcgi", form, lambda body: search_result(body, limit))


def search_days(
    client: EntrezClient, term: str, first: date, last: date, dated: DateField = DateField.CREATED
) -> Iterator[tuple[date, SearchResult]]:
    """Search a range of days, split to fit esearch's cap, and yield each part's last day and hits.

    Only a single day's part can have more hits than it gives.
    """
    dates = {"datetype": str(dated), "mindate": f"{first:%Y/%m/%d}", "maxdate": f"{last:%Y/%m/%d}"}
    result = search(client, term, limit=MOST_HITS, **dates)
    if result.count <= MOST_HITS or first >= last:
        yield last, result
    else:
        middle = first + (last - first) // 2
        yield from search_days(client, term, first, middle, dated)
        yield from search_days(client, term, middle + timedelta(1), last, dated)


def phrase(text: str, field: str) -> str:
    """Make a search term for words next to each other, keeping only letters and digits."""
    return f'"{" ".join(_WORD.findall(text.lower()))}"[{field}:~0]'
