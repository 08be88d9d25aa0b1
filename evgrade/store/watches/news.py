"""The studies that were found for items, with each one's impact."""

from collections.abc import Collection, Sequence
from enum import StrEnum, auto
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection

from evgrade.domain.claims import Support
from evgrade.domain.findings.appraisal import Design
from evgrade.domain.review.history import ItemDecisions
from evgrade.domain.watches import Alert, News, NewsStatus, SeenStudy
from evgrade.store.database import numbers, run
from evgrade.store.review import history
from evgrade.store.review.study_decisions import refresh_alerts

_AWAITING = "status IN ('open', 'missing')"
_ALERTING = "(status = 'missing' OR status = 'open' AND alerts <> '{}')"
_CHOSEN = f"""n.collection_id = coalesce(:collection_id, n.collection_id)
    AND n.item_id = coalesce(:item_id, n.item_id) AND (:everything OR {_AWAITING})
    AND (NOT :only_alerts OR alerts <> '{{}}' OR status = 'missing')"""


class NewsSource(StrEnum):
    """How a study became news: by its similarity, a watch's query or a person's decision."""

    ARRIVAL = auto()
    QUERY = auto()
    PERSON = auto()


class StudyImpact(NamedTuple):
    """What a study would mean for an item: a row of `news`, less how and when it was found."""

    item_id: int
    pmid: int
    revision: int
    job_id: int | None
    input_version: int | None
    model_id: int
    content_id: int
    closeness: float
    design: Design
    level: int | None
    grade: str | None
    grade_if_added: str | None
    alerts: Sequence[Alert]
    why: Sequence[str]
    rating: str | None = None
    rating_if_added: str | None = None


class NewsSelection(NamedTuple):
    collection_id: int | None = None
    item_id: int | None = None
    everything: bool = False
    only_alerts: bool = False


def save(connection: Connection, impacts: Sequence[StudyImpact], source: NewsSource) -> list[bool]:
    """Store or update news, and say for each new piece whether it is an alert."""
    columns = ", ".join(StudyImpact._fields)
    replaced = ", ".join(f"{name} = excluded.{name}" for name in StudyImpact._fields[2:])
    rows = run(
        connection,
        f"""INSERT INTO news (source, {columns}) SELECT :source, {columns}
        FROM json_populate_recordset(NULL::news, CAST(:rows AS json)) given
        WHERE EXISTS (SELECT FROM items WHERE id = given.item_id FOR KEY SHARE)
        ORDER BY item_id, pmid
        ON CONFLICT (item_id, pmid) DO UPDATE SET {replaced}
        RETURNING xmax = 0, alerts <> '{{}}'""",
        source=source,
        rows=orjson.dumps([each._asdict() for each in impacts]).decode(),
    ).all()
    refresh_alerts(connection, {each.item_id for each in impacts})
    return [alerting for new, alerting in rows if new]


def items_ever_alerted(connection: Connection) -> list[int]:
    sql = """SELECT item_id FROM news WHERE alerts <> '{}'
        UNION SELECT item_id FROM study_decisions WHERE accepted"""
    return list(run(connection, sql).scalars())


def known(connection: Connection, item_ids: Collection[int]) -> set[tuple[int, int]]:
    """Find the pairs of item and PMID that have already been news for these items."""
    sql = "SELECT item_id, pmid FROM news WHERE item_id = ANY(CAST(:ids AS bigint[]))"
    return {(row[0], row[1]) for row in run(connection, sql, ids=numbers(item_ids))}


def outdated(connection: Connection, item_id: int | None = None) -> list[tuple[int, int]]:
    """List the undecided pairs of item and PMID that have changed since they were assessed."""
    rows = run(
        connection,
        f"""SELECT item_id, pmid FROM current_news
        WHERE item_id = coalesce(:item, item_id) AND outdated AND {_AWAITING} ORDER BY 1, 2""",
        item=item_id,
    )
    return [(row[0], row[1]) for row in rows]


def load_by_priority(
    connection: Connection, choice: NewsSelection, limit: int | None, offset: int
) -> list[News]:
    """Load a page of news, alerts first and then the latest."""
    return _load(connection, _CHOSEN, **choice._asdict(), limit=limit, offset=offset)


def load_after(
    connection: Connection, choice: NewsSelection, after: tuple[int, int], limit: int
) -> list[News]:
    """Load the page of news that follows a pair of item id and PMID."""
    rows = run(
        connection,
        f"""SELECT item_id, pmid FROM current_news n
        WHERE {_CHOSEN} AND (item_id, pmid) > (:item, :pmid) ORDER BY 1, 2 LIMIT :limit""",
        **choice._asdict(),
        item=after[0],
        pmid=after[1],
        limit=limit,
    )
    found = load_pairs(connection, [(item_id, pmid) for item_id, pmid in rows])
    return sorted(found, key=lambda each: (each.item_id, each.pmid))


def load_pairs(connection: Connection, pairs: Collection[tuple[int, int]]) -> list[News]:
    return _load(
        connection,
        """(n.item_id, n.pmid) IN (
            SELECT * FROM unnest(CAST(:ids AS bigint[]), CAST(:pmids AS int[])))""",
        ids=numbers(item_id for item_id, _ in pairs),
        pmids=numbers(pmid for _, pmid in pairs),
        limit=None,
        offset=0,
    )


def _load(connection: Connection, condition: str, **parameters: Any) -> list[News]:
    rows = run(
        connection,
        f"""SELECT n.*, c.name AS collection, r.title, r.year,
            (SELECT support FROM item_states WHERE item_id = n.item_id) FROM current_news n
        JOIN collections c ON c.id = n.collection_id
        JOIN publication_revisions r ON r.id = n.content_id
        WHERE {condition}
        ORDER BY {_ALERTING} DESC, CAST(found_at AS date) DESC, closeness DESC, n.item_id, n.pmid
        LIMIT :limit OFFSET :offset""",
        **parameters,
    ).all()
    items = history.load_items(connection, {row.item_id for row in rows})
    return [_row_to_news(row, items[row.item_id]) for row in rows]


def _row_to_news(row: Any, item: ItemDecisions) -> News:
    status = NewsStatus(row.status)
    decision, cited = item.studies.get(row.pmid), status in (NewsStatus.ACCEPTED, NewsStatus.CITED)
    return News(
        row.collection, row.name, row.item_id, row.pmid, row.title, row.year, Design(row.design),
        row.level, status, tuple(map(Alert, row.alerts)), row.grade, row.grade_if_added,
        tuple(row.why), row.outdated and status.awaits_person, row.found_at, decision,
        SeenStudy.of(item, row.pmid, row.content_id), None if cited else item.human_grade,
        row.rating, row.rating_if_added, row.support and Support(row.support),
    )  # fmt: skip
