"""Collections at a glance."""

from sqlalchemy import Connection

from evgrade.domain.advice import Remedy
from evgrade.domain.browsing import LARGEST_ID, CollectionMix
from evgrade.domain.errors import NotFound
from evgrade.domain.jobs import Job
from evgrade.store.grading import collection_counts
from evgrade.store.grading.items import find_collection
from evgrade.store.jobs import jobs


def list_mixes(connection: Connection, after: str = "", limit: int = 50) -> list[CollectionMix]:
    """By name, from the one that follows `after`."""
    return collection_counts.mixes_after(connection, after, limit)


def mix_of(connection: Connection, name: str) -> CollectionMix:
    for mix in collection_counts.mix_of(connection, find_collection(connection, name)):
        return mix
    raise NotFound("The collection was deleted meanwhile.", remedy=Remedy.LIST_COLLECTIONS)


def count_to_review(connection: Connection, name: str | None) -> int:
    return collection_counts.count_to_review(connection, id_of(connection, name))


def latest_jobs(
    connection: Connection, name: str | None = None, before: int | None = None, limit: int = 25
) -> list[Job]:
    ids = collection_counts.latest_job_ids(
        connection, id_of(connection, name), before or LARGEST_ID, limit
    )
    return [job for job_id in ids for job in jobs.newest_first(connection, job_id)]


def latest_draft(connection: Connection, name: str) -> Job | None:
    """The job of the file that was last uploaded into it."""
    job_id = collection_counts.latest_upload_job_id(connection, find_collection(connection, name))
    return jobs.get(connection, job_id) if job_id else None


def id_of(connection: Connection, name: str | None) -> int | None:
    return find_collection(connection, name) if name else None
