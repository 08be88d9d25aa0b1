"""What a job that reads with a language model keeps: its model, its estimate and its pauses."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection

from evgrade.domain.findings.appraisal import DEFAULT_READER
from evgrade.store.database import numbers, run


class ReaderState(NamedTuple):
    cancelled: bool
    error: str | None  # that has stopped its requests, until it is retried
    sends_new_wording: bool  # a person chose the model for this job, which is no regrade


def state(connection: Connection, job_id: int) -> ReaderState:
    sql = "SELECT cancelled_at IS NOT NULL, reader_error, reader_chosen FROM jobs WHERE id = :job"
    row = run(connection, sql, job=job_id).first()
    return ReaderState(*row) if row else ReaderState(True, None, False)


def readers_of_items(
    connection: Connection, collection_id: int, item_ids: Collection[int]
) -> dict[tuple[str, str | None], list[int]]:
    """Group items by the reader and the model of their last job.

    A dry run does not count, nor does a job that chose a language model and was cancelled in time.
    """
    rows = run(
        connection,
        """SELECT DISTINCT ON (i.item_id) i.item_id, j.reader, j.reader_model
        FROM jobs j JOIN job_items i ON i.job_id = j.id
        WHERE j.collection_id = :collection AND NOT j.trial
            AND j.id >= (SELECT min(id) FROM jobs
                         WHERE collection_id = :collection AND reader <> :default)
            AND i.item_id IN (SELECT unnest(CAST(:ids AS bigint[])))
            AND (j.cancelled_at IS NULL OR j.reader = :default OR EXISTS (
                SELECT FROM predictions p WHERE (p.job_id, p.position) = (j.id, i.position)))
        ORDER BY i.item_id, j.id DESC""",
        collection=collection_id,
        default=DEFAULT_READER,
        ids=numbers(item_ids),
    )
    reader_of = {item_id: (reader, model) for item_id, reader, model in rows}
    groups = defaultdict(list)
    for item_id in item_ids:
        groups[reader_of.get(item_id, (DEFAULT_READER, None))].append(item_id)
    return groups


def set_estimate(connection: Connection, job_id: int, requests: int) -> None:
    sql = "UPDATE jobs SET requests_needed = :requests WHERE id = :job"
    run(connection, sql, job=job_id, requests=requests)


def stop(connection: Connection, job_id: int, error: str) -> None:
    """Make the job's other requests fail at once, so that each does not wait out the outage."""
    run(
        connection, "UPDATE jobs SET reader_error = :error WHERE id = :job", job=job_id, error=error
    )


def pause_until_tomorrow(connection: Connection, job_id: int) -> None:
    tomorrow = "date_trunc('day', now(), 'UTC') + interval '24 hours'"
    run(connection, f"UPDATE jobs SET reader_after = {tomorrow} WHERE id = :job", job=job_id)


def reopen(connection: Connection, job_id: int, model: str | None) -> None:
    """Let a job ask again, of today's model if there is one."""
    run(
        connection,
        """UPDATE jobs SET reader_error = NULL, reader_after = NULL,
            reader_model = coalesce(:model, reader_model)
        WHERE id = :job AND reader_model IS NOT NULL""",
        job=job_id,
        model=model,
    )
    sql = "UPDATE reader_requests SET error = NULL WHERE job_id = :job AND error IS NOT NULL"
    run(connection, sql, job=job_id)
