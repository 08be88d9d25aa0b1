"""The phrases of reasons and drivers. Each is stored once, however many predictions use it."""

from collections.abc import Collection, Iterable
from hashlib import sha256

import orjson
from sqlalchemy import Connection

from evgrade.store.database import numbers, run


def save(connection: Connection, texts: Collection[str]) -> dict[str, int]:
    """Store those phrases that are new, and give the ids of all."""
    by_digest = {sha256(text.encode()).hexdigest()[:32]: text for text in texts}
    ids = _find(connection, by_digest)
    if new := {digest: text for digest, text in by_digest.items() if digest not in ids}:
        run(
            connection,
            """INSERT INTO phrases (digest, text)
            SELECT CAST(key AS uuid), value FROM json_each_text(CAST(:new AS json))
            ORDER BY 1 ON CONFLICT DO NOTHING""",
            new=orjson.dumps(new).decode(),
        )
        ids |= _find(connection, new)
    return {text: ids[digest] for digest, text in by_digest.items()}


def _find(connection: Connection, digests: Iterable[str]) -> dict[str, int]:
    sql = """SELECT json_object_agg(given, id) FROM unnest(CAST(:digests AS text[])) AS given,
        LATERAL (SELECT id FROM phrases WHERE digest = CAST(given AS uuid) LIMIT 1) found"""
    return run(connection, sql, digests=f"{{{','.join(digests)}}}").scalar() or {}


def load(connection: Connection, ids: Iterable[int]) -> dict[int, str]:
    sql = """SELECT json_agg(id), json_agg(text) FROM unnest(CAST(:ids AS int[])) AS given,
        LATERAL (SELECT * FROM phrases WHERE id = given LIMIT 1) found"""
    found, texts = run(connection, sql, ids=numbers(ids)).one()
    return dict(zip(found or (), texts or (), strict=True))
