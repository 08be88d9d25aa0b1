"""Items' current results, whichever job made each."""

from collections.abc import Callable, Sequence

from sqlalchemy import Connection

from evgrade.domain.grading.results import Driver, Result
from evgrade.domain.models import Model
from evgrade.domain.review.causes import ReviewCause
from evgrade.store.database import numbers, run
from evgrade.store.grading.predictions import load_changes, load_outcomes


def item_ids(connection: Connection, collection_id: int, job_id: int | None) -> Sequence[int]:
    """Those of the job, in its order, or else all of the collection's, the oldest first."""
    if job_id:
        sql = "SELECT item_id FROM job_items WHERE job_id = :id ORDER BY position"
    else:
        sql = "SELECT id FROM items WHERE collection_id = :id ORDER BY id"
    return run(connection, sql, id=job_id or collection_id).scalars().all()


def results_of(
    connection: Connection, ids: Sequence[int], model_of: Callable[[int], Model]
) -> list[Result]:
    """In the order given. An item whose citations still await grading has none."""
    rows = run(
        connection,
        """SELECT coalesce(c.model_id, failed.model_id) AS model_id, c.name, c.appraiser,
            c.model_grade, c.p_a, c.p_b, c.p_c, c.reason, c.review_causes, c.human_grade,
            c.claimed_grade, c.question, c.recommendation, c.rules_grade, c.drivers, c.labelled_by,
            c.why, coalesce(c.reader, failed.reader) AS reader,
            failed.error, coalesce(c.publications, failed.publications) AS publications,
            c.out_of_date, (SELECT extra FROM items WHERE id = c.item_id),
            (SELECT votes FROM predictions WHERE (job_id, position) = (c.job_id, c.position))
        FROM unnest(CAST(:ids AS bigint[])) WITH ORDINALITY AS given(id, place)
        CROSS JOIN LATERAL (SELECT * FROM current_items WHERE item_id = given.id LIMIT 1) c
        LEFT JOIN LATERAL (
            SELECT model_id, reader, error, f.publications
            FROM failures f JOIN jobs j ON j.id = f.job_id
            WHERE (f.item_id, f.revision) = (c.item_id, c.revision) AND NOT j.trial
                AND c.job_id IS NULL
            ORDER BY f.job_id DESC LIMIT 1) failed ON true
        WHERE coalesce(c.model_id, failed.model_id) IS NOT NULL ORDER BY given.place""",
        ids=numbers(ids),
    ).all()
    models = {model_id: model_of(model_id) for model_id in {row.model_id for row in rows}}
    return [
        Result(
            row.name,
            models[row.model_id].name,
            row.appraiser,
            row.model_grade,
            (row.p_a, row.p_b, row.p_c) if row.model_grade else None,
            dict(zip(models[row.model_id].members, row.votes or "", strict=False)),
            row.reason,
            load_outcomes(row.publications),
            list(map(ReviewCause, row.review_causes or ())),
            row.human_grade,
            row.claimed_grade,
            row.question,
            row.recommendation,
            row.extra or {},
            row.error,
            row.rules_grade,
            [Driver(*each) for each in row.drivers or ()],
            row.human_grade and row.labelled_by,
            row.human_grade and row.why,
            row.reader,
        ).marked_out_of_date(load_changes(row.out_of_date))
        for row in rows
    ]
