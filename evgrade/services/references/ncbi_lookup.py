"""Asking NCBI about the references that the stored records leave open, cheapest way first.

NCBI only proposes records. Each is fetched and stored, and then judged like any other.
"""

from collections.abc import Collection, Sequence

from more_itertools import chunked

from evgrade.matching.references.parts import Parts, parts_of
from evgrade.matching.references.text import description
from evgrade.pubmed.ncbi import pmid_lookup
from evgrade.pubmed.ncbi.entrez import BATCH_SIZE, EntrezClient
from evgrade.services.records.fetching import fetch_and_save
from evgrade.services.references import local_lookup
from evgrade.services.references.local_lookup import Inquiry
from evgrade.services.workspace import Workspace
from evgrade.store.records import publications

_TITLES_AT_ONCE = 10  # their hits are fetched together, and an outage loses no more


def ask(workspace: Workspace, client: EntrezClient, inquiries: Sequence[Inquiry]) -> None:
    """Raises Entrez's errors. What was learnt until then stays in the inquiries."""

    def judge(asked: Sequence[Inquiry], hits: Collection[int]) -> None:
        for batch in chunked(sorted(set(hits)), BATCH_SIZE):
            with workspace.transaction() as connection:
                publications.want(connection, batch)
                fetch_and_save(connection, client, batch)
        if hits:
            with workspace.transaction() as connection:
                local_lookup.match(connection, asked)

    # Also where the text has matched, to tell whose identifier it has.
    asked = [each for each in inquiries if not each.is_decided or each.match.wrong_identifier]
    judge(asked, [each.unknown.pmid for each in asked if each.unknown.pmid])
    asked = [each for each in asked if not each.is_decided or each.match.wrong_identifier]
    dois = sorted({each.unknown.doi for each in asked if each.unknown.doi})
    judge(asked, pmid_lookup.by_doi(client, dois))
    pmcids = sorted({each.unknown.pmcid for each in _open(asked) if each.unknown.pmcid})
    judge(asked, pmid_lookup.by_pmcid(client, pmcids, workspace.settings.pmcid_converter))

    printed = [(each, at) for each in _open(asked) if (at := _printed_at(each))]
    found = pmid_lookup.by_citation(client, [at for _, at in printed])
    for (inquiry, _), hits in zip(printed, found, strict=True):
        inquiry.hits.update(hits)
    judge([inquiry for inquiry, _ in printed], [pmid for hits in found for pmid in hits])

    for batch in chunked(_open(asked), _TITLES_AT_ONCE):
        judge(batch, [pmid for inquiry in batch for pmid in _search_title(client, inquiry)])
        for inquiry in batch:
            inquiry.exhausted = True


def _open(inquiries: Sequence[Inquiry]) -> list[Inquiry]:
    return [inquiry for inquiry in inquiries if not inquiry.is_decided]


def _parts(inquiry: Inquiry) -> Parts:
    """An export's own fields are surer than a guess."""
    reference = inquiry.reference
    guessed = parts_of(description(reference.text))
    return guessed._replace(
        title=reference.title or guessed.title, journal=reference.journal or guessed.journal
    )


def _printed_at(inquiry: Inquiry) -> pmid_lookup.PrintedAt | None:
    _, journal, place = _parts(inquiry)
    if not (journal and place.page):
        return None
    return pmid_lookup.PrintedAt(journal, str(place.year or ""), place.volume, place.page)


def _search_title(client: EntrezClient, inquiry: Inquiry) -> list[int]:
    title, _, place = _parts(inquiry)
    hits = pmid_lookup.by_title(client, title, place.year) if any(map(str.isalpha, title)) else []
    inquiry.hits.update(hits)
    return hits
