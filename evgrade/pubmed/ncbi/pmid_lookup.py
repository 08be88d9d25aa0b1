"""Asking NCBI which PMIDs a citation or an identifier may mean. Every hit needs checking."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import orjson
from more_itertools import chunked

from evgrade.pubmed.ncbi.entrez import BATCH_SIZE, DOI_BATCH_SIZE, EntrezClient, doi_term
from evgrade.pubmed.ncbi.replies import TransientError
from evgrade.pubmed.ncbi.search import phrase, search
from evgrade.pubmed.parsing import values

CITATION_BATCH_SIZE = 25
PMCID_BATCH_SIZE = 200
_MOST_HITS = 20
_TITLE_WORDS = 12  # the longer the phrase, the likelier that a slip in it hides the paper
_OUTCOME = re.compile(r"\|(k[0-9]+)\|([^|]*)$")
_HITS = re.compile(r"(?:AMBIGUOUS\W*)?([0-9]+(?:, ?[0-9]+)*)")


class JournalCitation(NamedTuple):
    journal: str
    year: str
    volume: str
    page: str


def by_citation(client: EntrezClient, citations: Sequence[JournalCitation]) -> list[list[int]]:
    """Ask ECitMatch for each citation's PMIDs. One that two replies leave out has none."""
    hits: dict[str, list[int]] = {}
    lines = {
        f"k{number}": "|".join(re.sub(r"[|\s]+", " ", part) for part in citation)
        for number, citation in enumerate(citations)
    }
    left_out: set[str] = set()
    while asked := [key for key in lines if key not in hits][:CITATION_BATCH_SIZE]:
        form = {"bdata": "\r".join(f"{lines[key]}||{key}|" for key in asked)}
        hits |= client.ask("ecitmatch.cgi", form, lambda body: _parse_ecitmatch(body, asked))
        # A reply can end early, so of the lines after its last only the first was left out.
        end = max((at + 1 for at, key in enumerate(asked) if key in hits), default=0)
        missed = {key for key in asked[: end + 1] if key not in hits}
        hits |= {key: [] for key in missed & left_out}
        left_out |= missed
    return [hits[key] for key in lines]


def by_title(client: EntrezClient, title: str, year: int | None) -> list[int]:
    """Search PubMed for the PMIDs with a title, and with a nearby year if there are many."""
    term = phrase(" ".join(title.split()[:_TITLE_WORDS]), "Title")
    found = search(client, term, limit=_MOST_HITS)
    if found.query_changed:
        return []
    if found.count > _MOST_HITS and year:
        dates = {"datetype": "pdat", "mindate": str(year - 1), "maxdate": str(year + 2)}
        found = search(client, phrase(title, "Title"), limit=_MOST_HITS, **dates)
    return list(found.pmids)


def by_doi(client: EntrezClient, dois: Sequence[str]) -> list[int]:
    """Search PubMed for all the PMIDs with these DOIs. A paper and its erratum can share one."""
    return _search_in_batches(client, list(map(doi_term, dois)))


def by_pmcid(client: EntrezClient, pmcids: Sequence[str], converter: str | None) -> list[int]:
    """Find the PMIDs of PMCIDs, through PMC's converter or, where none is set, by a search."""
    if converter is None:
        return _search_in_batches(client, [f"{pmcid}[pmcid]" for pmcid in pmcids])
    hits = []
    for batch in chunked(pmcids, PMCID_BATCH_SIZE):
        form = {"ids": ",".join(batch), "idtype": "pmcid", "format": "json"}
        hits += client.ask(converter, form, _parse_converter_reply)
    return hits


def _search_in_batches(client: EntrezClient, terms: Sequence[str]) -> list[int]:
    queries = map(" OR ".join, chunked(terms, DOI_BATCH_SIZE))
    return [pmid for query in queries for pmid in search(client, query, limit=BATCH_SIZE).pmids]


def _parse_ecitmatch(body: bytes, keys: Sequence[str]) -> Mapping[str, list[int]]:
    """Parse the hits by key. The reply is plain text: each citation again, then its outcome."""
    outcomes = {}
    for line in body.decode(errors="replace").splitlines():
        if (answer := _OUTCOME.search(line)) and answer[1] in keys:
            listed = _HITS.fullmatch(answer[2].strip())
            pmids = map(values.optional_pmid, listed[1].split(",") if listed else ())
            outcomes[answer[1]] = list(filter(None, pmids))[:_MOST_HITS]
    if body.strip() and not outcomes:
        raise TransientError("a reply that answered no citation")
    return outcomes


def _parse_converter_reply(body: bytes) -> list[int]:
    try:
        reply = orjson.loads(body)
        if reply["status"] == "ok":
            # A miss can echo a PMID too.
            found = [each.get("pmid") for each in reply["records"] if each.get("status") != "error"]
            return list(filter(None, (values.optional_pmid(str(pmid)) for pmid in found)))
    except (ValueError, TypeError, KeyError, AttributeError):
        pass
    raise TransientError("a reply that was not a conversion of PMCIDs")
