"""Giving a foreground job to the workers."""

from sqlalchemy import Connection

from evgrade.store.database import run


def leave_to_workers(connection: Connection, job_id: int) -> None:
    run(connection, "UPDATE jobs SET foreground = false WHERE id = :job AND foreground", job=job_id)
