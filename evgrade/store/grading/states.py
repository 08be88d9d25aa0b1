"""Each item's current state, written in the transaction of its cause.

Predictions and submissions are handled here. Labels and withdrawn records are handled by
`refresh_labels`, in store/views.
"""

from sqlalchemy import Connection

from evgrade.domain.claims import Support
from evgrade.store.database import run

# Why a person should look. A label that counts settles the model's doubts. It generates
# item_states.review_causes, and a job's results use it with their own values under these names.
REVIEW_CAUSES = """CASE WHEN human_grade IS NULL THEN model_causes
    || CASE WHEN claimed_grade < left(grade_range, 1) THEN ARRAY['claimed grade disputed']
       ELSE NULL END
    ELSE NULL END || label_causes || alerts"""
# With its collection and needs_review, these make an item's bucket. Indexes repeat them, with line
# breaks and brackets as PostgreSQL prints them.
CURRENT_GRADE = """coalesce(human_grade, model_grade,
CASE
    WHEN job_id IS NULL THEN ''
    ELSE 'ungradable'
END)"""
LABELLED = "(human_grade IS NOT NULL)"
_OF_PREDICTION = (
    "job_id", "position", "model_grade", "model_causes", "doubt", "graded_at", "grade_range",
)  # fmt: skip
_WITHOUT_OUT_OF_DATE = "array_remove(s.alerts, 'grade out of date')"


def apply_predictions(connection: Connection, job_id: int, first: int, last: int) -> None:
    """Make a job's new predictions their items' current ones, unless a later job has done so.

    Those whose studies changed while they were being made are flagged as out of date.
    """
    run(connection, "SELECT hold_off_withdrawals()")
    run(
        connection,
        f"""INSERT INTO item_states AS s
            (item_id, collection_id, revision, claimed_grade, {", ".join(_OF_PREDICTION)})
        SELECT i.id, i.collection_id, i.revision, i.claimed_grade, p.job_id, p.position, p.grade,
            p.review_causes, p.doubt, p.created_at, p.grade_range
        FROM predictions p
        CROSS JOIN LATERAL (SELECT * FROM items WHERE id = p.item_id LIMIT 1) i
        WHERE p.job_id = :job AND p.position BETWEEN :first AND :last AND i.revision = p.revision
            AND NOT (SELECT trial FROM jobs WHERE id = :job)
        ORDER BY i.id
        ON CONFLICT (item_id) DO UPDATE SET
            {", ".join(f"{name} = excluded.{name}" for name in _OF_PREDICTION)},
            support = NULL, alerts = {_WITHOUT_OUT_OF_DATE}
        WHERE s.revision = excluded.revision AND coalesce(s.job_id, 0) < excluded.job_id""",
        job=job_id,
        first=first,
        last=last,
    )
    run(
        connection,
        """SELECT recheck_out_of_date(ARRAY(
            SELECT item_id FROM predictions
            WHERE job_id = :job AND position BETWEEN :first AND :last
                AND out_of_date(job_id, position) <> '[]'))
        FROM jobs WHERE id = :job AND NOT trial
            AND input_version < (SELECT version FROM input_version)""",
        job=job_id,
        first=first,
        last=last,
    )


def apply_item_changes(connection: Connection, item_ids: str) -> None:
    """Update the states of resubmitted items, dropping the grades of changed citations.

    `item_ids` is an array literal.
    """
    run(connection, "SELECT hold_off_withdrawals()")
    kept = "{0} = CASE WHEN s.revision = excluded.revision THEN s.{0} END"
    run(
        connection,
        f"""INSERT INTO item_states AS s (item_id, collection_id, revision, claimed_grade)
        SELECT id, collection_id, revision, claimed_grade FROM items
        WHERE id = ANY(CAST(:ids AS bigint[])) ORDER BY id
        ON CONFLICT (item_id) DO UPDATE SET revision = excluded.revision,
            claimed_grade = excluded.claimed_grade,
            {", ".join(map(kept.format, _OF_PREDICTION))},
            alerts = CASE WHEN s.revision = excluded.revision THEN s.alerts
                          ELSE {_WITHOUT_OUT_OF_DATE} END""",
        ids=item_ids,
    )
    run(connection, "SELECT refresh_labels(CAST(:ids AS bigint[]))", ids=item_ids)
    apply_support(connection, item_ids)


def apply_support(connection: Connection, item_ids: str) -> None:
    """Give items the support that was found for their current result and present wording.

    In the review queue a contradicted claim comes before the ungradable items, and one that is not
    shown before all doubts about a grade.
    """
    run(connection, "SELECT hold_off_withdrawals()")
    chosen = "item_id = ANY(CAST(:ids AS bigint[]))"
    lock = f"SELECT FROM item_states WHERE {chosen} ORDER BY item_id FOR NO KEY UPDATE"
    run(connection, lock, ids=item_ids)
    run(
        connection,
        f"""UPDATE item_states s SET support = c.support,
            model_causes = flagged.causes || p.review_causes,
            doubt = coalesce(flagged.urgency + own.doubt / 4, own.doubt)
        FROM (SELECT item_id, job_id, position, support FROM current_items WHERE {chosen}) c
        LEFT JOIN predictions p USING (job_id, position)
        LEFT JOIN (VALUES ('contradicted', ARRAY[CAST(:opposed AS text)], 1.6),
                          ('not_shown', ARRAY[CAST(:not_shown AS text)], 1.0))
            AS flagged(support, causes, urgency) USING (support),
        LATERAL (SELECT coalesce(p.doubt, 1 - greatest(p_a, p_b, p_c))) AS own(doubt)
        WHERE s.item_id = c.item_id AND s.support IS DISTINCT FROM c.support""",
        ids=item_ids,
        opposed=Support.CONTRADICTED.review_cause,
        not_shown=Support.NOT_SHOWN.review_cause,
    )


def input_version(connection: Connection) -> int:
    """Count the changes so far that can put a result out of date."""
    return run(connection, "SELECT version FROM input_version").scalar_one()


def last_change_is_ours(connection: Connection) -> bool:
    """Whether this workspace made the latest change to a record's status or to a finding."""
    sql = "SELECT changed_by = current_setting('application_name') FROM input_version"
    return bool(run(connection, sql).scalar())
