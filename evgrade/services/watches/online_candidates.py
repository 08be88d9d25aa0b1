"""Candidates from PubMed: its similar and citing articles, and a search built from the item."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from itertools import islice, zip_longest

from evgrade.domain.grading.items import Citation
from evgrade.matching.similarity.subject import Subject, among_evidence
from evgrade.progress import Progress
from evgrade.pubmed.ncbi.entrez import EntrezUnavailable
from evgrade.pubmed.ncbi.links import LinkName, fetch_links
from evgrade.pubmed.ncbi.search import search
from evgrade.services.records.fetching import entrez_client, fetch_missing
from evgrade.services.workspace import Workspace
from evgrade.store.records.lookups import CitationLookup
from evgrade.store.watches import arrivals
from evgrade.store.watches.candidates import updated_in

_PER_SOURCE = 200
_LINKED_STUDIES = 20
_WHY = {LinkName.SIMILAR: "PubMed lists it as similar to PMID {}", LinkName.CITING: "cites PMID {}"}


def fetch_cited(workspace: Workspace, citations: Sequence[Citation], progress: Progress) -> None:
    """Fetch an item's own records that are not stored. An outage is only noted."""
    with _noting_outage("the item's own records", progress):
        fetch_missing(workspace, [citations], progress=progress)


def find_in_pubmed(
    workspace: Workspace,
    subject: Subject,
    since: int,
    left_out: Collection[int],
    progress: Progress,
) -> dict[int, list[str]]:
    """Fetch candidates from PubMed, and return why each is one. A source that fails is noted."""
    why: dict[int, list[str]] = {pmid: [] for pmid in updated_in(subject.cited)}
    newest = sorted((each.pmid for each in subject.cited), reverse=True)[:_LINKED_STUDIES]
    with entrez_client(workspace) as client:
        with _noting_outage("similar and citing articles", progress):
            for link, wording in _WHY.items():
                sources = _round_robin(fetch_links(client, newest, link), left_out)
                for pmid, source in islice(sources.items(), _PER_SOURCE):
                    why.setdefault(pmid, []).append(wording.format(source))
        if query := subject.pubmed_query():
            dates = {"datetype": "pdat", "mindate": str(since), "maxdate": "3000"} if since else {}
            with _noting_outage("a search", progress):
                term = among_evidence(query)
                for pmid in search(
                    client, term, limit=_PER_SOURCE, sort="relevance", **dates
                ).pmids:
                    why.setdefault(pmid, []).append("found by a search of PubMed")
    wanted = [Citation(str(pmid), pmid) for pmid in why if pmid not in left_out]
    with workspace.transaction() as connection:
        unknown = CitationLookup(connection, wanted).unknown_pmids
    with _noting_outage("the records that it named", progress):
        fetch_missing(workspace, [wanted], progress=progress)
    with workspace.transaction() as connection:
        arrivals.mark_browsed(connection, unknown, before_year=date.today().year - 1)
    return why


def _round_robin(links: Mapping[int, Sequence[int]], left_out: Collection[int]) -> dict[int, int]:
    """Take each study's first link, then each one's second, and map each to its source study."""
    found: dict[int, int] = {}
    for rank in zip_longest(*links.values()):
        for source, pmid in zip(links, rank, strict=True):
            if pmid and pmid not in left_out:
                found.setdefault(pmid, source)
    return found


@contextmanager
def _noting_outage(what: str, progress: Progress) -> Iterator[None]:
    try:
        yield
    except EntrezUnavailable as error:
        progress.note(f"The list may lack studies, as PubMed did not give {what}. {error}")
