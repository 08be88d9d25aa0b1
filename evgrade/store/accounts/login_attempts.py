"""Failed sign-ins, counted here so that every web process knows of them."""

from datetime import timedelta

from sqlalchemy import Connection

from evgrade.store.database import run


def lock(connection: Connection, subject: bytes, remembered: timedelta) -> tuple[int, timedelta]:
    """Lock a name's or address's row, and give its failures and the time since the latest."""
    row = run(
        connection,
        """INSERT INTO accounts.sign_in_attempts AS a VALUES (:subject, 0, clock_timestamp())
        ON CONFLICT (subject) DO UPDATE
        SET failures = CASE WHEN a.latest_at < now() - :remembered THEN 0 ELSE a.failures END
        RETURNING failures, clock_timestamp() - latest_at""",
        subject=subject,
        remembered=remembered,
    ).one()
    return row[0], row[1]


def add_failure(connection: Connection, subject: bytes) -> None:
    sql = """UPDATE accounts.sign_in_attempts
        SET failures = failures + 1, latest_at = clock_timestamp() WHERE subject = :subject"""
    run(connection, sql, subject=subject)


def remove_failure(connection: Connection, subject: bytes) -> None:
    """Take back the failure that was counted ahead for an attempt that succeeded."""
    sql = """UPDATE accounts.sign_in_attempts SET failures = greatest(failures - 1, 0)
        WHERE subject = :subject"""
    run(connection, sql, subject=subject)


def forget(connection: Connection, subject: bytes) -> None:
    """Delete all failures of a name or address."""
    run(connection, "DELETE FROM accounts.sign_in_attempts WHERE subject = :s", s=subject)


def forget_older(connection: Connection, age: timedelta) -> None:
    """Delete the rows whose latest failure is older than `age`."""
    sql = """DELETE FROM accounts.sign_in_attempts WHERE subject IN (
        SELECT subject FROM accounts.sign_in_attempts WHERE latest_at < now() - :age
        FOR UPDATE SKIP LOCKED)"""
    run(connection, sql, age=age)
