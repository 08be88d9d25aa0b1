"""Writing a job's results, and reading a job's or some items' results back."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import starmap
from typing import Any, NamedTuple, cast

import msgspec
import orjson
from sqlalchemy import Connection

from evgrade.domain.grading.results import (
    ChangeCause,
    CitationOutcome,
    CitationStatus,
    Driver,
    InputChange,
    Result,
)
from evgrade.domain.models import Model
from evgrade.domain.review.causes import ReviewCause
from evgrade.store.claims import checks
from evgrade.store.database import copy_rows, numbers, run
from evgrade.store.grading import states
from evgrade.store.jobs import jobs
from evgrade.store.jobs.jobs import PendingItem

# Looked up here, since calling an enum takes ten times as long.
_STATUSES = {status.value: status for status in CitationStatus}
_CAUSES = {cause.value: cause for cause in ReviewCause}
_NO_PROBABILITIES = (None, None, None)
# The stored names of CitationOutcome's first fields.
_STORED = (
    *("citation", "pmid", "status", "revision", "cause", "warning"),
    *("level", "deciding", "correction"),
)
_REMEMBERED_OUTCOMES = 50_000  # many items cite the same studies


class NewPrediction(NamedTuple):
    """The model's result for one item of a job, ready to be stored."""

    item: PendingItem
    grade: str | None
    probabilities: Sequence[float] | None
    votes: str  # a letter for each of the model's members
    reason: str
    review_causes: Sequence[ReviewCause]
    citations: Sequence[CitationOutcome]
    withdrawn_at: datetime | None
    appraiser: str
    rules_grade: str | None = None
    drivers: Sequence[Driver] = ()
    doubt: float | None = None  # from 0 to 1; orders the review list
    grade_range: str | None = None


class NewFailure(NamedTuple):
    """An item of a job that could not be graded, ready to be stored."""

    item: PendingItem
    error: str
    citations: Sequence[CitationOutcome]


def save(
    connection: Connection,
    job_id: int,
    predicted: Sequence[NewPrediction],
    failed: Sequence[NewFailure],
) -> None:
    """Store a chunk's predictions and failures, and add them to the job's counts."""
    copy_rows(
        connection,
        """predictions (job_id, position, item_id, revision, grade, p_a, p_b, p_c, votes, reason,
        review_causes, publications, withdrawn_at, appraiser, rules_grade, drivers, doubt,
        grade_range)""",
        (
            (
                job_id,
                *p.item[:3],
                p.grade,
                *(p.probabilities or _NO_PROBABILITIES),
                p.votes,
                p.reason,
                "{" + ",".join(p.review_causes) + "}",  # our own phrases, which need no quoting
                _dump_outcomes(p.citations),
                p.withdrawn_at,
                p.appraiser,
                p.rules_grade,
                msgspec.json.encode(p.drivers).decode() if p.drivers else None,
                p.doubt,
                p.grade_range,
            )
            for p in predicted
        ),
    )
    if positions := [p.item.position for p in predicted]:
        states.apply_predictions(connection, job_id, min(positions), max(positions))
    if failed:
        copy_rows(
            connection,
            "failures (job_id, position, item_id, revision, error, publications)",
            ((job_id, *f.item[:3], f.error, _dump_outcomes(f.citations)) for f in failed),
        )
    graded = sum(p.grade is not None for p in predicted)
    jobs.add_counts(
        connection,
        job_id,
        graded=graded,
        ungradable=len(predicted) - graded,
        failed=len(failed),
        claims=sum(p.item.has_claim for p in predicted),
    )


def page(connection: Connection, job_id: int, model: Model, first: int, last: int) -> list[Result]:
    """Load a job's results in a range of positions, with today's labels and changes on them."""
    rows = run(
        connection,
        f"""SELECT r.position, (SELECT name FROM items WHERE id = j.item_id), r.appraiser, r.grade,
            r.p_a, r.p_b, r.p_c, r.votes, r.reason, r.publications,
            (SELECT coalesce({states.REVIEW_CAUSES}, '{{}}') FROM (
                SELECT r.review_causes, r.grade, l.grade, l.causes, CAST(NULL AS text[])
            ) given(model_causes, model_grade, human_grade, label_causes, alerts)),
            l.grade, j.claimed_grade, j.question, j.recommendation, j.extra, r.error,
            r.rules_grade, r.drivers, l.labelled_by, l.why, j.claimed_rating, r.grade_range,
            (SELECT reader FROM jobs WHERE id = :job)
        FROM (
            SELECT position, grade, p_a, p_b, p_c, votes, reason, review_causes, publications,
                   withdrawn_at, appraiser, rules_grade, drivers, grade_range, NULL AS error
            FROM predictions WHERE job_id = :job AND position BETWEEN :first AND :last
            UNION ALL
            SELECT position, NULL, NULL, NULL, NULL, '', NULL, '{{}}', publications, NULL, NULL,
                   NULL, NULL, NULL, error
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
    results = {
        position: Result(
            name, model.name, appraiser, grade, (p_a, p_b, p_c) if grade else None,
            dict(zip(model.members, votes, strict=False)), reason, load_outcomes(cited),
            [_CAUSES[cause] for cause in causes], human, claimed, question, recommendation,
            extra or {}, error, by_rules, list(starmap(Driver, drivers or ())), by, why, reader,
            claimed_rating=rating, grade_range=letters,
        )
        for (
            position, name, appraiser, grade, p_a, p_b, p_c, votes, reason, cited, causes, human,
            claimed, question, recommendation, extra, error, by_rules, drivers, by, why, rating,
            letters, reader,
        ) in rows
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


def load_changes(stored: Sequence[Mapping[str, Any]]) -> list[InputChange]:
    """Read what the SQL function `out_of_date` gives."""
    return [InputChange(each["pmid"], ChangeCause(each["cause"])) for each in stored]


def _dump_outcomes(outcomes: Sequence[CitationOutcome]) -> str:
    return f"[{','.join(map(_dump_outcome, outcomes))}]"


@lru_cache(maxsize=_REMEMBERED_OUTCOMES)
def _dump_outcome(outcome: CitationOutcome) -> str:
    """Write an outcome as JSON, without its empty fields, since there is a row for every item."""
    entry: dict[str, object] = dict(zip(_STORED[:3], outcome, strict=False))
    entry |= {name: value for name, value in zip(_STORED, outcome, strict=False) if value}
    return orjson.dumps(entry).decode()


def load_outcomes(entries: Sequence[Mapping[str, Any]]) -> list[CitationOutcome]:
    """Read a prediction's stored `publications`."""
    return [_load_outcome(**entry) for entry in entries]


@lru_cache(maxsize=_REMEMBERED_OUTCOMES)
def _load_outcome(status: str, deciding: bool = False, **entry: Any) -> CitationOutcome:
    entry |= {"status": _STATUSES[status], "deciding": deciding}
    return CitationOutcome(*cast(Iterator[Any], map(entry.get, _STORED)))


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
        """SELECT coalesce(c.model_id, failed.model_id) AS model_id, c.name, c.appraiser,
            c.model_grade, c.p_a, c.p_b, c.p_c, c.reason, c.review_causes, c.human_grade,
            c.claimed_grade, c.question, c.recommendation, c.rules_grade, c.drivers, c.labelled_by,
            c.why, c.grade_range, coalesce(c.reader, failed.reader) AS reader,
            failed.error, coalesce(c.publications, failed.publications) AS publications,
            c.support, c.support_reason, c.stances,
            c.out_of_date, c.claimed_rating, (SELECT extra FROM items WHERE id = c.item_id),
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
    results = [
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
            claimed_rating=row.claimed_rating,
            grade_range=row.grade_range,
        ).marked_out_of_date(load_changes(row.out_of_date))
        for row in rows
    ]
    return [
        result.with_claim_check(checks.load_check(row.support, row.support_reason, row.stances))
        if row.support_reason
        else result
        for result, row in zip(results, rows, strict=True)
    ]
