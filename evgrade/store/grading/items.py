"""Collections, and the evidence items in them."""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from enum import Enum, auto
from functools import partial
from itertools import islice, starmap
from typing import Any, NamedTuple

from sqlalchemy import Connection

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import InputError, NotFound
from evgrade.domain.grading.items import Citation, CollectionSummary, EvidenceItem
from evgrade.domain.people.decisions import wording_digest
from evgrade.store.database import copy_rows, numbers, run
from evgrade.store.grading import states

MAX_COLLECTION_NAME = 255
_BATCH = 5000
StoredCitation = int | Citation  # one that is just a PMID, as nearly all are, is that number
_PLAIN_PMIDS = re.compile(r"[1-9][0-9]*(?:,[1-9][0-9]*)*").fullmatch
_OR_UPDATE = """ON CONFLICT (name, collection_id) DO UPDATE SET
    revision = old.revision + (old.fingerprint <> excluded.fingerprint)::int,
    fingerprint = excluded.fingerprint,
    question = coalesce(excluded.question, old.question),
    recommendation = coalesce(excluded.recommendation, old.recommendation),
    wording = coalesce(excluded.wording, old.wording),
    claimed_grade = CASE WHEN :claims THEN excluded.claimed_grade ELSE old.claimed_grade END,
    claimed_rating = CASE WHEN :claims THEN excluded.claimed_rating ELSE old.claimed_rating END,
    extra = CASE WHEN :claims THEN excluded.extra ELSE old.extra END"""
_DIFFERS = """old.fingerprint <> new.fingerprint
    OR coalesce(new.question, old.question) IS DISTINCT FROM old.question
    OR coalesce(new.recommendation, old.recommendation) IS DISTINCT FROM old.recommendation
    OR :claims AND (old.claimed_grade, old.claimed_rating, old.extra::text)
        IS DISTINCT FROM (new.claimed_grade, new.claimed_rating, new.extra::text)"""
# Without "+ 0", a collection too new for the statistics would be read whole for each row.
_STORED_ITEM = """LEFT JOIN LATERAL (SELECT * FROM items
    WHERE NOT :all_new AND name = new.name AND collection_id + 0 = :collection
    LIMIT 1) old ON true"""


class SaveCounts(NamedTuple):
    """How many items were saved, and how many of them were new or had other citations."""

    total: int
    new: int
    changed: int


class UpdateScope(Enum):
    """How much of a stored item a file may change."""

    ALL = auto()
    EVIDENCE = auto()  # not its claimed grade or rating, or its extra columns
    NOTHING = auto()  # nothing


class ItemName(NamedTuple):
    """An item's id, with its name and its collection's."""

    id: int
    name: str
    collection: str


def fingerprint(citations: Sequence[Citation]) -> bytes:
    """Hash a set of citations, whatever their order or spelling."""
    return _digest([str(pmid or doi or text) for text, pmid, doi in citations])


def _digest(cited: list[str]) -> bytes:
    return hashlib.sha256("\n".join(sorted(cited)).encode()).digest()[:12]


def fingerprint_at(connection: Connection, item_id: int, revision: int) -> bytes:
    """The fingerprint of an item's citations at one revision; empty if it had none such."""
    sql = "SELECT fingerprint FROM item_revisions WHERE item_id = :item AND revision = :revision"
    return run(connection, sql, item=item_id, revision=revision).scalar() or b""


def find_named(connection: Connection, names: Sequence[str]) -> list[ItemName]:
    """Find the items with these names, in any collection."""
    rows = run(
        connection,
        """SELECT i.id, i.name, c.name FROM items i JOIN collections c ON c.id = i.collection_id
        WHERE i.name = ANY(:names) ORDER BY c.name""",
        names=list(names),
    )
    return [ItemName(*row) for row in rows]


def dump_citations(citations: Sequence[Citation]) -> str:
    """Write citations as a JSON list of StoredCitation."""
    parts = (c.text if c.pmid and c.text == str(c.pmid) else json.dumps(c) for c in citations)
    return "[" + ",".join(parts) + "]"


def load_citations(stored: Iterable[Any]) -> list[Citation]:
    return [Citation(str(c), c) if isinstance(c, int) else Citation(*c) for c in stored]


def lock_collection(connection: Connection, name: str) -> int:
    """Lock a collection, creating it if it is new, and give its id."""
    if not name.strip() or len(name) > MAX_COLLECTION_NAME or not name.isprintable():
        raise InputError(
            f"A collection's name has 1 to {MAX_COLLECTION_NAME} printable characters.",
            remedy=Remedy.NAME_COLLECTION,
        )
    sql = "SELECT id FROM collections WHERE name = :name FOR NO KEY UPDATE"
    while (found := run(connection, sql, name=name).scalar()) is None:
        run(connection, "INSERT INTO collections (name) VALUES (:n) ON CONFLICT DO NOTHING", n=name)
    return found


def find_collection(connection: Connection, name: str, *, lock: bool = False) -> int:
    """Give a collection's id, or raise NotFound.

    With `lock`, it waits for those who are changing its items, and they for it.
    """
    sql = f"SELECT id FROM collections WHERE name = :name {'FOR NO KEY UPDATE' if lock else ''}"
    if (found := run(connection, sql, name=name).scalar()) is None:
        raise NotFound(f"There is no collection {name!r}.", remedy=Remedy.LIST_COLLECTIONS)
    return found


def save(
    connection: Connection,
    collection_id: int,
    items: Iterable[EvidenceItem],
    scope: UpdateScope,
    job_id: int | None = None,
) -> SaveCounts:
    """Store items in a locked collection and, with `job_id`, add them as given to that new job.

    A file without questions or recommendations does not erase stored ones. To change only stored
    items, it is enough to have locked those.
    """
    run(connection, "DROP TABLE IF EXISTS pg_temp.batch")
    run(
        connection,
        """CREATE TEMPORARY TABLE batch (position int, name text, fingerprint bytea,
        citations json, pmids int[], dois text[], question text, recommendation text,
        wording bytea, claimed_grade text, claimed_rating text, extra json) ON COMMIT DROP""",
    )
    sql = "SELECT items = 0 FROM collections WHERE id = :id"  # then a plain insert is quicker
    all_new = run(connection, sql, id=collection_id).scalar_one()
    save_batch = partial(_save_batch, connection, collection_id, scope, all_new, job_id)
    rows, saved = starmap(_row, enumerate(items)), []
    batch = list(islice(rows, _BATCH))
    with ThreadPoolExecutor(1) as pool:
        while batch:
            storing = pool.submit(save_batch, batch)  # while the next batch is read
            batch = list(islice(rows, _BATCH))
            saved.append(storing.result())
    total, new, changed = (sum(counts[at] for counts, _ in saved) for at in range(3))
    sql = "UPDATE collections SET items = items + :new WHERE id = :id AND :new > 0"
    run(connection, sql, new=new, id=collection_id)
    if updated := ",".join(ids for _, ids in saved if ids):
        states.apply_item_changes(connection, f"{{{updated}}}")
    return SaveCounts(total, new, changed)


def _save_batch(
    connection: Connection,
    collection_id: int,
    scope: UpdateScope,
    all_new: bool,
    job_id: int | None,
    rows: Sequence[tuple[Any, ...]],
) -> tuple[SaveCounts, str | None]:
    """Store one batch. Gives its counts, and the updated items' ids with commas between them."""
    copy_rows(connection, "batch", rows)
    new, changed, updated = run(
        connection,
        f"""WITH compared AS {"NOT" if all_new else ""} MATERIALIZED (
            SELECT new.*, old.id AS old_id, old.recommendation AS old_recommendation,
                CASE WHEN old.fingerprint = new.fingerprint THEN old.revision END AS old_revision,
                old.id IS NULL OR :may_change AND ({_DIFFERS}) AS is_news
            FROM batch new {_STORED_ITEM}
        ), saved AS (
            INSERT INTO items AS old (collection_id, name, revision, fingerprint, question,
                                      recommendation, wording, claimed_grade, claimed_rating, extra)
            SELECT :collection, name, 1, fingerprint, question, recommendation, wording,
                   CASE WHEN :claims THEN claimed_grade END,
                   CASE WHEN :claims THEN claimed_rating END, CASE WHEN :claims THEN extra END
            FROM compared WHERE is_news ORDER BY position {"" if all_new else _OR_UPDATE}
            RETURNING id, name, revision, xmax <> 0 AS existed
        ), revised AS (
            INSERT INTO item_revisions (item_id, revision, citations, fingerprint, pmids, dois)
            SELECT id, revision, citations, fingerprint, pmids, dois
            FROM saved JOIN batch USING (name) {"" if all_new else "ON CONFLICT DO NOTHING"}
            RETURNING revision
        ), given AS (
            INSERT INTO job_items (job_id, position, item_id, revision, citations, question,
                                   recommendation, claimed_grade, claimed_rating, extra, claim)
            SELECT :job, position, coalesce(id, old_id), coalesce(revision, old_revision),
                citations, question, recommendation, claimed_grade, claimed_rating, extra,
                CASE WHEN (SELECT check_claims FROM jobs WHERE id = :job)
                    THEN coalesce(recommendation, old_recommendation) END
            FROM compared LEFT JOIN saved USING (name)
            WHERE CAST(:job AS bigint) IS NOT NULL ORDER BY position
        )
        SELECT count(*) FILTER (WHERE revision = 1), count(*) FILTER (WHERE revision > 1),
            (SELECT string_agg(id::text, ',') FROM saved WHERE existed)
        FROM revised""",
        collection=collection_id,
        job=job_id,
        all_new=all_new,
        claims=scope is not UpdateScope.EVIDENCE,
        may_change=scope is not UpdateScope.NOTHING,
    ).one()
    run(connection, "TRUNCATE batch")
    return SaveCounts(len(rows), new, changed), updated


def _row(position: int, item: EvidenceItem) -> tuple[Any, ...]:
    """An item as a row of the temporary table `batch`."""
    citations, recommendation = item.citations, item.recommendation
    cited: tuple[bytes, str, str, list[str] | None]
    texts = [text for text, pmid, _ in citations if pmid]
    listed = ",".join(texts)
    if len(texts) == len(citations) and _PLAIN_PMIDS(listed):  # as in nearly every row
        cited = _digest(texts), f"[{listed}]", f"{{{listed}}}", None
    else:
        cited = (
            fingerprint(citations),
            dump_citations(citations),
            numbers(pmid for _, pmid, _ in citations if pmid),
            [doi for _, pmid, doi in citations if doi and not pmid] or None,
        )
    return (
        position,
        item.id,
        *cited,
        item.question,
        recommendation,
        wording_digest(recommendation) if recommendation else None,
        item.claimed_grade,
        item.claimed_rating,
        json.dumps(dict(item.extra)) if item.extra else None,
    )


def collection_names(connection: Connection) -> Sequence[str]:
    return run(connection, "SELECT name FROM collections ORDER BY name").scalars().all()


def list_collections(connection: Connection, tables: Iterable[str]) -> list[CollectionSummary]:
    """List the collections, counting the decisions in `tables`, one for each kind."""
    others = sorted({*tables} - {"labels", "blind_decisions"})
    rows = run(
        connection,
        f"""SELECT name, items,
            (SELECT count(*) FROM jobs WHERE collection_id = c.id) AS jobs,
            labels, created_at, decisions
        FROM collections c, LATERAL (
            SELECT count(*) FILTER (WHERE is_label), count(*) FROM items JOIN (
                SELECT item_id, true AS is_label FROM labels
                {"".join(f"UNION ALL SELECT item_id, false FROM {name} " for name in others)}
                UNION ALL SELECT item_id, ending IS NULL FROM blind_decisions
                WHERE ending IS DISTINCT FROM 'labelled') decided ON items.id = item_id
            WHERE collection_id = c.id) AS counts(labels, decisions) ORDER BY name""",
    )
    return [CollectionSummary(*row) for row in rows]


def delete_collection(connection: Connection, collection_id: int) -> None:
    """Delete a locked collection with all its items, jobs and decisions.

    The tables with a row for each item or result have no foreign keys, so they are deleted by hand.
    """
    sql = "SELECT id FROM jobs WHERE collection_id = :id"
    jobs = numbers(run(connection, sql, id=collection_id).scalars())
    of_jobs = "WHERE job_id = ANY(CAST(:jobs AS bigint[]))"
    for sql in (
        "SELECT hold_off_withdrawals()",  # which would lock the items' states in another order
        f"DELETE FROM chunks {of_jobs}",  # waits for those who are writing results
        "DELETE FROM item_revisions USING items WHERE item_id = id AND collection_id = :id",
        "DELETE FROM collections WHERE id = :id",
        "DELETE FROM item_states WHERE collection_id = :id",
        "DELETE FROM tallies WHERE collection_id = :id",
        f"DELETE FROM changed_grades {of_jobs}",
        f"DELETE FROM predictions {of_jobs}",
        f"DELETE FROM job_items {of_jobs}",
    ):
        run(connection, sql, id=collection_id, jobs=jobs)
