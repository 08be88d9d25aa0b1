"""Collections' numbers of items by grade, and their latest jobs."""

from sqlalchemy import Connection

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import NotFound
from evgrade.domain.grading.item_views import LARGEST_ID, CollectionCounts
from evgrade.domain.jobs import Job
from evgrade.store.grading import collection_counts
from evgrade.store.grading.items import find_collection
from evgrade.store.jobs import jobs


def list_counts(connection: Connection, after: str = "", limit: int = 50) -> list[CollectionCounts]:
    """List collections with their counts, by name, from the one that follows `after`."""
    return collection_counts.counts_after(connection, after, limit)


def counts_of(connection: Connection, name: str) -> CollectionCounts:
    for mix in collection_counts.counts_of(connection, find_collection(connection, name)):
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
    """Give the job of the file that was last uploaded into a collection."""
    job_id = collection_counts.latest_upload_job_id(connection, find_collection(connection, name))
    return jobs.get(connection, job_id) if job_id else None


def id_of(connection: Connection, name: str | None) -> int | None:
    """Give a collection's id, or None for no name, which means all collections."""
    return find_collection(connection, name) if name else None
