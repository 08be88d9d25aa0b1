"""What jobs changed, and what has changed since. See store/views/2_changed_grades.sql."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection

from evgrade.domain.claims import Support
from evgrade.domain.grading.changes import ChangeSummary, GradeChange, GradingInputs
from evgrade.domain.jobs import Job
from evgrade.scales.registry import get_scale
from evgrade.store.database import run
from evgrade.store.grading import outcomes

# What made the prediction `p`, for load_inputs.
INPUTS = f"""(SELECT json_build_array(model, reader || ' ' || p.appraiser, scale, (
        SELECT judgement_ids FROM ratings WHERE (job_id, position) = (p.job_id, p.position)
            AND its.scale <> 'sort'), {outcomes.COLUMNS})
    FROM jobs its JOIN named_models m ON m.id = its.model_id WHERE its.id = p.job_id)"""


def record(connection: Connection, job_id: int, first: int, last: int) -> None:
    """Store how this transaction's predictions differ from those that they replace.

    On a scale other than SORT, it finds nothing until their ratings are stored.
    """
    sql = "SELECT record_changes(:job, :first, :last, now())"
    run(connection, sql, job=job_id, first=first, last=last)


def summary(connection: Connection, job: Job) -> ChangeSummary:
    sql = """SELECT nullif(before, ''), nullif(after, ''), cause, sum(items) FROM change_counts
        WHERE job_id = :job GROUP BY before, after, cause ORDER BY cause"""
    found = ChangeSummary(get_scale(job.scale).terms, Counter(), Counter())
    for before, after, cause, count in run(connection, sql, job=job.id):
        found.moves[before, after] += count
        if cause:
            found.causes[cause] += count
    return found


def page(
    connection: Connection,
    job_id: int,
    first: int,
    limit: int,
    move: tuple[str | None, str | None] | None = None,
) -> list[GradeChange]:
    """Load a job's changes from a position on. `move` keeps one pair of before and after."""
    before, after = move or (None, None)
    rows = run(
        connection,
        f"""SELECT c.position, item_id, name, coalesce(given.recommendation, i.recommendation),
            nullif(before, ''), nullif(after, ''), cause,
            (SELECT human_grade FROM item_states WHERE item_id = i.id),
            (SELECT support FROM claim_checks WHERE (job_id, position) = (:job, c.position)),
            earlier_job_id,
            (SELECT {INPUTS} FROM predictions p
             WHERE (job_id, position) = (earlier_job_id, earlier_position)),
            (SELECT {INPUTS} FROM predictions p WHERE (job_id, position) = (:job, c.position))
        FROM (SELECT * FROM changed_grades WHERE job_id = :job AND position >= :first
                {"AND (before, after) = (:before, :after)" if move else ""}
              ORDER BY position LIMIT :limit) c,
            LATERAL (SELECT item_id, recommendation FROM job_items
                     WHERE (job_id, position) = (:job, c.position) LIMIT 1) given,
            LATERAL (SELECT id, name, recommendation FROM items WHERE id = item_id LIMIT 1) i
        ORDER BY c.position""",
        job=job_id,
        first=first,
        limit=limit,
        before=before or "",
        after=after or "",
    )
    return [
        GradeChange._make(
            (*row, support and Support(support), earlier_job_id, *map(load_inputs, (old, new)))
        )
        for *row, support, earlier_job_id, old, new in rows.all()
    ]


def load_inputs(stored: Sequence[Any]) -> GradingInputs:
    model, reader, scale, judgement_ids, cited = stored
    terms = get_scale(scale).terms
    return GradingInputs(model, reader, terms, judgement_ids or [], outcomes.load_outcomes(*cited))


def count_out_of_date(connection: Connection, job: Job, most: int) -> tuple[int, bool]:
    """Count a job's out-of-date results, and say whether more than `most` needed checking."""
    # This is results_with_changed_inputs, read from the items' side, which has an index.
    touched = """SELECT p.position FROM jobs j
        JOIN item_states s
            ON s.collection_id = j.collection_id AND s.input_version > j.input_version,
        LATERAL (SELECT position FROM predictions
                 WHERE item_id = s.item_id AND job_id + 0 = :job LIMIT 1) p
        WHERE j.id = :job"""
    if job.dry_run:  # its items need have no state
        touched = "SELECT position FROM results_with_changed_inputs WHERE job_id = :job"
    sql = f"""SELECT count(*) FILTER (WHERE out_of_date(:job, position) <> '[]'), count(*) > :most
        FROM ({touched} LIMIT :most + 1) touched"""
    count, capped = run(connection, sql, job=job.id, most=most).one()
    return count, capped
