"""The ledger of requests to a language model, which holds every process to the same limits."""

import hashlib
from collections.abc import Collection
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection

from evgrade.domain.findings.reader_check import ReaderCheck
from evgrade.store.database import Lock, lock_until_commit, run

_TODAY = "date_trunc('day', now(), 'UTC')"
# A killed process has no session left, so nobody waits for what it was doing.
_HOLDER_LIVES = "holder IN (SELECT application_name FROM pg_stat_activity)"
_CHECK_WAITS = f"result IS NULL AND NOT coalesce({_HOLDER_LIVES}, false)"


class Request(NamedTuple):
    job_id: int | None  # None for a check
    url: str
    model: str
    question: bytes
    wording: str | None


class Load(NamedTuple):
    """What all processes have asked of the model."""

    open: int
    open_tokens: int  # held back for those
    same_is_open: bool
    tokens_today: int  # with what is held back


def earlier(connection: Connection, request: Request) -> tuple[str | None, str | None]:
    """Give the stored answer to the same question, or else the error that it gave this job."""
    row = run(
        connection,
        """SELECT answer, error FROM reader_requests WHERE question = :question AND model = :model
            AND (answer IS NOT NULL OR error IS NOT NULL AND job_id = :job_id)
        ORDER BY answer IS NULL, id LIMIT 1""",
        **request._asdict(),
    ).first()
    return (row.answer, row.error) if row else (None, None)


def lock_load(connection: Connection, request: Request) -> Load:
    """Count what is open and spent. No other request starts or ends until the transaction does."""
    lock_until_commit(connection, Lock.READER_REQUESTS)
    row = run(
        connection,
        f"""SELECT count(*), coalesce(sum(tokens), 0), count(*) FILTER (WHERE question = :question)
        FROM reader_requests WHERE open_until > clock_timestamp() AND {_HOLDER_LIVES}""",
        question=request.question,
    ).one()
    return Load(row[0], row[1], row[2] > 0, tokens_today(connection))


def tokens_today(connection: Connection) -> int:
    sql = f"SELECT coalesce(sum(tokens), 0) FROM reader_requests WHERE sent_at >= {_TODAY}"
    return int(run(connection, sql).scalar_one())


def begin(connection: Connection, request: Request, tokens: int, seconds: float) -> int:
    """Record a request that is about to be sent, at the most that it can cost, and give its id."""
    return run(
        connection,
        """INSERT INTO reader_requests
            (job_id, url, model, question, wording, tokens, holder, open_until)
        VALUES (:job_id, :url, :model, :question, :wording, :tokens,
            current_setting('application_name'), clock_timestamp() + :seconds * interval '1 second')
        RETURNING id""",
        **request._asdict() | {"wording": request.wording and _digest(request.wording)},
        tokens=tokens,
        seconds=seconds,
    ).scalar_one()


def finish(
    connection: Connection, request_id: int, tokens: int, answer: str | None, error: str | None
) -> None:
    lock_until_commit(connection, Lock.READER_REQUESTS)
    run(
        connection,
        """UPDATE reader_requests SET open_until = NULL, tokens = :tokens, answer = :answer,
            error = :error WHERE id = :id""",
        id=request_id,
        tokens=tokens,
        answer=answer,
        error=error,
    )


def sent_before(connection: Connection, url: str, wordings: Collection[str]) -> set[str]:
    """The recommendations, among these, that this address has been sent."""
    by_digest = {_digest(each): each for each in wordings}
    sql = """SELECT DISTINCT wording FROM reader_requests
        WHERE url = :url AND tokens > 0 AND wording = ANY(CAST(:digests AS bytea[]))"""
    found = run(connection, sql, url=url, digests=list(by_digest))
    return {by_digest[each] for each in found.scalars()}


def _digest(wording: str) -> bytes:
    return hashlib.sha256(wording.encode()).digest()


def queue_check(connection: Connection) -> None:
    """Ask the workers for a check, unless one is waiting or running."""
    sql = """INSERT INTO reader_checks (result)
        SELECT NULL WHERE NOT EXISTS (SELECT FROM reader_checks WHERE result IS NULL)"""
    run(connection, sql)


def count_waiting_checks(connection: Connection) -> int:
    return run(connection, f"SELECT count(*) FROM reader_checks WHERE {_CHECK_WAITS}").scalar_one()


def claim_check(connection: Connection) -> bool:
    sql = f"""UPDATE reader_checks SET holder = current_setting('application_name')
        WHERE {_CHECK_WAITS}"""
    return bool(run(connection, sql).rowcount)


def save_check(connection: Connection, check: ReaderCheck) -> None:
    """Store a check, which answers any that was asked for."""
    run(connection, "DELETE FROM reader_checks WHERE result IS NULL")
    sql = "INSERT INTO reader_checks (result) VALUES (CAST(:result AS jsonb))"
    run(connection, sql, result=msgspec.json.encode(check).decode())


def latest_check(connection: Connection, url: str, model: str) -> tuple[ReaderCheck | None, bool]:
    """Give this model's last check at this address, and whether another has been asked for."""
    result, queued = run(
        connection,
        """SELECT (SELECT result FROM reader_checks
                   WHERE (result ->> 'url', result ->> 'model') = (:url, :model)
                   ORDER BY id DESC LIMIT 1),
            EXISTS (SELECT FROM reader_checks WHERE result IS NULL)""",
        url=url,
        model=model,
    ).one()
    return msgspec.convert(result, ReaderCheck | None), queued
