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
