"""The record of nightly runs, with one row for each night."""

from datetime import date

from sqlalchemy import Connection

from evgrade.store.database import run

MAX_ATTEMPTS = 3


def is_due(connection: Connection, night: date, pause: float) -> bool:
    """Whether this night's run should start.

    One that failed or died is due again `pause` seconds after it started.
    """
    return not run(
        connection,
        """SELECT count(*) FROM nightly_runs WHERE night > :night OR night = :night AND (
            status = 'done' OR attempts >= :most
            OR started_at > now() - :pause * interval '1 second')""",
        night=night,
        most=MAX_ATTEMPTS,
        pause=pause,
    ).scalar_one()


def begin(connection: Connection, night: date) -> None:
    """Record that the night's run has started.

    The caller holds the nightly lock, so any run still marked as running has died.
    """
    run(
        connection,
        """UPDATE nightly_runs SET status = 'failed', summary = 'The process died.'
        WHERE status = 'running'""",
    )
    run(
        connection,
        """INSERT INTO nightly_runs (night, status, attempts) VALUES (:night, 'running', 1)
        ON CONFLICT (night) DO UPDATE SET status = 'running', started_at = now(),
            attempts = nightly_runs.attempts + 1, summary = NULL, finished_at = NULL""",
        night=night,
    )


def end(connection: Connection, night: date, status: str, summary: str) -> None:
    """Record how the night's run ended."""
    run(
        connection,
        """UPDATE nightly_runs SET status = :status, summary = :summary, finished_at = now()
        WHERE night = :night""",
        night=night,
        status=status,
        summary=summary,
    )
