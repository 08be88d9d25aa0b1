"""Reading a job's or some items' results."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from sqlalchemy import Connection

from evgrade.domain.grading.results import ChangeCause, CitationOutcome, Driver, InputChange, Result
from evgrade.domain.models import Model
from evgrade.domain.review.causes import ReviewCause
from evgrade.memo import Memo
from evgrade.store.claims import checks
from evgrade.store.database import numbers, run
from evgrade.store.grading import outcomes, phrases, states
from evgrade.store.jobs import jobs

if TYPE_CHECKING:
    from evgrade.store.grading.new_predictions import NewPrediction

_CAUSES = {cause.value: cause for cause in ReviewCause}  # calling an enum takes ten times as long
_PREDICTION = f"""json_build_array(appraiser, grade, p_a, p_b, p_c, votes, rules_grade, grade_range,
    {outcomes.COLUMNS}, whole_reason, whole_drivers, driver_effects,
    reason_phrases, driver_phrases)"""


class _Prediction(NamedTuple):
    """The model's part of a result, under the names that a new prediction has."""

    citations: Sequence[CitationOutcome]
    reason: Sequence[str] = ()
    drivers: Sequence[Driver] = ()
    appraiser: str | None = None
    grade: str | None = None
    probabilities: Sequence[float] | None = None
    votes: str = ""
    rules_grade: str | None = None
    grade_range: str | None = None


def page(
    connection: Connection,
    job_id: int,
    model: Model,
    first: int,
    last: int,
    just_made: Sequence["NewPrediction"] = (),
) -> list[Result]:
    """Load a job's results in a range of positions, with today's labels and changes on them.

    `just_made` has all the predictions of that range, if they need not be read back.
    """
    rows = run(
        connection,
        f"""SELECT r.position, r.prediction, r.failure, r.error,
            (SELECT name FROM items WHERE id = j.item_id), j.claimed_grade, j.claimed_rating,
            j.question, j.recommendation, j.extra, l.grade, l.labelled_by, l.why,
            (SELECT array_to_string({states.REVIEW_CAUSES}, '|') FROM (
                SELECT r.review_causes, l.grade, l.causes, CAST(NULL AS text[])
            ) given(model_causes, human_grade, label_causes, alerts))
        FROM (
            SELECT position, {"NULL" if just_made else _PREDICTION} AS prediction, grade_range,
                review_causes, withdrawn_at, NULL AS error, CAST(NULL AS json) AS failure
            FROM predictions WHERE job_id = :job AND position BETWEEN :first AND :last
            UNION ALL SELECT position, NULL, NULL, NULL, NULL, error, publications
            FROM failures WHERE job_id = :job AND position BETWEEN :first AND :last
        ) r
        CROSS JOIN LATERAL (SELECT * FROM job_items
                            WHERE job_id = :job AND position = r.position LIMIT 1) j
        LEFT JOIN LATERAL label_on_result(j.item_id, j.revision, :job, r.withdrawn_at) l ON true
        ORDER BY r.position""",
        job=job_id,
        first=first,
        last=last,
    ).all()
    made = {each.item.position: each for each in just_made}
    predicted: Sequence[Any] = (
        [made[row[0]] for row in rows] if made else _load(connection, [row[1:3] for row in rows])
    )
    reader = jobs.reader_of(connection, job_id)
    votes: Memo[str, dict[str, str]] = Memo(
        lambda letters: dict(zip(model.members, letters, strict=False))
    )
    results = {
        position: Result(
            name, model.name, p.appraiser, p.grade, p.probabilities,
            votes[p.votes], "".join(p.reason) or None,
            p.citations, [_CAUSES[cause] for cause in causes.split("|")] if causes else [], human,
            claimed, question, recommendation, extra or {}, error, p.rules_grade, p.drivers, by,
            why, reader, claimed_rating=rating, grade_range=p.grade_range,
        )
        for p, (
            position, _, _, error, name, claimed, rating, question, recommendation, extra, human,
            by, why, causes,
        ) in zip(predicted, rows, strict=True)
    }  # fmt: skip
    if any(result.recommendation for result in results.values()):
        for position, check in checks.of_job(connection, job_id, first, last).items():
            if position in results and results[position].recommendation:
                results[position] = results[position].with_claim_check(check)
    sql = """SELECT position, out_of_date(job_id, position) FROM results_with_changed_inputs
        WHERE job_id = :job AND position BETWEEN :first AND :last"""
    for position, changes in run(connection, sql, job=job_id, first=first, last=last):
        if position in results:
            results[position] = results[position].marked_out_of_date(load_changes(changes))
    return list(results.values())


def _load(connection: Connection, stored: Sequence[Sequence[Any]]) -> list[_Prediction]:
    """Read pairs of _PREDICTION and, where that is null, a failure's citations."""
    ids = (each or () for prediction, _ in stored if prediction for each in prediction[-2:])
    text_of = phrases.load(connection, set(chain.from_iterable(ids))).__getitem__
    loaded = []
    for prediction, failure in stored:
        if not prediction:
            loaded.append(_Prediction(outcomes.load_outcomes(None, (), "", failure)))
            continue
        appraiser, grade, p_a, p_b, p_c, votes, by_rules, letters, cited = prediction[:9]
        whole_reason, whole_drivers, effects, reason, drivers = prediction[9:]
        if reason is None:
            reason, drivers = [whole_reason], [Driver(*each) for each in whole_drivers or ()]
        else:
            reason = list(map(text_of, reason))
            drivers = tuple(map(Driver, map(text_of, drivers), [each / 100 for each in effects]))
        chances = [float(p_a), float(p_b), float(p_c)] if grade else None
        loaded.append(
            _Prediction(
                outcomes.load_outcomes(*cited), reason, drivers, appraiser, grade, chances, votes,
                by_rules, letters,
            )
        )  # fmt: skip
    return loaded


def load_changes(stored: Sequence[Mapping[str, Any]]) -> list[InputChange]:
    """Read what the SQL function `out_of_date` gives."""
    return [InputChange(each["pmid"], ChangeCause(each["cause"])) for each in stored]


def item_ids_of(connection: Connection, collection_id: int, job_id: int | None) -> Sequence[int]:
    """List a job's items in its order, or else all of a collection's, the oldest first."""
    if job_id:
        sql = "SELECT item_id FROM job_items WHERE job_id = :id ORDER BY position"
    else:
        sql = "SELECT id FROM items WHERE collection_id = :id ORDER BY id"
    return run(connection, sql, id=job_id or collection_id).scalars().all()


def current_results(
    connection: Connection, ids: Sequence[int], model_of: Callable[[int], Model]
) -> list[Result]:
    """Load these items' current results in the order given, leaving out those that have none."""
    rows = run(
        connection,
        f"""SELECT (SELECT {_PREDICTION} FROM predictions
                WHERE (job_id, position) = (c.job_id, c.position)), failed.publications,
            coalesce(c.model_id, failed.model_id) AS model_id, c.name, c.review_causes,
            c.human_grade, c.claimed_grade, c.question, c.recommendation, c.labelled_by, c.why,
            coalesce(c.reader, failed.reader) AS reader, failed.error,
            c.support, c.support_reason, c.stances,
            c.out_of_date, c.claimed_rating, (SELECT extra FROM items WHERE id = c.item_id)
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
    results = [
        Result(
            row.name,
            models[row.model_id].name,
            p.appraiser,
            p.grade,
            p.probabilities,
            dict(zip(models[row.model_id].members, p.votes, strict=False)),
            "".join(p.reason) or None,
            p.citations,
            list(map(ReviewCause, row.review_causes or ())),
            row.human_grade,
            row.claimed_grade,
            row.question,
            row.recommendation,
            row.extra or {},
            row.error,
            p.rules_grade,
            p.drivers,
            row.human_grade and row.labelled_by,
            row.human_grade and row.why,
            row.reader,
            claimed_rating=row.claimed_rating,
            grade_range=p.grade_range,
        ).marked_out_of_date(load_changes(row.out_of_date))
        for row, p in zip(rows, _load(connection, [row[:2] for row in rows]), strict=True)
    ]
    return [
        result.with_claim_check(checks.load_check(row.support, row.support_reason, row.stances))
        if row.support_reason
        else result
        for result, row in zip(results, rows, strict=True)
    ]
