"""People's grades."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, insert

from evgrade.domain.review import LabelledItem, ReviewCause, ReviewEntry
from evgrade.store.database import run
from evgrade.store.grading.items import load_citations
from evgrade.store.tables.review import Label


class Target(NamedTuple):
    """An item that a label may be for, and its latest label."""

    item_id: int
    name: str
    collection: str
    revision: int
    grade: str | None
    label_revision: int | None
    questioned: bool  # a cited record was retracted or deleted after the label


class Entry(NamedTuple):
    item_id: int
    revision: int
    grade: str | None
    labelled_by: str
    why: str | None


def find_targets(connection: Connection, names: Sequence[str]) -> list[Target]:
    rows = run(
        connection,
        """SELECT item_id, name, collection, revision, label_grade, label_revision,
            coalesce(withdrawn_at > labelled_at, false)
        FROM current_items WHERE name = ANY(:names) ORDER BY collection""",
        names=list(names),
    )
    return [Target(*row) for row in rows]


def append(connection: Connection, entries: Sequence[Entry]) -> None:
    if entries:
        connection.execute(insert(Label), [entry._asdict() for entry in entries])


def standing(connection: Connection, collection_ids: Sequence[int] = ()) -> list[LabelledItem]:
    """Labels that are neither withdrawn nor stale, in the order that their items arrived."""
    rows = run(
        connection,
        """SELECT l.id, i.id, i.name, l.grade, r.citations, i.question, i.recommendation
        FROM (SELECT DISTINCT ON (item_id) * FROM labels ORDER BY item_id, id DESC) l
        JOIN items i ON (i.id, i.revision) = (l.item_id, l.revision)
        JOIN item_revisions r ON (r.item_id, r.revision) = (l.item_id, l.revision)
        JOIN collections c ON c.id = i.collection_id
        WHERE l.grade IS NOT NULL AND (:all OR c.id = ANY(CAST(:ids AS bigint[])))
        ORDER BY i.id""",
        all=not collection_ids,
        ids=list(collection_ids),
    )
    return [
        LabelledItem(label_id, item_id, name, grade, load_citations(cited), question, advice)
        for label_id, item_id, name, grade, cited, question, advice in rows
    ]


def needing_review(
    connection: Connection, collection_id: int | None, limit: int | None
) -> Iterator[ReviewEntry]:
    """Labels in question and ungradable items first, then by the model's doubt."""
    rows = run(
        connection.execution_options(yield_per=2000),
        """SELECT collection, name AS id, c.revision, citations, question, recommendation,
            model_grade, claimed_grade, human_grade, greatest(p_a, p_b, p_c) AS confidence,
            review_causes, reason
        FROM current_items c JOIN item_revisions USING (item_id, revision)
        WHERE cardinality(review_causes) > 0
          AND collection_id = coalesce(:collection, collection_id)
        ORDER BY label_grade IS NULL, confidence NULLS FIRST, item_id LIMIT :limit""",
        collection=collection_id,
        limit=limit,
    )
    for row in rows:
        causes = [ReviewCause(cause) for cause in row.review_causes]
        cited = load_citations(row.citations)
        yield ReviewEntry(*row)._replace(citations=cited, review_causes=causes)
