"""Matching written references: people's choices first, then the stored records, then NCBI."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace

from more_itertools import chunked

from evgrade.domain.errors import EvgradeError
from evgrade.domain.references import Match, MatchStatus, WrittenReference
from evgrade.progress import SILENT, Progress
from evgrade.pubmed.ncbi.entrez import EntrezRefused, EntrezUnavailable
from evgrade.services.records.fetching import entrez_client
from evgrade.services.references import local_lookup, ncbi_lookup
from evgrade.services.references.local_lookup import ReferenceLookup
from evgrade.services.workspace import Workspace

_BATCH = 200


def match_references(
    workspace: Workspace,
    references: Sequence[WrittenReference],
    *,
    offline: bool,
    progress: Progress = SILENT,
    put_off_ncbi: bool = False,
    on_outage: Callable[[EvgradeError], None] | None = None,
) -> list[Match]:
    """Match each reference with a PubMed record, in order, storing the records that are fetched.

    An outage raises nothing: what it leaves unknown has the status `failed`, as has what
    `put_off_ncbi` leaves unknown.
    """
    matches: list[Match] = []
    outage = False
    with ExitStack() as stack:
        client = None if offline or put_off_ncbi else stack.enter_context(entrez_client(workspace))
        for lookups in chunked(map(ReferenceLookup, references), _BATCH):
            progress.step("Matching references", len(matches), len(references))
            with workspace.transaction() as connection:
                local_lookup.match_stored(connection, lookups)
            if client and not outage:  # after one, every batch would wait as long again
                try:
                    ncbi_lookup.match_by_ncbi(workspace, client, lookups)
                except (EntrezUnavailable, EntrezRefused) as error:
                    outage = True
                    if on_outage:
                        on_outage(error)
                    else:
                        progress.advise(error.notice)
            matches += (_final_match(lookup, offline, outage) for lookup in lookups)
    progress.step("Matching references", len(references), len(references))
    return matches


def _final_match(lookup: ReferenceLookup, offline: bool, outage: bool) -> Match:
    """Give a lookup's match, marked as failed or unchecked where PubMed was not asked."""
    match, pmid = lookup.match, lookup.reference.pmid
    if lookup.is_decided:
        return match
    if not offline and not lookup.exhausted:
        note = "PubMed could not be asked." if outage else "PubMed has not been asked yet."
        return replace(match, status=MatchStatus.FAILED, outside_pubmed=False, note=note)
    if pmid and lookup.pmid_is_gone:
        note = f"PubMed has no record with PMID {pmid}. {match.note or ''}".strip()
        return replace(match, note=note, outside_pubmed=False)
    if offline and pmid and match.status is MatchStatus.NO_MATCH:
        note = "Its PMID is not stored, so it was not checked."
        return replace(
            match, pmid=pmid, status=MatchStatus.MATCHED, note=note, outside_pubmed=False
        )
    return match
