"""The claims that a job has yet to check, and the support that it found."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection

from evgrade.domain.claims import ClaimCheck, ClaimJudgement, Stance, Support
from evgrade.domain.people.decisions import wording_digest
from evgrade.store.database import copy_rows, numbers, run
from evgrade.store.grading import outcomes, states
from evgrade.store.jobs import jobs

_ITEMS_PER_CHUNK = 20
_UNCHECKED = f"""job_items j JOIN predictions p USING (job_id, position)
    WHERE job_id = :job AND j.position BETWEEN :first AND :last
        AND p.position BETWEEN :first AND :last AND {jobs.IS_UNCHECKED}"""


class PendingClaim(NamedTuple):
    """A graded item of a job whose claim is not yet checked."""

    position: int
    item_id: int
    claim: str
    outcomes: Any  # of its prediction's citations, as stored


def queue(connection: Connection, job_id: int, first: int, last: int) -> None:
    """Put the unchecked claims of a chunk that has just been closed on their queue."""
    run(
        connection,
        f"""INSERT INTO chunks (job_id, first, last, queue)
        SELECT :job, min(position), max(position), 'claims' FROM (
            SELECT position, (row_number() OVER (ORDER BY position) - 1) / :size AS part
            FROM {_UNCHECKED}) unchecked GROUP BY part""",
        job=job_id,
        first=first,
        last=last,
        size=_ITEMS_PER_CHUNK,
    )


def pending(connection: Connection, job_id: int, first: int, last: int) -> list[PendingClaim]:
    sql = (
        f"SELECT position, j.item_id, claim, {outcomes.COLUMNS} FROM {_UNCHECKED} ORDER BY position"
    )
    return [PendingClaim(*row) for row in run(connection, sql, job=job_id, first=first, last=last)]


def count_new_pairs(connection: Connection, job_id: int, checker: str) -> int:
    """Count the pairs of a claim and a study that a job needs, and that were never judged."""
    return run(
        connection,
        f"""SELECT count(*) FROM (
            SELECT DISTINCT sha256(convert_to(claim, 'UTF8')) AS claim, e.revision
            FROM (SELECT claim, p.* FROM {_UNCHECKED}) unchecked, {outcomes.TABLE} e
            WHERE e.status = 'used') pairs
        WHERE NOT EXISTS (SELECT FROM claim_judgements known WHERE
            (known.claim, known.revision_id, known.checker) = (pairs.claim, revision, :checker))""",
        job=job_id,
        first=0,
        last=jobs.LAST_POSITION,
        checker=checker,
    ).scalar_one()


def save(
    connection: Connection,
    job_id: int,
    checker: str | None,
    checked: Iterable[tuple[PendingClaim, ClaimCheck]],
) -> None:
    """Store checks under their chunk's lease, and add them to their items and their job."""
    if not (checked := list(checked)):
        return
    copy_rows(
        connection,
        "claim_checks (job_id, position, wording, checker, support, reason, studies)",
        (
            (
                *(job_id, each.position, wording_digest(each.claim), checker),
                *(check.support, check.reason, _dump_studies(check.studies)),
            )
            for each, check in checked
        ),
    )
    states.apply_support(connection, numbers(each.item_id for each, _ in checked))
    failed = sum(check.support is None for _, check in checked)
    jobs.add_counts(connection, job_id, claims_checked=len(checked) - failed, claims_failed=failed)


def _dump_studies(studies: Mapping[int, ClaimJudgement]) -> str:
    found = {str(pmid): [each.stance, each.sure, each.quote] for pmid, each in studies.items()}
    return orjson.dumps(found).decode()


def of_job(connection: Connection, job_id: int, first: int, last: int) -> dict[int, ClaimCheck]:
    """Load a job's checks in a range of positions, by position."""
    sql = """SELECT position, support, reason, studies FROM claim_checks
        WHERE job_id = :job AND position BETWEEN :first AND :last"""
    rows = run(connection, sql, job=job_id, first=first, last=last)
    return {position: load_check(*check) for position, *check in rows}


def of_item(connection: Connection, item_id: int) -> ClaimCheck | None:
    """Load the check of an item's current result, if that was of its present wording."""
    sql = """SELECT support, support_reason, stances FROM current_items
        WHERE item_id = :item AND support_reason IS NOT NULL"""
    row = run(connection, sql, item=item_id).first()
    return load_check(*row) if row else None


def load_check(support: str | None, reason: str, studies: Mapping[str, Any]) -> ClaimCheck:
    judged = {int(pmid): ClaimJudgement(Stance(s), *rest) for pmid, (s, *rest) in studies.items()}
    return ClaimCheck(Support(support) if support else None, reason, judged)
