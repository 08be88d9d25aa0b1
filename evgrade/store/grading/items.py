"""Collections, and the evidence items in them."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import InputError, NotFound
from evgrade.domain.items import Citation, CollectionSummary, EvidenceItem
from evgrade.store.database import copy_rows, run

MAX_COLLECTION_NAME = 255


class Saved(NamedTuple):
    total: int
    new: int
    changed: int


def dump_citations(citations: Sequence[Citation]) -> str:
    """As JSON. A citation that is just a PMID, as nearly all are, is stored as that number."""
    parts = (c.text if c.pmid and c.text == str(c.pmid) else json.dumps(c) for c in citations)
    return "[" + ",".join(parts) + "]"


def load_citations(stored: Sequence[Any]) -> list[Citation]:
    return [Citation(str(c), c) if isinstance(c, int) else Citation(*c) for c in stored]


def lock_collection(connection: Connection, name: str) -> int:
    """Make it if it is new. Submissions to one collection take turns."""
    if not name.strip() or len(name) > MAX_COLLECTION_NAME or not name.isprintable():
        raise InputError(
            f"A collection's name has 1 to {MAX_COLLECTION_NAME} printable characters.",
            remedy=Remedy.NAME_COLLECTION,
        )
    run(connection, "INSERT INTO collections (name) VALUES (:n) ON CONFLICT DO NOTHING", n=name)
    sql = "SELECT id FROM collections WHERE name = :name FOR NO KEY UPDATE"
    return run(connection, sql, name=name).scalar_one()


def find_collection(connection: Connection, name: str) -> int:
    found = run(connection, "SELECT id FROM collections WHERE name = :name", name=name).scalar()
    if found is None:
        raise NotFound(f"There is no collection {name!r}.", remedy=Remedy.LIST_COLLECTIONS)
    return found


def save(
    connection: Connection, collection_id: int, items: Iterable[EvidenceItem], *, claims: bool
) -> Saved:
    """Store items, and leave them as given in the temporary table `incoming`.

    A file without questions does not erase stored ones. With `claims` off, the claimed grades and
    extra columns are left alone too.
    """
    run(connection, "DROP TABLE IF EXISTS pg_temp.incoming")
    run(
        connection,
        """CREATE TEMPORARY TABLE incoming (position int, name text, fingerprint bytea,
        citations json, question text, recommendation text, claimed_grade text, extra json)
        ON COMMIT DROP""",
    )
    total = copy_rows(connection, "incoming", (_row(*numbered) for numbered in enumerate(items)))
    run(connection, "ANALYZE incoming (name, position)")
    new, changed = run(
        connection,
        """WITH saved AS (
            INSERT INTO items AS old (collection_id, name, revision, fingerprint, question,
                                      recommendation, claimed_grade, extra)
            SELECT :collection, name, 1, fingerprint, question, recommendation,
                   CASE WHEN :claims THEN claimed_grade END, CASE WHEN :claims THEN extra END
            FROM incoming ORDER BY position
            ON CONFLICT (name, collection_id) DO UPDATE SET
                revision = old.revision + (old.fingerprint <> excluded.fingerprint)::int,
                fingerprint = excluded.fingerprint,
                question = coalesce(excluded.question, old.question),
                recommendation = coalesce(excluded.recommendation, old.recommendation),
                claimed_grade = CASE WHEN :claims THEN excluded.claimed_grade
                                     ELSE old.claimed_grade END,
                extra = CASE WHEN :claims THEN excluded.extra ELSE old.extra END
            WHERE (old.fingerprint, old.question, old.recommendation, old.claimed_grade,
                   old.extra::text) IS DISTINCT FROM (excluded.fingerprint, excluded.question,
                   excluded.recommendation, excluded.claimed_grade, excluded.extra::text)
            RETURNING id, name, revision
        ), revised AS (
            INSERT INTO item_revisions (item_id, revision, citations)
            SELECT id, revision, citations FROM saved JOIN incoming USING (name)
            ON CONFLICT DO NOTHING RETURNING revision
        )
        SELECT count(*) FILTER (WHERE revision = 1), count(*) FILTER (WHERE revision > 1)
        FROM revised""",
        collection=collection_id,
        claims=claims,
    ).one()
    return Saved(total, new, changed)


def _row(position: int, item: EvidenceItem) -> tuple[Any, ...]:
    # Another order or spelling of the same citations is no change.
    cited = "\n".join(sorted(str(pmid or doi or text) for text, pmid, doi in item.citations))
    return (
        position,
        item.id,
        hashlib.sha256(cited.encode()).digest()[:12],
        dump_citations(item.citations),
        item.question,
        item.recommendation,
        item.claimed_grade,
        json.dumps(dict(item.extra)) if item.extra else None,
    )


def list_collections(connection: Connection) -> list[CollectionSummary]:
    rows = run(
        connection,
        """SELECT name, (SELECT count(*) FROM items WHERE collection_id = c.id) AS items,
            (SELECT count(*) FROM jobs WHERE collection_id = c.id) AS jobs,
            (SELECT count(*) FROM labels JOIN items ON items.id = item_id
             WHERE collection_id = c.id) AS labels, created_at
        FROM collections c ORDER BY name""",
    )
    return [CollectionSummary(*row) for row in rows]


def delete_collection(connection: Connection, collection_id: int) -> None:
    for sql in (
        "DELETE FROM chunks USING jobs WHERE jobs.id = job_id AND collection_id = :id",
        "DELETE FROM predictions USING jobs WHERE jobs.id = job_id AND collection_id = :id",
        "DELETE FROM collections WHERE id = :id",
    ):
        run(connection, sql, id=collection_id)
