"""Collections' scales, and the ratings that are stored beside predictions."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection

from evgrade.domain.ratings import NOT_CHECKED, SORT, Rating, RatingCounts
from evgrade.domain.review.causes import ReviewCause
from evgrade.scales.registry import get_scale
from evgrade.store.database import copy_rows, numbers, run
from evgrade.store.grading.collection_locks import hold_off_decisions

_DECODER = msgspec.json.Decoder(Rating, dec_hook=lambda _, name: get_scale(name).terms)
# Doubts about SORT's letter are no cause to review an item that is audited on another scale.
_SORTS_DOUBTS = [ReviewCause.CLOSE_CALL, ReviewCause.MODEL_AND_RULES_DISAGREE]
_CURRENT = "item_states s JOIN ratings r USING (job_id, position)"
# A list's filters, on a row `r` of ratings.
FILTERS = f"""coalesce(coalesce(r.value, '{NOT_CHECKED}') = :rating, true)
    AND coalesce(coalesce(r.claimed, '') = :claimed_rating, true)"""


class UnratedItem(NamedTuple):
    """An item of a job that has its prediction, and awaits its rating."""

    position: int
    item_id: int
    name: str
    wording: str | None
    judgement_ids: list[int]


def scale_of(connection: Connection, collection: str) -> str | None:
    """The scale that a collection remembers, if it exists and was ever given one."""
    sql = "SELECT scale FROM collections WHERE name = :name"
    return run(connection, sql, name=collection).scalar()


def set_scale(connection: Connection, collection_id: int, scale: str) -> None:
    """Set a locked collection's scale. A change puts its results out of date."""
    sql = "SELECT scale FROM collections WHERE id = :id"
    if run(connection, sql, id=collection_id).scalar() != scale:
        hold_off_decisions(connection, collection_id)  # they lock the same rows in the other order
        sql = "UPDATE collections SET scale = :scale WHERE id = :id"
        run(connection, sql, scale=scale, id=collection_id)


def scales_of_items(connection: Connection, item_ids: Collection[int]) -> dict[int, str]:
    """The scale of each of these items whose collection's is not SORT."""
    sql = """SELECT i.id, scale FROM items i JOIN collections c ON c.id = collection_id
        WHERE i.id = ANY(CAST(:ids AS bigint[])) AND scale <> :sort"""
    return {row.id: row.scale for row in run(connection, sql, ids=numbers(item_ids), sort=SORT)}


def unrated(connection: Connection, job_id: int, first: int, last: int) -> list[UnratedItem]:
    rows = run(
        connection,
        """SELECT position, i.id, i.name,
            coalesce(j.recommendation, i.recommendation, j.question, i.question),
            judgements_in_force(i.id)
        FROM job_items j JOIN predictions p USING (job_id, position),
            LATERAL (SELECT * FROM items WHERE id = j.item_id LIMIT 1) i
        WHERE job_id = :job AND j.position BETWEEN :first AND :last
            AND p.position BETWEEN :first AND :last
            AND NOT EXISTS (SELECT FROM ratings WHERE (job_id, position) = (:job, j.position))""",
        job=job_id,
        first=first,
        last=last,
    )
    return [UnratedItem(*row) for row in rows]


def save(connection: Connection, job_id: int, rated: Sequence[tuple[UnratedItem, Rating]]) -> None:
    """Store ratings with this transaction's predictions, and give those their review causes."""
    copy_rows(
        connection,
        """ratings (job_id, position, judgement_ids, scale, value, range, claimed, reason, domains,
        stated_by, profile)""",
        (
            (
                *(job_id, item.position, numbers(item.judgement_ids), r.scale, r.value),
                *(list(r.range), r.claimed, r.reason, _json(r.domains), r.stated_by),
                r.profile and _json(r.profile),
            )
            for item, r in rated
        ),
    )
    causes = [
        {"position": item.position, "causes": _review_causes(rating)} for item, rating in rated
    ]
    run(
        connection,
        """WITH changed AS (
            UPDATE predictions p SET review_causes = given.causes || ARRAY(
                SELECT cause FROM unnest(p.review_causes) AS cause WHERE cause <> ALL(:doubts))
            FROM json_to_recordset(CAST(:causes AS json)) AS given(position int, causes text[])
            WHERE p.job_id = :job AND p.position = given.position
                AND p.position BETWEEN :first AND :last
                AND (given.causes <> '{}' OR p.review_causes && CAST(:doubts AS text[]))
            RETURNING p.item_id, p.review_causes)
        UPDATE item_states s SET model_causes = changed.review_causes FROM changed
        WHERE s.item_id = changed.item_id AND s.job_id = :job""",
        job=job_id,
        first=min((item.position for item, _ in rated), default=0),
        last=max((item.position for item, _ in rated), default=0),
        causes=_json(causes),
        doubts=list(map(str, _SORTS_DOUBTS)),
    )


def _review_causes(rating: Rating) -> list[ReviewCause]:
    causes = [ReviewCause.RATING_DISPUTED] if rating.is_disputed else []
    lapsed = rating.profile and rating.profile.lapsed
    return [*causes, ReviewCause.JUDGEMENT_LAPSED] if lapsed else causes


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def of_job(connection: Connection, job_id: int, first: int, last: int) -> dict[str, Rating]:
    """Load a job's ratings in a range of positions, by the item's name."""
    rows = run(
        connection,
        """SELECT (SELECT name FROM items WHERE id = j.item_id), to_json(r)::text
        FROM ratings r JOIN job_items j USING (job_id, position)
        WHERE job_id = :job AND r.position BETWEEN :first AND :last
            AND j.position BETWEEN :first AND :last""",
        job=job_id,
        first=first,
        last=last,
    )
    return {name: _DECODER.decode(stored) for name, stored in rows}


def of_items(connection: Connection, item_ids: Collection[int]) -> dict[tuple[int, str], Rating]:
    """Load items' current ratings, by each one's id and name."""
    rows = run(
        connection,
        f"""SELECT item_id, (SELECT name FROM items WHERE id = item_id), to_json(r)::text
        FROM {_CURRENT} WHERE item_id = ANY(CAST(:ids AS bigint[]))""",
        ids=numbers(item_ids),
    )
    return {(item_id, name): _DECODER.decode(stored) for item_id, name, stored in rows}


def counts(connection: Connection, collection: str, scale: str) -> RatingCounts:
    """Count a collection's current ratings on a scale, by what is claimed and what was found."""
    rows = run(
        connection,
        f"""SELECT claimed, value, range, count(*) FROM {_CURRENT}
        WHERE collection_id = (SELECT id FROM collections WHERE name = :name) AND scale = :scale
        GROUP BY 1, 2, 3""",
        name=collection,
        scale=scale,
    )
    counted = RatingCounts(get_scale(scale).terms, Counter(), Counter())
    for claimed, value, values, count in rows:
        counted.add(Rating(counted.terms, value, tuple(values), claimed, ""), count)
    return counted


def matching(
    connection: Connection,
    rating: str | None,
    claimed_rating: str | None,
    collection_id: int | None,
    limit: int,
) -> set[int]:
    """Find up to `limit` items whose current rating passes a list's filters, in no order."""
    rows = run(
        connection,
        f"""SELECT item_id FROM {_CURRENT} WHERE {FILTERS}
        {"AND collection_id = :collection" if collection_id else ""} LIMIT :limit""",
        rating=rating,
        claimed_rating=claimed_rating,
        collection=collection_id,
        limit=limit,
    )
    return set(rows.scalars())
