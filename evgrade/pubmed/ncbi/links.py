"""The articles that PubMed links to others, by elink."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import partial

from lxml import etree
from more_itertools import chunked

from evgrade.pubmed.ncbi.entrez import EntrezClient, Form
from evgrade.pubmed.ncbi.replies import TransientError

BATCH_SIZE = 20  # NCBI states no limit, and a much-cited paper alone brings thousands of links


class LinkName(StrEnum):
    SIMILAR = "pubmed_pubmed"
    CITING = "pubmed_pubmed_citedin"


def fetch_links(client: EntrezClient, pmids: Iterable[int], link: LinkName) -> dict[int, list[int]]:
    """Fetch each PMID's similar or citing articles, in PubMed's order. A failure raises."""
    found: dict[int, list[int]] = {}
    for batch in chunked(dict.fromkeys(pmids), BATCH_SIZE):
        # A repeated `id` keeps the lists apart. Asking for scores fails on much-read papers.
        ids = list(map(str, batch))
        form: Form = {"dbfrom": "pubmed", "cmd": "neighbor", "linkname": link, "id": ids}
        found |= client.ask("elink.fcgi", form, partial(read_links, pmids=batch, link=link))
    return found


def read_links(body: bytes, pmids: Sequence[int], link: LinkName) -> dict[int, list[int]]:
    """Parse an elink reply into each PMID's linked PMIDs."""
    try:
        root = etree.fromstring(body, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError:
        raise TransientError("a reply that was cut off or was not XML") from None
    if (error := next(root.iter("ERROR"), None)) is not None:
        raise TransientError(f"an error from elink: {' '.join((error.text or '').split())[:100]}")
    found = {}
    for link_set in root.iterfind("LinkSet"):
        sources = _parse_pmids(link_set.iterfind("IdList/Id"))
        if len(sources) == 1:
            links = _parse_pmids(link_set.iterfind(f"LinkSetDb[LinkName='{link}']/Link/Id"))
            found[sources[0]] = [pmid for pmid in links if pmid != sources[0]]
    if root.tag != "eLinkResult" or not found.keys() >= set(pmids):
        raise TransientError("a reply that did not answer for each PMID")
    return {pmid: found[pmid] for pmid in pmids}


def _parse_pmids(elements: Iterable[etree._Element]) -> list[int]:
    texts = [(element.text or "").strip() for element in elements]
    if not all(text.isascii() and text.isdecimal() and len(text) < 10 for text in texts):
        raise TransientError("a link that was not a PMID")
    return list(map(int, texts))
