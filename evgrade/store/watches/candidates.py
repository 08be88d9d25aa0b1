"""Stored records that an item might cite. Each search gives content ids by PMID.

No query reads more than a fixed number of rows, however many records are stored.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from sqlalchemy import Connection

from evgrade.matching.similarity.related_reports import COCHRANE_DOI
from evgrade.pubmed.publication import Publication
from evgrade.store.database import numbers, run

_ROWS_PER_PHRASE = 2000
_PAIRED_WORDS, _TRIPLED_WORDS = 6, 5
_MOST_VERSIONS = 30
_STANDING = "JOIN publications p ON p.pmid = r.pmid AND p.revision_id = r.id AND state = 'present'"


def by_title(
    connection: Connection, key_words: Mapping[str, float], since: int, count: int
) -> dict[int, int]:
    """Find the records whose titles have the most of these words, given weightiest first.

    A common word has more rows than are read. Asking for it with others finds the best of them.
    """
    words = list(key_words)
    groups = [
        *combinations(words, 1),
        *combinations(words[:_PAIRED_WORDS], 2),
        *combinations(words[:_TRIPLED_WORDS], 3),
    ]
    # The planner takes a scan of a small table for cheap, but it parses each title for each phrase.
    run(connection, "SET LOCAL enable_seqscan = off")
    rows = run(
        connection,
        f"""SELECT r.pmid, r.id FROM (
            SELECT id, pmid, sum(weight) AS weight
            FROM unnest(CAST(:phrases AS text[]), CAST(:weights AS float8[])) AS q(phrase, weight)
            CROSS JOIN LATERAL (
                SELECT id, pmid FROM publication_revisions
                WHERE to_tsvector('english', left(title, 1000))
                      @@ plainto_tsquery('english', phrase)
                  AND coalesce(year, 0) >= :since
                LIMIT :each) found
            GROUP BY id, pmid ORDER BY 3 DESC, pmid DESC LIMIT 2 * :count) r
        {_STANDING} ORDER BY weight DESC, r.pmid DESC LIMIT :count""",
        phrases=[" ".join(group) for group in groups],
        weights=[sum(key_words[word] for word in group) / len(group) for group in groups],
        since=since,
        each=max(count, _ROWS_PER_PHRASE),
        count=count,
    )
    found = _by_pmid(rows)
    run(connection, "SET LOCAL enable_seqscan TO DEFAULT")
    return found


def latest(connection: Connection, since: int, count: int) -> dict[int, int]:
    """Find the records of the latest years. Those without one come last, if any year will do."""
    found: dict[int, int] = {}
    for condition in ("year >= :since", "year IS NULL AND :since <= 0"):
        rows = run(
            connection,
            f"""SELECT r.pmid, r.id FROM publication_revisions r {_STANDING}
            WHERE {condition} ORDER BY year DESC LIMIT :count""",
            since=since,
            count=count - len(found),
        )
        found |= _by_pmid(rows)
    return found


def among(connection: Connection, pmids: Iterable[int], since: int = 0) -> dict[int, int]:
    """Find those of these PMIDs that are stored, not withdrawn, and not older than `since`."""
    rows = run(
        connection,
        f"""SELECT r.pmid, r.id FROM publication_revisions r {_STANDING}
        WHERE p.pmid = ANY(CAST(:pmids AS int[])) AND coalesce(year, 0) >= :since""",
        pmids=numbers(pmids),
        since=since,
    )
    return _by_pmid(rows)


def newer_versions(connection: Connection, cited: Iterable[Publication]) -> dict[int, int]:
    """Find the records that NLM links as updates of these, and a Cochrane review's versions."""
    cited = list(cited)
    reviews = {
        doi.partition(".pub")[0] for p in cited if (doi := p.doi or "").startswith(COCHRANE_DOI)
    }
    rows = run(
        connection,
        """SELECT pmid FROM publication_revisions WHERE lower(doi) = ANY(:dois)
        UNION SELECT pmid FROM publication_revisions
        WHERE corrections <> '[]' AND corrections @> ANY(CAST(:links AS jsonb[]))""",
        dois=[f"{doi}.pub{n}" for doi in reviews for n in range(2, _MOST_VERSIONS + 1)],
        links=[json.dumps([["UpdateOf", each.pmid]]) for each in cited],
    )
    return among(connection, {*rows.scalars(), *updated_in(cited)})


def _by_pmid(rows: Iterable[Sequence[int]]) -> dict[int, int]:
    return {row[0]: row[1] for row in rows}


def updated_in(records: Iterable[Publication]) -> set[int]:
    """Collect the PMIDs that these records link to as their updates."""
    links = (link for each in records for link in each.corrections)
    return {link.pmid for link in links if link.kind == "UpdateIn" and link.pmid}
