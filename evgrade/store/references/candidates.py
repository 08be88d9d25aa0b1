"""The stored records that a reference may mean. Every query here is answered from an index."""

from collections.abc import Collection, Iterable, Sequence
from typing import Literal

from sqlalchemy import Connection

from evgrade.matching.references.keys import Probe, worth_comparing
from evgrade.pubmed.publication import Publication
from evgrade.store.database import numbers, run
from evgrade.store.records import publications

_NEIGHBOURS = 8  # on each side; a Cochrane review seldom has more versions
_MOST_CANDIDATES = 16


def nearest(
    connection: Connection, key: Literal["title_key", "place_key"], probes: Sequence[set[Probe]]
) -> list[list[int]]:
    """Find, for each reference's probes, the PMIDs whose keys share the most with one of them."""
    asked = list(set().union(*probes))
    rows = run(
        connection,
        f"""SELECT probe.number, found.{key}, found.pmid
        FROM unnest(CAST(:prefixes AS text[]), CAST(:nears AS text[]))
            WITH ORDINALITY AS probe(prefix, near, number)
        CROSS JOIN LATERAL (
            (SELECT {key}, pmid FROM publication_details
             WHERE {key} >= probe.near AND {key} < probe.prefix || '~' ORDER BY 1 LIMIT :most)
            UNION ALL
            (SELECT {key}, pmid FROM publication_details
             WHERE {key} < probe.near AND {key} >= probe.prefix ORDER BY 1 DESC LIMIT :most)
        ) found""",
        prefixes=[probe.prefix for probe in asked],
        nears=[probe.near for probe in asked],
        most=_NEIGHBOURS,
    )
    found: dict[Probe, list[tuple[str, int]]] = {probe: [] for probe in asked}
    for number, stored, pmid in rows:
        found[asked[number - 1]].append((stored, pmid))
    neighbours = {probe: worth_comparing(probe, keys) for probe, keys in found.items()}
    ranked = (
        sorted((each for probe in own for each in neighbours[probe]), reverse=True)
        for own in probes
    )
    return [list(dict.fromkeys(pmid for _, pmid in each))[:_MOST_CANDIDATES] for each in ranked]


def pmids_by_identifier(
    connection: Connection, identifiers: Collection[str]
) -> dict[str, list[int]]:
    """Find the PMIDs of the stored records that carry each DOI or PMCID."""
    rows = run(
        connection,
        """SELECT wanted, array_agg(found.pmid) FROM unnest(CAST(:identifiers AS text[])) AS wanted
        CROSS JOIN LATERAL (
            (SELECT r.pmid FROM publication_revisions r
             JOIN publications p ON (p.pmid, p.revision_id) = (r.pmid, r.id)
             WHERE lower(r.doi) = wanted LIMIT 50)
            UNION ALL
            (SELECT pmid FROM publication_details WHERE pmcid = wanted LIMIT 50)
        ) found GROUP BY 1""",
        identifiers=list(identifiers),
    )
    return {row[0]: row[1] for row in rows}


def load_undeleted(connection: Connection, pmids: Iterable[int]) -> dict[int, Publication]:
    """Load records by PMID, leaving out deleted ones, most of which were duplicates of another."""
    content_ids = run(
        connection,
        """SELECT revision_id FROM publications
        WHERE pmid = ANY(CAST(:pmids AS int[])) AND state IN ('present', 'retracted')""",
        pmids=numbers(pmids),
    ).scalars()
    return {record.pmid: record for record in publications.load(connection, content_ids).values()}
