"""Collections' numbers of items by grade, from the tallies, and their latest jobs."""

from sqlalchemy import Connection

from evgrade.domain.grading.item_views import CollectionCounts, CurrentGrade
from evgrade.domain.ratings import SORT
from evgrade.store.database import run
from evgrade.store.grading import ratings

_MIXES = """SELECT name, created_at, items, coalesce(scale, 'sort'), {inactive}, t.*
FROM ({chosen}) c, LATERAL (
    SELECT sum(items) FILTER (WHERE grade = 'A'), sum(items) FILTER (WHERE grade = 'B'),
        sum(items) FILTER (WHERE grade = 'C'),
        sum(items) FILTER (WHERE grade IS NULL AND month IS NOT NULL),
        sum(items) FILTER (WHERE needs_review)
    FROM tallies WHERE collection_id = c.id) t ORDER BY name"""
_INACTIVE = """(SELECT json_object_agg(model, items ORDER BY model) FROM (
    SELECT model, sum(items) AS items FROM tallies JOIN named_models m ON m.id = model_id
    WHERE collection_id = c.id AND coalesce(c.scale, 'sort') = 'sort'
        AND model_id <> (SELECT model_id FROM activations ORDER BY id DESC LIMIT 1)
    GROUP BY model HAVING sum(items) > 0) by_model)"""


def counts_after(connection: Connection, name: str, limit: int) -> list[CollectionCounts]:
    chosen = "SELECT * FROM collections WHERE name > :name ORDER BY name LIMIT :limit"
    return _counts(connection, chosen, name=name, limit=limit)


def counts_of(connection: Connection, collection_id: int) -> list[CollectionCounts]:
    return _counts(connection, "SELECT * FROM collections WHERE id = :id", id=collection_id)


def count_to_review(connection: Connection, collection_id: int | None) -> int:
    sql = f"""SELECT sum(items) FROM tallies WHERE needs_review
        {"AND collection_id = :id" if collection_id else ""}"""
    return int(run(connection, sql, id=collection_id).scalar() or 0)


def latest_job_ids(
    connection: Connection, collection_id: int | None, before: int, limit: int
) -> list[int]:
    sql = f"""SELECT id FROM jobs WHERE id < :before
        {"AND collection_id = :id" if collection_id else ""} ORDER BY id DESC LIMIT :limit"""
    return list(run(connection, sql, id=collection_id, before=before, limit=limit).scalars())


def _counts(connection: Connection, chosen: str, **values: object) -> list[CollectionCounts]:
    mixes = []
    rows = run(connection, _MIXES.format(chosen=chosen, inactive=_INACTIVE), **values).all()
    for name, created_at, items, scale, inactive, *sums in rows:
        *counts, to_review = (int(each or 0) for each in sums)
        grades = dict(zip(CurrentGrade, counts, strict=True))
        rated = None if scale == SORT else ratings.counts(connection, name, scale)
        mixes.append(
            CollectionCounts(
                name, created_at, items, grades, to_review, scale, rated, inactive or {}
            )
        )
    return mixes


def latest_upload_job_id(connection: Connection, collection_id: int) -> int | None:
    sql = "SELECT max(job_id) FROM uploads JOIN jobs j ON j.id = job_id WHERE collection_id = :id"
    return run(connection, sql, id=collection_id).scalar()
