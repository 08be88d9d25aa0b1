"""Searching PubMed with esearch."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from enum import StrEnum
from typing import NamedTuple

from lxml import etree

from evgrade.pubmed.ncbi.entrez import EntrezClient
from evgrade.pubmed.ncbi.replies import PassingFault
from evgrade.pubmed.parsing import values

MOST_HITS = 9_999  # esearch serves no more, however it is asked
_DROPPED = ("PhraseNotFound", "QuotedPhraseNotFound", "FieldNotFound")
_WORD = re.compile(r"[^\W_]+")


class Dated(StrEnum):
    """Not the entry date, which hides a record that is added long after its publication."""

    CREATED = "crdt"
    INDEXED = "mhda"


class SearchResult(NamedTuple):
    count: int  # type: ignore[assignment]  # of all the hits, which may be more than `pmids`
    pmids: tuple[int, ...]
    translation: str  # the query as PubMed understood it
    warnings: tuple[str, ...]  # such as "PhraseNotFound: velmarin"

    @property
    def query_changed(self) -> bool:
        """PubMed left out what it does not know, so the hits may be those of the rest."""
        return any(warning.startswith(_DROPPED) for warning in self.warnings)


def search(client: EntrezClient, term: str, *, limit: int, **parameters: str) -> SearchResult:
    """The first `limit` hits. `parameters` are esearch's own, such as datetype and mindate."""
    limit = min(limit, MOST_HITS)
    form = {**parameters, "term": term, "retmax": str(limit)}
    return client.ask("esearch.fcgi", form, lambda body: _result(body, limit))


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


def _result(body: bytes, limit: int) -> SearchResult:
    try:
        result = etree.fromstring(body, etree.XMLParser(resolve_entities=False))
        if (error := result.find(".//ERROR")) is not None:
            raise PassingFault(f"the search failed: {values.clean(error.text)[:200]}")
        count = int(result.findtext("Count", ""))
        pmids = tuple(values.pmid(hit.text) for hit in result.iterfind("IdList/Id"))
    except (etree.XMLSyntaxError, ValueError):
        raise PassingFault("a reply that was cut off or was not a search result") from None
    if len(pmids) < min(count, limit):
        raise PassingFault("a search result with hits missing")
    warnings = (*result.iterfind("ErrorList/*"), *result.iterfind("WarningList/*"))
    return SearchResult(
        count,
        pmids[:limit],
        values.clean(result.findtext("QueryTranslation")),
        tuple(f"{warning.tag}: {values.clean(warning.text)}" for warning in warnings),
    )
