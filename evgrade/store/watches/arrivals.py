"""The records that have been stored since a watch last looked."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection

from evgrade.store.database import numbers, run


class Arrival(NamedTuple):
    content_id: int  # the record's current one
    first_content_id: int


def newest_content(connection: Connection) -> int:
    """Read the highest content id, once all writers of records have committed. Commit at once."""
    run(connection, "LOCK TABLE publication_revisions IN SHARE MODE")
    return run(connection, "SELECT coalesce(max(id), 0) FROM publication_revisions").scalar_one()


def between(connection: Connection, after: int, last: int, began_after: int) -> dict[int, Arrival]:
    """Find the usable records whose current content is in a range of ids and that are new.

    One that is revised comes again, as it may have gained an abstract.
    """
    rows = run(
        connection,
        """SELECT pmid, r.id, first.id FROM publication_revisions r
        JOIN publications p USING (pmid)
        CROSS JOIN LATERAL (SELECT id FROM publication_revisions WHERE pmid = r.pmid
                            ORDER BY id + 0 LIMIT 1) first
        WHERE r.id > :after AND r.id <= :last AND p.revision_id = r.id AND p.state = 'present'
            AND first.id > :began AND NOT p.backlog
            AND NOT EXISTS (SELECT FROM browsed_records WHERE pmid = r.pmid)""",
        after=after,
        last=last,
        began=began_after,
    )
    return {pmid: Arrival(*contents) for pmid, *contents in rows}


def mark_browsed(connection: Connection, pmids: Iterable[int], before_year: int) -> None:
    """Mark older records that were fetched only as suggestions, so that they are no news."""
    run(
        connection,
        """INSERT INTO browsed_records SELECT DISTINCT pmid FROM publication_revisions
        WHERE pmid = ANY(CAST(:pmids AS int[])) AND year < :year ORDER BY pmid
        ON CONFLICT DO NOTHING""",
        pmids=numbers(pmids),
        year=before_year,
    )
