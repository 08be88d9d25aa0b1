"""Items as they are now, and what has happened to one."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from evgrade.domain.claims import Support
from evgrade.domain.grading.changes import GradingInputs
from evgrade.domain.grading.item_views import (
    CitationChange,
    Grading,
    ItemWatch,
    ListedItem,
    PageCursor,
    RegradedItem,
)
from evgrade.domain.grading.items import Citation
from evgrade.domain.review.causes import ReviewCause
from evgrade.store.database import numbers, run
from evgrade.store.grading import changes
from evgrade.store.grading.items import load_citations
from evgrade.store.grading.predictions import load_changes


class ItemSource(NamedTuple):
    """An item's citations, and where its result is stored."""

    citations: Sequence[Citation]
    job_id: int | None  # of its result, or else of its failure
    position: int | None
    cursor: PageCursor


_FAILURE = """SELECT f.job_id, f.position FROM failures f JOIN jobs j ON j.id = f.job_id
    WHERE (f.item_id, f.revision) = (c.item_id, c.revision) AND NOT j.trial AND c.job_id IS NULL
    ORDER BY f.job_id DESC LIMIT 1"""
# An item without a result knows of no withdrawal at all.
_WITHDRAWN_SINCE = """CASE WHEN c.job_id IS NULL THEN (
        SELECT ARRAY(SELECT DISTINCT unnest(withdrawn_among(r.pmids, r.dois)) ORDER BY 1)
        FROM item_revisions r WHERE (r.item_id, r.revision) = (c.item_id, c.revision))
    ELSE ARRAY(SELECT pmid FROM jsonb_to_recordset(c.out_of_date) AS e(pmid int, cause text)
               WHERE cause IN ('retracted', 'deleted')) END"""


def load_listed(connection: Connection, cursors: Sequence[PageCursor]) -> list[ListedItem]:
    """Load the items at these cursors as a list's rows, leaving out any that are gone."""
    rows = run(
        connection,
        f"""SELECT item_id, name, collection, question, recommendation,
            CASE WHEN model_grade IS NOT NULL THEN 'graded'
                 WHEN job_id IS NOT NULL THEN 'ungradable'
                 WHEN EXISTS ({_FAILURE}) THEN 'failed' ELSE 'pending' END,
            model_grade, human_grade, claimed_grade, grade_range, greatest(p_a, p_b, p_c), reason,
            {_WITHDRAWN_SINCE}, out_of_date, review_causes, support, support_reason
        FROM unnest(CAST(:ids AS bigint[])) AS given,
            LATERAL (SELECT * FROM current_items WHERE item_id = given LIMIT 1) c""",
        ids=numbers(cursor.item_id for cursor in cursors),
    )
    found = {row[0]: row for row in rows.all()}
    return [
        ListedItem._make(
            (
                *row[:-4],
                load_changes(row.out_of_date),
                [ReviewCause(cause) for cause in row.review_causes or ()],
                cursor,
                row.support and Support(row.support),
                row.support_reason,
                None,
            )
        )
        for cursor in cursors
        if (row := found.get(cursor.item_id))
    ]


def source_of(connection: Connection, item_id: int) -> ItemSource | None:
    row = run(
        connection,
        f"""SELECT r.citations, coalesce(c.job_id, failed.job_id),
            coalesce(c.position, failed.position), coalesce(-c.urgency, 0)
        FROM (SELECT id AS item_id, i.revision, job_id, position, urgency
              FROM items i LEFT JOIN item_states s ON s.item_id = id WHERE id = :id) c
        JOIN item_revisions r USING (item_id, revision)
        LEFT JOIN LATERAL ({_FAILURE}) failed ON true""",
        id=item_id,
    ).first()
    return (
        ItemSource(load_citations(row[0]), row[1], row[2], PageCursor(row[3], item_id))
        if row
        else None
    )


def revisions(connection: Connection, item_id: int) -> list[CitationChange]:
    """List the changes of an item's citations, oldest first."""
    sql = """SELECT created_at, revision, citations FROM item_revisions WHERE item_id = :id
        ORDER BY revision"""
    found = []
    before: dict[object, Citation] = {}
    for created_at, revision, stored in run(connection, sql, id=item_id):
        now: dict[object, Citation] = {c.pmid or c.doi or c.text: c for c in load_citations(stored)}
        added = [citation for key, citation in now.items() if key not in before]
        removed = [citation for key, citation in before.items() if key not in now]
        found.append(CitationChange(created_at, revision, added, removed))
        before = now
    return found


def gradings(connection: Connection, item_id: int) -> list[Grading]:
    """List an item's gradings, each with what had changed since the last that was no dry run."""
    sql = f"""SELECT p.created_at, job_id, model, trial, grade, greatest(p_a, p_b, p_c),
            reason_of(reason_phrases, whole_reason), {changes.INPUTS}
        FROM predictions p JOIN jobs j ON j.id = job_id JOIN named_models m ON m.id = model_id
        WHERE item_id = :id ORDER BY job_id + 0"""
    found: list[Grading] = []
    earlier: GradingInputs | None = None
    for *row, stored in run(connection, sql, id=item_id):
        inputs = changes.load_inputs(stored)
        causes = inputs.differences_from(earlier) if earlier else []
        found.append(Grading._make((*row, " ".join(causes))))
        earlier = earlier if found[-1].trial else inputs
    return found


def watches_on_item(connection: Connection, item_id: int) -> list[ItemWatch]:
    sql = """SELECT w.id, w.item_id IS NULL, query FROM items i JOIN watches w USING (collection_id)
        WHERE i.id = :id AND coalesce(w.item_id, i.id) = i.id ORDER BY w.id"""
    return [ItemWatch(*row) for row in run(connection, sql, id=item_id)]


def regraded_in(connection: Connection, job_id: int, limit: int) -> list[RegradedItem]:
    """List a job's first graded items, each with its grade or its rating before and after."""
    sql = """SELECT c.item_id, name, recommendation, collection,
            CASE WHEN rated THEN old_rating.value ELSE earlier.grade END,
            CASE WHEN rated THEN rating.value ELSE p.grade END,
            CASE WHEN NOT rated THEN human_grade END
        FROM (SELECT item_id, grade, position FROM predictions WHERE job_id = :job
              ORDER BY position LIMIT :limit) p
        CROSS JOIN LATERAL (SELECT * FROM current_items WHERE item_id = p.item_id LIMIT 1) c
        LEFT JOIN LATERAL (
            SELECT grade, job_id, position FROM predictions JOIN jobs j ON j.id = job_id
            WHERE item_id = p.item_id AND job_id + 0 < :job AND NOT trial
            ORDER BY job_id + 0 DESC LIMIT 1) earlier ON true
        CROSS JOIN (SELECT scale <> 'sort' AS rated FROM jobs WHERE id = :job) its_job
        LEFT JOIN LATERAL (
            SELECT value FROM ratings r
            WHERE (r.job_id, r.position) = (:job, p.position) LIMIT 1) rating ON true
        LEFT JOIN LATERAL (
            SELECT value FROM ratings r
            WHERE (r.job_id, r.position) = (earlier.job_id, earlier.position) LIMIT 1) old_rating
            ON true
        ORDER BY p.position"""
    return [RegradedItem(*row) for row in run(connection, sql, job=job_id, limit=limit)]
