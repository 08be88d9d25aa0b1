"""Choosing stored items for another job."""

from collections.abc import Collection

from sqlalchemy import Connection

from evgrade.store.database import numbers, run

_ALL = "SELECT id FROM items WHERE collection_id = :collection"
_CHANGED = """
    -- A record that it read has changed, arrived, gone or come back.
    SELECT c.item_id FROM current_citations c JOIN publications p USING (pmid)
    WHERE c.collection_id = :collection AND (c.revision_id IS DISTINCT FROM p.revision_id
        OR (c.status = 'deleted') <> (p.state = 'deleted')
        OR (c.status = 'retracted') <> (p.state = 'retracted'))
    UNION -- It was being graded while a finding was corrected.
    SELECT c.item_id FROM current_citations c
    JOIN (SELECT DISTINCT ON (pmid) pmid, CASE WHEN in_force <> '{}' THEN id END AS id
          FROM finding_corrections ORDER BY pmid, finding_corrections.id DESC) latest USING (pmid)
    WHERE c.collection_id = :collection AND c.correction_id IS DISTINCT FROM latest.id
    UNION -- It was only labelled, and a record was withdrawn.
    SELECT c.item_id FROM ungraded_citations c JOIN publications p USING (pmid)
    WHERE c.collection_id = :collection AND p.withdrawn_at IS NOT NULL
    UNION -- A record that it cites by DOI has arrived, or it was graded on other citations.
    SELECT c.item_id FROM current_items c JOIN item_revisions r USING (item_id, revision),
        LATERAL (SELECT ARRAY(SELECT pmid FROM json_to_recordset(c.publications) AS e(pmid int)
                              WHERE pmid IS NOT NULL)) AS graded(pmids)
    WHERE c.collection_id = :collection AND c.job_id IS NOT NULL AND (
        NOT r.pmids <@ graded.pmids OR r.dois IS NULL AND NOT graded.pmids <@ r.pmids
        OR r.dois IS NOT NULL AND EXISTS (
            SELECT FROM publication_revisions found
            JOIN publications p ON (p.pmid, p.revision_id) = (found.pmid, found.id)
            WHERE lower(found.doi) = ANY(r.dois) AND p.state <> 'deleted' GROUP BY lower(found.doi)
            HAVING NOT bool_or(p.pmid = ANY(graded.pmids))
                -- A DOI that several records share may stay unresolved for good.
                AND (count(*) = 1 OR max(p.checked_at) > c.graded_at)))"""


def gather(connection: Connection, collection_id: int, *, only_changed: bool) -> int:
    """Put a locked collection's items in `incoming`, or those whose grade is out of date."""
    return _gather(connection, _CHANGED if only_changed else _ALL, collection=collection_id)


def gather_these(connection: Connection, item_ids: Collection[int]) -> int:
    """They are of one locked collection."""
    return _gather(connection, "SELECT unnest(CAST(:ids AS bigint[]))", ids=numbers(item_ids))


def count_behind_withdrawals(connection: Connection, collection: str | None) -> int:
    """The items whose current grade used a record that has been retracted or deleted since."""
    # One record at a time: given all of PubMed's retractions at once, the index is 20 times slower.
    counting = run(
        connection,
        """SELECT count(DISTINCT c.item_id) FROM current_citations c
        WHERE c.item_id = ANY(ARRAY(
                SELECT citing.item_id FROM publications p
                JOIN publication_revisions record ON record.id = p.revision_id,
                LATERAL (SELECT item_id FROM item_revisions WHERE pmids && ARRAY[p.pmid]
                         UNION SELECT item_id FROM item_revisions
                         WHERE dois IS NOT NULL AND dois && ARRAY[lower(record.doi)]) citing
                WHERE p.withdrawn_at IS NOT NULL))
            AND c.collection = coalesce(:collection, c.collection) AND c.status = 'used'
            AND (SELECT withdrawn_at FROM publications WHERE pmid = c.pmid) IS NOT NULL""",
        collection=collection,
    )
    return int(counting.scalar_one())


def lock_citing(connection: Connection, pmid: int) -> dict[int, list[int]]:
    """The items that cite a record, by their collections, which are locked.

    One that still awaits its records is left to its own job, and is not graded on a part of them.
    """
    citing = "SELECT items_citing(ARRAY[CAST(:pmid AS int)])"
    locked = run(
        connection,
        f"""SELECT id FROM collections
        WHERE id IN (SELECT collection_id FROM items WHERE id IN ({citing}))
        ORDER BY id FOR NO KEY UPDATE""",
        pmid=pmid,
    )
    rows = run(
        connection,
        f"""SELECT i.collection_id, array_agg(i.id) FROM items i
        JOIN item_revisions r ON (r.item_id, r.revision) = (i.id, i.revision)
        LEFT JOIN item_states s ON s.item_id = i.id
        WHERE i.id = ANY(ARRAY({citing})) AND i.collection_id = ANY(CAST(:locked AS bigint[]))
            AND (s.job_id IS NOT NULL OR r.dois IS NULL AND r.pmids <@ ARRAY(
                SELECT pmid FROM publications WHERE pmid = ANY(r.pmids) AND state <> 'wanted'))
        GROUP BY 1 ORDER BY 1""",
        pmid=pmid,
        locked=numbers(locked.scalars()),
    )
    return {row[0]: row[1] for row in rows}


def _gather(connection: Connection, chosen: str, **parameters: object) -> int:
    run(connection, "DROP TABLE IF EXISTS pg_temp.incoming")
    return run(
        connection,
        f"""CREATE TEMPORARY TABLE incoming ON COMMIT DROP AS
        SELECT row_number() OVER (ORDER BY items.id) - 1 AS position, name, items.fingerprint,
            citations, question, recommendation, claimed_grade, extra
        FROM items JOIN item_revisions r ON (r.item_id, r.revision) = (items.id, items.revision)
        WHERE items.id IN ({chosen})""",
        **parameters,
    ).rowcount
