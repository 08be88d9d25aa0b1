"""Writing a job's results, and reading them back in input order."""

from collections.abc import Iterator, Mapping, Sequence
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
from evgrade.store.database import copy_rows, run
from evgrade.store.grading import states
from evgrade.store.jobs.jobs import OpenItem
from evgrade.store.tables.states import REVIEW_CAUSES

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


class Predicted(NamedTuple):
    item: OpenItem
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


class Failed(NamedTuple):
    item: OpenItem
    error: str
    citations: Sequence[CitationOutcome]


def save(
    connection: Connection, job_id: int, predicted: Sequence[Predicted], failed: Sequence[Failed]
) -> None:
    copy_rows(
        connection,
        """predictions (job_id, position, item_id, revision, grade, p_a, p_b, p_c, votes, reason,
        review_causes, publications, withdrawn_at, appraiser, rules_grade, drivers, doubt)""",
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
            )
            for p in predicted
        ),
    )
    if positions := [p.item.position for p in predicted]:
        states.take_predictions(connection, job_id, min(positions), max(positions))
    if failed:
        copy_rows(
            connection,
            "failures (job_id, position, item_id, revision, error, publications)",
            ((job_id, *f.item[:3], f.error, _dump_outcomes(f.citations)) for f in failed),
        )
    graded = sum(p.grade is not None for p in predicted)
    run(
        connection,
        """UPDATE jobs SET graded = graded + :graded, ungradable = ungradable + :ungradable,
            failed = failed + :failed, finished_at = CASE
                WHEN graded + ungradable + failed + :added = total THEN clock_timestamp() END
        WHERE id = :job""",
        job=job_id,
        graded=graded,
        ungradable=len(predicted) - graded,
        failed=len(failed),
        added=len(predicted) + len(failed),
    )


def page(connection: Connection, job_id: int, model: Model, first: int, last: int) -> list[Result]:
    """The results in a range of positions, with today's labels."""
    rows = run(
        connection,
        f"""SELECT r.position, (SELECT name FROM items WHERE id = j.item_id), r.appraiser, r.grade,
            r.p_a, r.p_b, r.p_c, r.votes, r.reason, r.publications,
            (SELECT coalesce({REVIEW_CAUSES}, '{{}}') FROM (
                SELECT r.review_causes, r.grade, l.grade, l.causes, CAST(NULL AS text[])
            ) given(model_causes, model_grade, human_grade, label_causes, alerts)),
            l.grade, j.claimed_grade, j.question, j.recommendation, j.extra, r.error,
            r.rules_grade, r.drivers, l.labelled_by, l.why,
            (SELECT reader FROM jobs WHERE id = :job)
        FROM (
            SELECT position, grade, p_a, p_b, p_c, votes, reason, review_causes, publications,
                   withdrawn_at, appraiser, rules_grade, drivers, NULL AS error
            FROM predictions WHERE job_id = :job AND position BETWEEN :first AND :last
            UNION ALL
            SELECT position, NULL, NULL, NULL, NULL, '', NULL, '{{}}', publications, NULL, NULL,
                   NULL, NULL, error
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
        )
        for (
            position, name, appraiser, grade, p_a, p_b, p_c, votes, reason, cited, causes, human,
            claimed, question, recommendation, extra, error, by_rules, drivers, by, why, reader,
        ) in rows
    }  # fmt: skip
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
    """What is empty is left out, since there is a row for every item."""
    entry: dict[str, object] = dict(zip(_STORED[:3], outcome, strict=False))
    entry |= {name: value for name, value in zip(_STORED, outcome, strict=False) if value}
    return orjson.dumps(entry).decode()


def load_outcomes(entries: Sequence[Mapping[str, Any]]) -> list[CitationOutcome]:
    return [_load_outcome(**entry) for entry in entries]


@lru_cache(maxsize=_REMEMBERED_OUTCOMES)
def _load_outcome(status: str, deciding: bool = False, **entry: Any) -> CitationOutcome:
    entry |= {"status": _STATUSES[status], "deciding": deciding}
    return CitationOutcome(*cast(Iterator[Any], map(entry.get, _STORED)))
