"""Looking up PMIDs and DOIs. Row locks keep two processes from asking Entrez the same."""

import time
from collections.abc import Collection, Mapping

from sqlalchemy import Connection, Engine

from evgrade.domain.grading.items import Citation
from evgrade.pubmed.publication_status import NOTICE_TYPES
from evgrade.store.database import await_row, numbers, run
from evgrade.store.records import misses, publications
from evgrade.store.records.publications import ABSENCE_LASTS, IS_UNKNOWN

_DOI_IS_UNKNOWN = f"(checked_at IS NULL OR pmid IS NULL AND checked_at < now() - {ABSENCE_LASTS})"


class CitationLookup:
    """What is stored about some citations' PMIDs and DOIs, and which only Entrez can tell about."""

    def __init__(self, connection: Connection, citations: Collection[Citation]) -> None:
        dois = {doi for _, pmid, doi in citations if doi and not pmid}
        self.pmid_of_doi = look_up_dois(connection, dois)
        self.pmids = {pmid for _, pmid, _ in citations if pmid}
        self.pmids.update(pmid for pmid in self.pmid_of_doi.values() if pmid)
        self.known = publications.look_up(connection, self.pmids)
        self.unreadable = misses.unreadable(connection, self.pmids - self.known.keys())
        self.unknown_pmids = self.pmids - self.known.keys() - self.unreadable
        self.unknown_dois = dois - self.pmid_of_doi.keys()

    @property
    def unknown_count(self) -> int:
        return len(self.unknown_pmids) + len(self.unknown_dois)


def wait_for_turn(engine: Engine, gap: float) -> None:
    """Wait until `gap` seconds have passed since any process last sent Entrez a request.

    A turn is taken when it has come and not booked ahead, so oversleeping cannot bunch requests.
    """
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        while not run(
            connection,
            """INSERT INTO entrez_turns AS turn (id) VALUES (1)
            ON CONFLICT (id) DO UPDATE SET taken_at = clock_timestamp()
            WHERE abs(extract(epoch FROM clock_timestamp() - turn.taken_at)) >= :gap""",
            gap=gap,
        ).rowcount:
            time.sleep(gap / 10)


def claim_pmids(connection: Connection, pmids: Collection[int], limit: int) -> list[int]:
    """Lock and return up to `limit` of these PMIDs that are unknown and that nobody is fetching."""
    claimed = run(
        connection,
        f"""SELECT pmid FROM publications WHERE pmid = ANY(CAST(:pmids AS int[])) AND {IS_UNKNOWN}
        ORDER BY pmid LIMIT :limit FOR UPDATE SKIP LOCKED""",
        pmids=numbers(pmids),
        limit=limit,
    )
    return list(claimed.scalars())


def add_doi_placeholders(connection: Connection, dois: Collection[str]) -> None:
    run(
        connection,
        """INSERT INTO doi_lookups (doi) SELECT unnest(CAST(:dois AS text[])) ORDER BY 1
        ON CONFLICT DO NOTHING""",
        dois=list(dois),
    )


def claim_dois(connection: Connection, dois: Collection[str], limit: int) -> list[str]:
    """Lock and return up to `limit` unknown DOIs among these that nobody is looking up."""
    claimed = run(
        connection,
        f"""SELECT doi FROM doi_lookups WHERE doi = ANY(:dois) AND {_DOI_IS_UNKNOWN}
        ORDER BY doi LIMIT :limit FOR UPDATE SKIP LOCKED""",
        dois=list(dois),
        limit=limit,
    )
    return list(claimed.scalars())


def await_fetcher(connection: Connection, pmids: Collection[int], dois: Collection[str]) -> None:
    """Wait a little for the process that has claimed the first of these PMIDs or DOIs."""
    if pmids:
        await_row(connection, "publications", "pmid", min(pmids))
    else:
        await_row(connection, "doi_lookups", "doi", min(dois))


def save_dois(connection: Connection, pmids: Mapping[str, int | None]) -> None:
    """Store Entrez's answer for each DOI: its PMID, or None."""
    run(
        connection,
        """UPDATE doi_lookups SET pmid = answer.pmid, checked_at = now()
        FROM unnest(CAST(:dois AS text[]), CAST(:pmids AS int[])) AS answer(doi, pmid)
        WHERE doi_lookups.doi = answer.doi""",
        dois=list(pmids),
        pmids=numbers(pmids.values()),
    )


def look_up_dois(connection: Connection, dois: Collection[str]) -> dict[str, int | None]:
    """Map DOIs to PMIDs, or to None if none or several carry one. Unasked ones are left out."""
    if not dois:
        return {}
    answered = run(
        connection,
        f"SELECT doi, pmid FROM doi_lookups WHERE doi = ANY(:dois) AND NOT {_DOI_IS_UNKNOWN}",
        dois=list(dois),
    )
    stored = {
        doi: pmids[0] if len(pmids) == 1 else None
        for doi, pmids in papers_with_dois(connection, dois).items()
    }
    return {row[0]: row[1] for row in answered} | stored


def papers_with_dois(connection: Connection, dois: Collection[str]) -> dict[str, list[int]]:
    """List the stored PMIDs that carry each DOI. An erratum counts only if no paper does."""
    if not dois:
        return {}
    rows = run(
        connection,
        """SELECT lower(r.doi), coalesce(
            array_agg(p.pmid ORDER BY p.pmid)
                FILTER (WHERE NOT r.publication_types && CAST(:notices AS text[])),
            array_agg(p.pmid ORDER BY p.pmid))
        FROM publication_revisions r JOIN publications p ON (p.pmid, p.revision_id) = (r.pmid, r.id)
        WHERE lower(r.doi) = ANY(:dois) AND p.state <> 'deleted' GROUP BY 1""",
        dois=list(dois),
        notices=list(NOTICE_TYPES),
    )
    return {row[0]: row[1] for row in rows}


def stale_pmids(connection: Connection, days: float, limit: int) -> list[int]:
    """List the cited PMIDs that have gone unchecked for `days`, longest first."""
    stale = run(
        connection,
        """SELECT pmid FROM publications
        WHERE checked_at <= now() - :days * interval '1 day'
          AND pmid IN (SELECT pmid FROM current_citations UNION SELECT pmid FROM ungraded_citations)
        ORDER BY greatest(checked_at, unanswered_at), pmid LIMIT :limit""",
        days=days,
        limit=limit,
    )
    return list(stale.scalars())
