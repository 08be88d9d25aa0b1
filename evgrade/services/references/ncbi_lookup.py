"""Asking NCBI about the references that the stored records leave open, cheapest way first.

NCBI only proposes records. Each is fetched and stored, and then judged like any other.
"""

from collections.abc import Collection, Sequence

from more_itertools import chunked

from evgrade.matching.references.parts import ReferenceParts, split_reference
from evgrade.matching.references.text import normalise_reference
from evgrade.pubmed.ncbi import pmid_lookup
from evgrade.pubmed.ncbi.entrez import BATCH_SIZE, EntrezClient
from evgrade.services.records.fetching import fetch_and_save
from evgrade.services.references import local_lookup
from evgrade.services.references.local_lookup import ReferenceLookup
from evgrade.services.workspace import Workspace
from evgrade.store.records import publications

_TITLES_AT_ONCE = 10  # their hits are fetched together, and an outage loses no more


def match_by_ncbi(
    workspace: Workspace, client: EntrezClient, lookups: Sequence[ReferenceLookup]
) -> None:
    """Ask NCBI about the open references, and match them with the records that it names.

    Raises Entrez's errors. What was learnt until then stays in the lookups.
    """

    def judge(asked: Sequence[ReferenceLookup], hits: Collection[int]) -> None:
        for batch in chunked(sorted(set(hits)), BATCH_SIZE):
            with workspace.transaction() as connection:
                publications.add_placeholders(connection, batch)
                fetch_and_save(connection, client, batch)
        if hits:
            with workspace.transaction() as connection:
                local_lookup.match_stored(connection, asked)

    # Also where the text has matched, to tell whose identifier it has.
    asked = [each for each in lookups if not each.is_decided or each.match.wrong_identifier]
    judge(asked, [each.unknown.pmid for each in asked if each.unknown.pmid])
    asked = [each for each in asked if not each.is_decided or each.match.wrong_identifier]
    dois = {doi for each in asked for doi in (each.unknown.doi, *each.rejoined) if doi}
    judge(asked, pmid_lookup.by_doi(client, sorted(dois)))
    pmcids = sorted({each.unknown.pmcid for each in _undecided(asked) if each.unknown.pmcid})
    judge(asked, pmid_lookup.by_pmcid(client, pmcids, workspace.settings.pmcid_converter))

    printed = [(each, at) for each in _undecided(asked) if (at := _journal_citation(each))]
    found = pmid_lookup.by_citation(client, [at for _, at in printed])
    for (lookup, _), hits in zip(printed, found, strict=True):
        lookup.hits.update(hits)
    judge([lookup for lookup, _ in printed], [pmid for hits in found for pmid in hits])

    for batch in chunked(_undecided(asked), _TITLES_AT_ONCE):
        judge(batch, [pmid for lookup in batch for pmid in _search_title(client, lookup)])
        for lookup in batch:
            lookup.exhausted = True


def _undecided(lookups: Sequence[ReferenceLookup]) -> list[ReferenceLookup]:
    return [lookup for lookup in lookups if not lookup.is_decided]


def _reference_parts(lookup: ReferenceLookup) -> ReferenceParts:
    """Split a reference, preferring an export's own title and journal to the guessed ones."""
    reference = lookup.reference
    guessed = split_reference(normalise_reference(reference.text))
    return guessed._replace(
        title=reference.title or guessed.title, journal=reference.journal or guessed.journal
    )


def _journal_citation(lookup: ReferenceLookup) -> pmid_lookup.JournalCitation | None:
    _, journal, place = _reference_parts(lookup)
    if not (journal and place.page):
        return None
    return pmid_lookup.JournalCitation(journal, str(place.year or ""), place.volume, place.page)


def _search_title(client: EntrezClient, lookup: ReferenceLookup) -> list[int]:
    """Search PubMed for a reference's title, and add the PMIDs to its hits."""
    title, _, place = _reference_parts(lookup)
    hits = pmid_lookup.by_title(client, title, place.year) if any(map(str.isalpha, title)) else []
    lookup.hits.update(hits)
    return hits
