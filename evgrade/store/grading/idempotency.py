"""The keys under which programs have submitted. A key goes when its job does."""

from typing import NamedTuple

from sqlalchemy import Connection

from evgrade.store.database import run


class Earlier(NamedTuple):
    job_id: int
    request_digest: bytes


def find(connection: Connection, person_id: int, key: str) -> Earlier | None:
    row = run(
        connection,
        """SELECT job_id, request_digest FROM accounts.submission_keys
        WHERE person_id = :person AND key = :key""",
        person=person_id,
        key=key,
    ).first()
    return Earlier(*row) if row else None


def claim(connection: Connection, person_id: int, key: str, digest: bytes, job_id: int) -> bool:
    """Store a key for a job, and say whether it was free.

    It waits for a transaction that is claiming the same key.
    """
    added = run(
        connection,
        """INSERT INTO accounts.submission_keys (person_id, key, request_digest, job_id)
        VALUES (:person, :key, :digest, :job) ON CONFLICT DO NOTHING""",
        person=person_id,
        key=key,
        digest=digest,
        job=job_id,
    )
    return bool(added.rowcount)
