"""Choosing stored items to grade again. store/views/1_changes.sql defines "out of date"."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection

from evgrade.store.database import numbers, run
from evgrade.store.grading import outcomes
from evgrade.store.records.publications import IS_UNKNOWN

_IS_OUT_OF_DATE = "'grade out of date' = ANY(s.alerts)"
# A regrade that failed is not repeated until the next change or night, or it would never end.
_NEEDS_REGRADE = f"""{_IS_OUT_OF_DATE} AND (s.regrade_job_id IS NULL OR s.regrade_job_id IN (
    SELECT job_id FROM reporting.jobs WHERE status = 'cancelled'
        OR status = 'interrupted' AND created_at <= now() - :grace * interval '1 second'))
    AND (CAST(:pmid AS int) IS NULL
         OR s.item_id IN (SELECT items_citing(ARRAY[CAST(:pmid AS int)])))"""
_CHANGED = f"""
    SELECT item_id FROM item_states s WHERE collection_id = :collection AND {_IS_OUT_OF_DATE}
    UNION -- A record that it read has changed or arrived.
    SELECT c.item_id FROM current_citations c JOIN publications p USING (pmid)
    WHERE c.collection_id = :collection AND c.revision_id IS DISTINCT FROM p.revision_id
    UNION -- It was only labelled, and a record was withdrawn.
    SELECT c.item_id FROM ungraded_citations c JOIN publications p USING (pmid)
    WHERE c.collection_id = :collection AND p.withdrawn_at IS NOT NULL
    UNION -- A record that it cites by DOI has arrived, or it was graded on other citations.
    SELECT c.item_id FROM current_items c JOIN item_revisions r USING (item_id, revision),
        LATERAL (SELECT ARRAY(SELECT pmid FROM {outcomes.TABLE}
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


def all_items(connection: Connection, collection_id: int) -> Sequence[int]:
    sql = "SELECT id FROM items WHERE collection_id = :collection"
    return run(connection, sql, collection=collection_id).scalars().all()


def changed_items(connection: Connection, collection_id: int) -> Sequence[int]:
    """The items that are out of date, or whose records have changed in any other way."""
    return run(connection, _CHANGED, collection=collection_id).scalars().all()


def lock_out_of_date(
    connection: Connection, *, citing: int | None = None, grace: float | None = None
) -> dict[int, list[int]]:
    """Lock the collections with out-of-date items that no job is regrading, and list those items.

    With `grace`, in seconds, this waits for no lock, and leaves a change or a job that is younger
    than that to the process that made it.
    """
    values = {"pmid": citing, "grace": grace or 0}
    locked = run(
        connection,
        f"""SELECT id FROM collections
        WHERE id IN (SELECT collection_id FROM item_states s WHERE {_NEEDS_REGRADE})
            AND (:grace = 0 OR (SELECT changed_at FROM input_version)
                               <= now() - :grace * interval '1 second')
        ORDER BY id FOR NO KEY UPDATE {"SKIP LOCKED" if grace else ""}""",
        **values,
    )
    sql = f"SELECT item_id FROM item_states s WHERE collection_id = :id AND {_NEEDS_REGRADE}"
    found = {}
    for collection_id in locked.scalars().all():
        item_ids = set(run(connection, sql, id=collection_id, **values).scalars())
        if item_ids := item_ids.difference(awaiting_fetch(connection, collection_id, item_ids)):
            found[collection_id] = sorted(item_ids)
    return found


def awaiting_fetch(
    connection: Connection, collection_id: int, item_ids: Collection[int]
) -> dict[int, bool]:
    """The items whose records a job has yet to fetch, and whether that job runs in a command."""
    rows = run(
        connection,
        f"""SELECT i.item_id, j.foreground FROM jobs j JOIN chunks c ON c.job_id = j.id
        JOIN job_items i ON i.job_id = j.id AND i.position BETWEEN c.first AND c.last
        JOIN item_revisions r USING (item_id, revision)
        WHERE j.collection_id = :collection AND NOT (j.offline OR j.trial)
            AND j.id IN (SELECT job_id FROM reporting.jobs WHERE status IN ('queued', 'running'))
            AND i.item_id IN (SELECT unnest(CAST(:ids AS bigint[])))
            AND json_array_length(r.citations) > (
                SELECT count(*) FROM publications
                WHERE pmid = ANY(r.pmids) AND NOT {IS_UNKNOWN})""",
        collection=collection_id,
        ids=numbers(item_ids),
    )
    return {row.item_id: row.foreground for row in rows}


def assign_job(connection: Connection, collection_id: int, job_id: int) -> None:
    """Record that a new job regrades those of its items that are out of date."""
    run(connection, "SELECT hold_off_withdrawals()")
    run(
        connection,
        f"""UPDATE item_states SET regrade_job_id = :job WHERE item_id IN (
            SELECT item_id FROM item_states s
            WHERE collection_id = :collection AND {_IS_OUT_OF_DATE}
                AND item_id IN (SELECT item_id FROM job_items WHERE job_id = :job)
            ORDER BY item_id FOR NO KEY UPDATE)""",
        collection=collection_id,
        job=job_id,
    )


def overtaken(connection: Connection, collection_id: int, job_id: int) -> Sequence[int]:
    """List an uncommitted job's items that a later job has too, with the same citations."""
    later = run(
        connection,
        """SELECT item_id FROM job_items WHERE job_id = ANY(ARRAY(
            SELECT id FROM jobs WHERE collection_id = :collection AND id > :job))""",
        collection=collection_id,
        job=job_id,
    )
    if not (item_ids := later.scalars().all()):
        return []
    sql = """SELECT id FROM job_items j JOIN items i ON (i.id, i.revision) = (j.item_id, j.revision)
        WHERE job_id = :job AND item_id = ANY(CAST(:ids AS bigint[]))"""
    return run(connection, sql, job=job_id, ids=numbers(item_ids)).scalars().all()


def count_out_of_date(connection: Connection, collection_id: int | None) -> tuple[int, int]:
    """Count the items that are out of date, and those of them that are on a former scale."""
    sql = f"""SELECT coalesce(sum(items), 0), coalesce(sum(items) FILTER (
            WHERE (SELECT scale FROM jobs WHERE id = job_id)
                <> (SELECT scale FROM collections WHERE id = behind.collection_id)), 0)
        FROM (SELECT collection_id, job_id, count(*) AS items FROM item_states s
            WHERE {_IS_OUT_OF_DATE} AND collection_id = coalesce(:collection, collection_id)
            GROUP BY 1, 2) behind"""
    count, rescaled = run(connection, sql, collection=collection_id).one()
    return int(count), int(rescaled)
