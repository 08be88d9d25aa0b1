"""Parsing Entrez's replies. Only a whole, valid reply may say that a record does not exist."""

import io
import time
from collections.abc import Collection
from dataclasses import replace
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple

from lxml import etree

from evgrade.domain.errors import EvgradeError
from evgrade.pubmed.parsing import values
from evgrade.pubmed.parsing.streams import ByteWindow
from evgrade.pubmed.parsing.xml import read_xml
from evgrade.pubmed.publication import BadRecord, Publication

_DROPPED = ("PhraseNotFound", "QuotedPhraseNotFound", "FieldNotFound")


class TransientError(Exception):
    """A request failed in a way that a retry may get past."""


class SearchResult(NamedTuple):
    count: int  # type: ignore[assignment]  # of all the hits, which may be more than `pmids`
    pmids: tuple[int, ...]
    translation: str  # the query as PubMed understood it
    warnings: tuple[str, ...]  # such as "PhraseNotFound: velmarin"

    @property
    def query_changed(self) -> bool:
        """Whether PubMed dropped a part of the query, so that the hits may be those of the rest."""
        return any(warning.startswith(_DROPPED) for warning in self.warnings)


def fetched_records(body: bytes, pmids: Collection[int]) -> list[Publication | BadRecord]:
    """Parse an efetch reply into the newest version of each record, in the order of `pmids`.

    A bad record that does not tell its PMID stands for each of the missing, as it may be any.
    """
    try:
        records = list(read_xml(ByteWindow(io.BytesIO(body), "the reply")))
    except EvgradeError:
        raise TransientError("a reply that was cut off or was not PubMed XML") from None
    publications = (record for record in records if isinstance(record, Publication))
    found = {record.pmid: record for record in sorted(publications, key=lambda p: p.version)}
    bad = {record.pmid: record for record in records if isinstance(record, BadRecord)}
    nameless = next((record for pmid, record in bad.items() if pmid not in pmids), None)
    if nameless and not found:  # such as an error in place of the records
        raise TransientError(f"{nameless.where}: {nameless.problem}")
    answers = (
        found.get(pmid) or bad.get(pmid) or (nameless and replace(nameless, pmid=pmid))
        for pmid in pmids
    )
    return [answer for answer in answers if answer]


def search_result(body: bytes, limit: int) -> SearchResult:
    """Parse an esearch reply, keeping the first `limit` hits."""
    try:
        result = etree.fromstring(body, etree.XMLParser(resolve_entities=False))
        if (error := result.find(".//ERROR")) is not None:
            raise TransientError(f"the search failed: {values.clean(error.text)[:200]}")
        count = int(result.findtext("Count", ""))
        pmids = tuple(values.parse_pmid(hit.text) for hit in result.iterfind("IdList/Id"))
    except (etree.XMLSyntaxError, ValueError):
        raise TransientError("a reply that was cut off or was not a search result") from None
    if len(pmids) < min(count, limit):
        raise TransientError("a search result with hits missing")
    warnings = (*result.iterfind("ErrorList/*"), *result.iterfind("WarningList/*"))
    return SearchResult(
        count,
        pmids[:limit],
        values.clean(result.findtext("QueryTranslation")),
        tuple(f"{warning.tag}: {values.clean(warning.text)}" for warning in warnings),
    )


def retry_after(header: str) -> float:
    """Parse a Retry-After header, which holds a number or a date, into seconds."""
    try:
        moment = parsedate_tz(header)
        return max(0.0, mktime_tz(moment) - time.time() if moment else float(header))
    except (ValueError, OverflowError):
        return 0.0
