"""Searching PubMed with esearch."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from enum import StrEnum

from evgrade.pubmed.ncbi.entrez import EntrezClient
from evgrade.pubmed.ncbi.replies import SearchResult, search_result

MOST_HITS = 9_999  # esearch serves no more, however it is asked
_WORD = re.compile(r"[^\W_]+")


class Dated(StrEnum):
    """Not the entry date, which hides a record that is added long after its publication."""

    CREATED = "crdt"
    INDEXED = "mhda"


def search(client: EntrezClient, term: str, *, limit: int, **parameters: str) -> SearchResult:
    """The first `limit` hits. `parameters` are esearch's own, such as datetype and mindate."""
    limit = min(limit, MOST_HITS)
    form = {**parameters, "term": term, "retmax": str(limit)}
    return client.ask("esearch.fcgi", form, lambda body: search_result(body, limit))


def search_days(
    client: EntrezClient, term: str, first: date, last: date, dated: Dated = Dated.CREATED
) -> Iterator[tuple[date, SearchResult]]:
    """The hits of these days, in order, each part with its last day.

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
    """Words next to each other. Only letters and digits are sent, so none acts as syntax."""
    return f'"{" ".join(_WORD.findall(text.lower()))}"[{field}:~0]'
