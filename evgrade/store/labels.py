"""People's grades."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, insert

from evgrade.domain.items import Citation
from evgrade.store.database import run
from evgrade.store.items import load_citations
from evgrade.store.tables import Label


class Target(NamedTuple):
    """An item that a label may be for, and its latest label."""

    item_id: int
    name: str
    collection: str
    revision: int
    grade: str | None
    label_revision: int | None
    questioned: bool  # a cited record was retracted or deleted after the label


class Labelled(NamedTuple):
    label_id: int
    collection: str
    name: str
    grade: str
    citations: Sequence[Citation]
    question: str | None
    recommendation: str | None


def find_targets(connection: Connection, names: Sequence[str]) -> list[Target]:
    rows = run(
        connection,
        """SELECT item_id, name, collection, revision, label_grade, label_revision,
            coalesce(withdrawn_at > labelled_at, false)
        FROM current_items WHERE name = ANY(:names) ORDER BY collection""",
        names=list(names),
    )
    return [Target(*row) for row in rows]


def append(connection: Connection, entries: Sequence[Mapping[str, Any]]) -> None:
    if entries:
        connection.execute(insert(Label), entries)


def standing(connection: Connection, collection_ids: Sequence[int] = ()) -> list[Labelled]:
    """Labels that are neither withdrawn nor stale, in the order that their items arrived."""
    rows = run(
        connection,
        """SELECT l.id, c.name, i.name, l.grade, r.citations, i.question, i.recommendation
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
        Labelled(label_id, collection, name, grade, load_citations(cited), question, advice)
        for label_id, collection, name, grade, cited, question, advice in rows
    ]


def needing_review(
    connection: Connection, collection_id: int | None, limit: int | None
) -> Iterator[dict[str, Any]]:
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
    for row in rows.mappings():
        yield {**row, "citations": load_citations(row["citations"])}
