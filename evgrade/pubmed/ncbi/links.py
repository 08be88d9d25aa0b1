"""The articles that PubMed links to others, by elink."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import partial

from lxml import etree
from more_itertools import chunked

from evgrade.pubmed.ncbi.entrez import EntrezClient, Form
from evgrade.pubmed.ncbi.replies import PassingFault

BATCH_SIZE = 20  # NCBI states no limit, and a much-cited paper alone brings thousands of links


class Link(StrEnum):
    SIMILAR = "pubmed_pubmed"
    CITING = "pubmed_pubmed_citedin"


def linked(client: EntrezClient, pmids: Iterable[int], link: Link) -> dict[int, list[int]]:
    """For each PMID its links, in PubMed's order. A fault raises, and never reads as no links."""
    found: dict[int, list[int]] = {}
    for batch in chunked(dict.fromkeys(pmids), BATCH_SIZE):
        # A repeated `id` keeps the lists apart. Asking for scores fails on much-read papers.
        ids = list(map(str, batch))
        form: Form = {"dbfrom": "pubmed", "cmd": "neighbor", "linkname": link, "id": ids}
        found |= client.ask("elink.fcgi", form, partial(read_links, pmids=batch, link=link))
    return found


def read_links(body: bytes, pmids: Sequence[int], link: Link) -> dict[int, list[int]]:
    try:
        root = etree.fromstring(body, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError:
        raise PassingFault("a reply that was cut off or was not XML") from None
    if (error := next(root.iter("ERROR"), None)) is not None:
        raise PassingFault(f"an error from elink: {' '.join((error.text or '').split())[:100]}")
    found = {}
    for link_set in root.iterfind("LinkSet"):
        sources = _pmids(link_set.iterfind("IdList/Id"))
        if len(sources) == 1:
            links = _pmids(link_set.iterfind(f"LinkSetDb[LinkName='{link}']/Link/Id"))
            found[sources[0]] = [pmid for pmid in links if pmid != sources[0]]
    if root.tag != "eLinkResult" or not found.keys() >= set(pmids):
        raise PassingFault("a reply that did not answer for each PMID")
    return {pmid: found[pmid] for pmid in pmids}


def _pmids(elements: Iterable[etree._Element]) -> list[int]:
    texts = [(element.text or "").strip() for element in elements]
    if not all(text.isascii() and text.isdecimal() and len(text) < 10 for text in texts):
        raise PassingFault("a link that was not a PMID")
    return list(map(int, texts))
