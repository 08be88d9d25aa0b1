"""The links between stored records: retraction notices and later versions.

`store/views/8_record_status.sql` follows them.
"""

from collections.abc import Iterable, Sequence

import orjson
from sqlalchemy import Connection

from evgrade.domain.records import LaterVersions
from evgrade.pubmed.publication import Publication
from evgrade.pubmed.publication_status import cochrane_version, status_links
from evgrade.store.database import numbers, run


def save(connection: Connection, records: Sequence[Publication], hashes: Sequence[str]) -> None:
    """Index the links and Cochrane versions of these stored contents."""
    links, versions = [], []
    for record, content_hash in zip(records, hashes, strict=True):
        if record.corrections:
            links += [{"hash": content_hash, **link._asdict()} for link in status_links(record)]
        if cochrane := cochrane_version(record):
            versions.append({"hash": content_hash, "review": cochrane[0], "version": cochrane[1]})
    if links or versions:
        run(
            connection,
            """WITH linked AS (
                INSERT INTO publication_links (content_id, kind, earlier, later, stated_by)
                SELECT r.id, kind, earlier, later, r.pmid
                FROM json_to_recordset(CAST(:links AS json))
                    AS given(hash bytea, kind text, earlier int, later int)
                JOIN publication_revisions r ON r.content_hash = hash ON CONFLICT DO NOTHING)
            INSERT INTO cochrane_versions (content_id, pmid, review, version)
            SELECT r.id, r.pmid, review, given.version
            FROM json_to_recordset(CAST(:versions AS json))
                AS given(hash bytea, review text, version int)
            JOIN publication_revisions r ON r.content_hash = hash ON CONFLICT DO NOTHING""",
            links=orjson.dumps(links).decode(),
            versions=orjson.dumps(versions).decode(),
        )


def apply_retractions(connection: Connection, changed: Iterable[int]) -> None:
    """Retract or reinstate these records and the linked ones, as their links now require."""
    run(
        connection, "SELECT apply_linked_retractions(CAST(:pmids AS int[]))", pmids=numbers(changed)
    )


def later_versions(connection: Connection, pmids: Iterable[int]) -> dict[int, LaterVersions]:
    """The later versions of each of these records that has any."""
    rows = run(
        connection,
        """SELECT pmid, array_agg(later), min(later) FILTER (WHERE kind = 'republication'),
            max(later) FILTER (WHERE later = retracted_by AND kind = 'update')
        FROM later_versions(CAST(:pmids AS int[])) JOIN publications USING (pmid) GROUP BY pmid""",
        pmids=numbers(pmids),
    )
    return {pmid: LaterVersions(frozenset(later), *rest) for pmid, later, *rest in rows}
