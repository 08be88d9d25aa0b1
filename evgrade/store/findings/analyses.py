"""Stored sentences, findings and feature vectors, and the leases on records being read.

Each is keyed by a record's content and by what made it, and is never rewritten.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection

from evgrade.domain.findings.appraisal import Appraisal
from evgrade.sentences.sentence import TAGGER_VERSION, Sentence
from evgrade.store.database import driver, numbers, run
from evgrade.store.records.publications import compress_quickly

Vector = tuple[bytes, bytes]
_SENTENCES = msgspec.json.Decoder(tuple[Sentence, ...])
# A killed process has no session left, so nobody waits for its lease to run out.
_IS_HELD = """l.leased_until > clock_timestamp()
    AND l.holder IN (SELECT application_name FROM pg_stat_activity)"""


class ReadingLease(NamedTuple):
    reader: str
    token: str
    seconds: float


def incomplete(
    connection: Connection,
    content_ids: Collection[int],
    reader: str,
    version: str,
    feature_sets: Sequence[str],
) -> list[int]:
    """List the contents that lack sentences, this reader's findings or one of the vectors."""
    if not content_ids:
        return []
    found = run(
        connection,
        """SELECT id FROM unnest(CAST(:ids AS bigint[])) AS id
        WHERE (SELECT count(*) FROM findings
               WHERE (revision_id, reader, version) = (id, :reader, :version))
            + (SELECT count(*) FROM sentences WHERE (revision_id, tagger) = (id, :tagger))
            + (SELECT count(*) FROM feature_vectors
               WHERE revision_id = id AND feature_set = ANY(CAST(:sets AS text[]))) < :count""",
        ids=numbers(content_ids),
        reader=reader,
        version=version,
        tagger=TAGGER_VERSION,
        sets=list(feature_sets),
        count=2 + len(set(feature_sets)),
    )
    return list(found.scalars())


def take_lease(
    connection: Connection, lease: ReadingLease, content_ids: Collection[int], limit: int
) -> list[int]:
    """Lease up to `limit` of these contents, skipping those that another process is reading."""
    taken = run(
        connection,
        f"""INSERT INTO reading_leases AS l (revision_id, reader, token, holder, leased_until)
        SELECT id, :reader, :token, current_setting('application_name'),
            clock_timestamp() + :seconds * interval '1 second'
        FROM (SELECT unnest(CAST(:ids AS bigint[]))
              EXCEPT SELECT revision_id FROM reading_leases l
              WHERE reader = :reader AND {_IS_HELD}) AS free(id)
        ORDER BY id LIMIT :limit
        ON CONFLICT (revision_id, reader) DO UPDATE SET token = excluded.token,
            holder = excluded.holder, leased_until = excluded.leased_until WHERE NOT ({_IS_HELD})
        RETURNING revision_id""",
        ids=numbers(content_ids),
        limit=limit,
        **lease._asdict(),
    )
    return list(taken.scalars())


# In the order in which leases are taken, so that neither side can deadlock.
_OWN_LEASES = """(revision_id, reader) IN (
    SELECT revision_id, reader FROM reading_leases WHERE token = :token ORDER BY 1 FOR UPDATE)"""


def extend_lease(connection: Connection, lease: ReadingLease) -> None:
    until = "clock_timestamp() + :seconds * interval '1 second'"
    sql = f"UPDATE reading_leases SET leased_until = {until} WHERE {_OWN_LEASES}"
    run(connection, sql, **lease._asdict())


def end_lease(connection: Connection, lease: ReadingLease) -> None:
    run(connection, f"DELETE FROM reading_leases WHERE {_OWN_LEASES}", token=lease.token)


def save_sentences(connection: Connection, sentences: Mapping[int, Sequence[Sentence]]) -> None:
    rows = [
        (at, TAGGER_VERSION, msgspec.json.encode(own).decode()) for at, own in sentences.items()
    ]
    _insert_new(connection, "sentences", rows, revision_id="bigint", tagger="int", tagged="jsonb")


def save_findings(
    connection: Connection, reader: str, version: str, findings: Mapping[int, Appraisal]
) -> None:
    rows = [(at, reader, version, each.to_json().decode()) for at, each in findings.items()]
    types = {"revision_id": "bigint", "reader": "text", "version": "text", "appraisal": "jsonb"}
    _insert_new(connection, "findings", rows, **types)


def save_vectors(connection: Connection, rows: Sequence[tuple[int, str, bytes, bytes]]) -> None:
    types = {"revision_id": "bigint", "feature_set": "text", "keys": "bytea", "counts": "bytea"}
    _insert_new(connection, "feature_vectors", rows, **types)


def _insert_new(
    connection: Connection, table: str, rows: Sequence[tuple[Any, ...]], **types: str
) -> None:
    """Insert rows, skipping any that a process with another reader or lease has just stored."""
    if rows:
        compress_quickly(connection)
        arrays = ", ".join(f"%b::{kind}[]" for kind in types.values())
        sql = f"INSERT INTO {table} ({', '.join(types)}) SELECT * FROM unnest({arrays})"
        columns = list(map(list, zip(*sorted(rows), strict=True)))
        driver(connection).execute(f"{sql} ON CONFLICT DO NOTHING".encode(), columns)


def load_findings(
    connection: Connection, content_ids: Collection[int], reader: str, version: str
) -> dict[int, Appraisal]:
    """Load what a reader found, by content: without people's corrections, and without a level."""
    rows = run(
        connection,
        """SELECT revision_id, CAST(appraisal AS text) FROM findings
        WHERE revision_id = ANY(CAST(:ids AS bigint[])) AND reader = :reader
            AND version = :version""",
        ids=numbers(content_ids),
        reader=reader,
        version=version,
    )
    return {content_id: Appraisal.from_json(stored) for content_id, stored in rows.all()}


def count_readers(connection: Connection, content_id: int | None) -> int:
    """Count the readers whose findings of a content are stored."""
    sql = "SELECT count(DISTINCT reader) FROM findings WHERE revision_id = :id"
    return run(connection, sql, id=content_id).scalar_one()


def load_sentences(
    connection: Connection, content_ids: Collection[int]
) -> dict[int, tuple[Sentence, ...]]:
    rows = run(
        connection,
        """SELECT revision_id, CAST(tagged AS text) FROM sentences
        WHERE revision_id = ANY(CAST(:ids AS bigint[])) AND tagger = :tagger""",
        ids=numbers(content_ids),
        tagger=TAGGER_VERSION,
    )
    return {content_id: _SENTENCES.decode(stored) for content_id, stored in rows.all()}


def load_vectors(
    connection: Connection, content_ids: Collection[int], feature_sets: Sequence[str]
) -> defaultdict[int, dict[str, Vector]]:
    vectors: defaultdict[int, dict[str, Vector]] = defaultdict(dict)
    rows = driver(connection).execute(
        """SELECT revision_id, feature_set, keys, counts FROM feature_vectors
        WHERE revision_id = ANY(%s::bigint[]) AND feature_set = ANY(%s::text[])""",
        (numbers(content_ids), list(feature_sets)),
        binary=True,  # as text, the bytes would travel as hexadecimal
    )
    for content_id, feature_set, keys, counts in rows.fetchall():
        vectors[content_id][feature_set] = (keys, counts)
    return vectors
