"""Getting records from Entrez, each once, within the rate that all processes share."""

import math
import time
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime

from more_itertools import chunked, flatten
from sqlalchemy import Connection

from evgrade.domain.grading.items import Citation
from evgrade.progress import SILENT, Progress
from evgrade.pubmed.ncbi.entrez import BATCH_SIZE, DOI_BATCH_SIZE, EntrezClient
from evgrade.pubmed.publication import BadRecord, Publication
from evgrade.services.workspace import Workspace
from evgrade.store.records import lookups, misses, publications
from evgrade.store.records.lookups import CitationLookup

# NCBI allows 3 requests a second, or 10 with a key. The margin absorbs delays on the way.
_GAP_SECONDS, _GAP_SECONDS_WITH_KEY = 0.4, 0.125
_ASKED_PER_MISS = 20  # a reply that lacks more of the stored records is taken for a faulty one
_MISSES_TO_DELETE = 2


class RequestBudgetSpent(Exception):
    """The client has sent as many requests as it was allowed."""


def fetch_missing(
    workspace: Workspace,
    cited: Sequence[Sequence[Citation]],
    *,
    deadline: float = math.inf,
    progress: Progress = SILENT,
) -> bool:
    """Fetch the cited records that are not stored, and say whether all are known by `deadline`.

    The deadline is on the monotonic clock. Raises Entrez's errors.
    """
    citations = list(flatten(cited))

    def look_up() -> CitationLookup:
        with workspace.transaction() as connection:
            return CitationLookup(connection, citations)

    records = look_up()
    if not (total := records.unknown_count):
        return True
    with entrez_client(workspace) as client:
        while records.unknown_count:
            progress.step("Fetching records", total - records.unknown_count, total)
            if not _fetch_batch(workspace, client, records):
                with workspace.transaction() as connection:
                    lookups.await_fetcher(connection, records.unknown_pmids, records.unknown_dois)
            records = look_up()
            if time.monotonic() > deadline:
                break
    progress.step("Fetching records", total, total)
    return not records.unknown_count


def refresh_stale(workspace: Workspace, days: float, progress: Progress = SILENT) -> Counter[str]:
    """Fetch cited records again, longest unchecked first, until the request budget is spent.

    Counts the `new`, `updated`, `unchanged`, `unreadable`, `missing` and `deleted`.
    """
    budget = workspace.settings.refresh_requests
    with workspace.transaction() as connection:
        stale = lookups.stale_pmids(connection, days, budget * BATCH_SIZE)
        began = misses.server_time(connection)
    counts: Counter[str] = Counter()
    with entrez_client(workspace, budget) as client, suppress(RequestBudgetSpent):
        for batch in chunked(stale, BATCH_SIZE):
            counts += _refresh_batch(workspace, client, batch, began)
            progress.step("Refreshing records", counts.total(), len(stale))
    return counts


def _refresh_batch(
    workspace: Workspace, client: EntrezClient, pmids: Sequence[int], began: datetime
) -> Counter[str]:
    """Fetch stored records again. A miss counts only if the reply holds nearly all the rest."""
    with workspace.transaction() as connection:
        stored = misses.unanswered_last_time(connection, pmids)
        # What went unanswered before may be due alone, and then needs company to be judged by.
        lacking = _ASKED_PER_MISS * sum(stored.values()) - len(stored)
        room = max(0, min(lacking, BATCH_SIZE - len(pmids)))
        controls = misses.control_pmids(connection, pmids, room)
    reply = client.fetch([*pmids, *controls])
    expected = {*stored, *controls}
    left_out = expected.difference(each.pmid for each in reply)
    sound = left_out != expected and len(left_out) <= max(1, len(expected) // _ASKED_PER_MISS)
    missed = left_out & stored.keys()
    with workspace.transaction() as connection:
        publications.lock(connection, pmids)
        counts = save_reply(connection, pmids, [each for each in reply if each.pmid in pmids])
        if sound:
            counts["deleted"] = misses.count_miss(connection, missed, began, _MISSES_TO_DELETE)
            counts["missing"] -= counts["deleted"]
        misses.mark_unanswered(connection, missed)
    return counts


def _fetch_batch(workspace: Workspace, client: EntrezClient, records: CitationLookup) -> bool:
    """Claim and fetch one batch of unknown PMIDs or DOIs. False if others have claimed them all."""
    with workspace.transaction() as connection:
        publications.add_placeholders(connection, records.unknown_pmids)
        lookups.add_doi_placeholders(connection, records.unknown_dois)
    # The claim is a row lock, held over the request: it ends if this process dies or is suspended.
    with workspace.transaction() as connection:
        if pmids := lookups.claim_pmids(connection, records.unknown_pmids, BATCH_SIZE):
            fetch_and_save(connection, client, pmids)
            return True
        if dois := lookups.claim_dois(connection, records.unknown_dois, DOI_BATCH_SIZE):
            found = client.resolve_dois(dois)
            publications.save(connection, {p.pmid: p for p in found.values()}.values(), live=True)
            lookups.save_dois(connection, {d: found[d].pmid if d in found else None for d in dois})
            return True
    return False


def fetch_and_save(
    connection: Connection, client: EntrezClient, pmids: Sequence[int]
) -> Counter[str]:
    """Fetch these PMIDs and store the reply. A stored record that it lacks is left as it is."""
    return save_reply(connection, pmids, client.fetch(pmids))


def save_reply(
    connection: Connection, asked: Collection[int], reply: Sequence[Publication | BadRecord]
) -> Counter[str]:
    """Store a reply's records, note those that are missing or unreadable, and count them all."""
    unreadable = [each.pmid for each in reply if isinstance(each, BadRecord) and each.pmid]
    found = [each for each in reply if isinstance(each, Publication)]
    missing = set(asked).difference(each.pmid for each in reply)
    counts = publications.save(connection, found, live=True)
    misses.mark_unanswered(connection, unreadable)
    misses.mark_absent(connection, missing)
    return counts + Counter(missing=len(missing), unreadable=len(unreadable))


def entrez_client(workspace: Workspace, budget: float = math.inf) -> EntrezClient:
    """Make a client that keeps to the shared rate limit, and sends at most `budget` requests."""
    settings = workspace.settings
    key = settings.ncbi_api_key.get_secret_value() if settings.ncbi_api_key else None

    def wait_turn() -> None:
        nonlocal budget
        if (budget := budget - 1) < 0:
            raise RequestBudgetSpent
        lookups.wait_for_turn(workspace.engine, _GAP_SECONDS_WITH_KEY if key else _GAP_SECONDS)

    return EntrezClient(
        settings.entrez_url,
        api_key=key,
        email=settings.ncbi_email,
        wait_turn=wait_turn,
        patience=settings.entrez_patience_seconds,
    )
