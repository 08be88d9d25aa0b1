"""Writing a job's results, and reading them back in input order."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection

from evgrade.store.database import copy_rows, run
from evgrade.store.jobs import OpenItem

Entry = dict[str, Any]  # what became of one citation


class Predicted(NamedTuple):
    item: OpenItem
    grade: str | None
    probabilities: Sequence[float | None]
    votes: str
    reason: str
    review_causes: Sequence[str]
    publications: Sequence[Entry]
    withdrawn_at: datetime | None


class Failed(NamedTuple):
    item: OpenItem
    error: str
    publications: Sequence[Entry]


def _to_json(entries: Sequence[Entry]) -> str:
    return orjson.dumps(entries).decode()


def save(
    connection: Connection, job_id: int, predicted: Sequence[Predicted], failed: Sequence[Failed]
) -> None:
    copy_rows(
        connection,
        """predictions (job_id, position, item_id, revision, grade, p_a, p_b, p_c, votes, reason,
        review_causes, publications, withdrawn_at)""",
        (
            (
                job_id,
                *p.item[:3],
                p.grade,
                *p.probabilities,
                p.votes,
                p.reason,
                "{" + ",".join(p.review_causes) + "}",  # our own phrases, which need no quoting
                _to_json(p.publications),
                p.withdrawn_at,
            )
            for p in predicted
        ),
    )
    if failed:
        copy_rows(
            connection,
            "failures (job_id, position, item_id, revision, error, publications)",
            ((job_id, *f.item[:3], f.error, _to_json(f.publications)) for f in failed),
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


def page(connection: Connection, job_id: int, first: int, last: int) -> Sequence[Any]:
    """The results in a range of positions, with today's labels."""
    return run(
        connection,
        """SELECT (SELECT name FROM items WHERE id = j.item_id), j.claimed_grade, j.question,
            j.recommendation, j.extra, r.grade, r.p_a, r.p_b, r.p_c, r.votes, r.reason,
            r.publications, r.error, CASE WHEN l.revision = j.revision THEN l.grade END,
            review_causes(r.review_causes, r.grade, j.claimed_grade, r.withdrawn_at, j.revision,
                          l.grade, l.revision, l.created_at)
        FROM (
            SELECT position, grade, p_a, p_b, p_c, votes, reason, review_causes, publications,
                   withdrawn_at, NULL AS error
            FROM predictions WHERE job_id = :job AND position BETWEEN :first AND :last
            UNION ALL
            SELECT position, NULL, NULL, NULL, NULL, '', NULL, '{}', publications, NULL, error
            FROM failures WHERE job_id = :job AND position BETWEEN :first AND :last
        ) r
        CROSS JOIN LATERAL (SELECT * FROM job_items
                            WHERE job_id = :job AND position = r.position LIMIT 1) j
        LEFT JOIN LATERAL (SELECT * FROM labels WHERE item_id = j.item_id
                           ORDER BY id DESC LIMIT 1) l ON true
        ORDER BY r.position""",
        job=job_id,
        first=first,
        last=last,
    ).all()
