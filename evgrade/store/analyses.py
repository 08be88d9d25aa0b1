"""Sentences, appraisals and feature vectors, by revision and by the version of what made them."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection

from evgrade.sentences.sentence import Sentence
from evgrade.store.database import copy_rows, driver, numbers, run

Vector = tuple[bytes, bytes]


def incomplete(
    connection: Connection, revision_ids: Collection[int], version: str, feature_sets: Sequence[str]
) -> list[int]:
    """The revisions that lack their analysis or one of these vectors."""
    if not revision_ids:
        return []
    found = run(
        connection,
        """SELECT id FROM unnest(CAST(:ids AS bigint[])) AS id
        WHERE (SELECT count(*) FROM analyses WHERE revision_id = id AND version = :version) = 0
           OR (SELECT count(*) FROM feature_vectors
               WHERE revision_id = id AND feature_set = ANY(CAST(:sets AS text[]))) < :count""",
        ids=numbers(revision_ids),
        version=version,
        sets=list(feature_sets),
        count=len(set(feature_sets)),
    )
    return list(found.scalars())


def claim(connection: Connection, revision_ids: Collection[int], limit: int) -> list[int]:
    """Lock some of these that nobody else is working on."""
    claimed = run(
        connection,
        """SELECT id FROM publication_revisions WHERE id = ANY(CAST(:ids AS bigint[]))
        ORDER BY id LIMIT :limit FOR NO KEY UPDATE SKIP LOCKED""",
        ids=numbers(revision_ids),
        limit=limit,
    )
    return list(claimed.scalars())


def save_analyses(
    connection: Connection,
    version: str,
    analyses: Iterable[tuple[int, Sequence[Sentence], Mapping[str, Any]]],
) -> None:
    rows = (
        (revision_id, version, json.dumps(sentences), json.dumps(appraisal))
        for revision_id, sentences, appraisal in analyses
    )
    copy_rows(connection, "analyses (revision_id, version, sentences, appraisal)", rows)


def save_vectors(connection: Connection, rows: Iterable[tuple[int, str, bytes, bytes]]) -> None:
    copy_rows(connection, "feature_vectors (revision_id, feature_set, keys, counts)", rows)


def load_appraisals(
    connection: Connection, revision_ids: Collection[int], version: str
) -> dict[int, dict[str, Any]]:
    return _column(connection, "appraisal", revision_ids, version)


def load_sentences(
    connection: Connection, revision_ids: Collection[int], version: str
) -> dict[int, tuple[Sentence, ...]]:
    return {
        revision_id: tuple(
            Sentence(text, section, tuple(labels), tuple(probabilities))
            for text, section, labels, probabilities in sentences
        )
        for revision_id, sentences in _column(
            connection, "sentences", revision_ids, version
        ).items()
    }


def load_vectors(
    connection: Connection, revision_ids: Collection[int], feature_sets: Sequence[str]
) -> defaultdict[int, dict[str, Vector]]:
    vectors: defaultdict[int, dict[str, Vector]] = defaultdict(dict)
    rows = driver(connection).execute(
        """SELECT revision_id, feature_set, keys, counts FROM feature_vectors
        WHERE revision_id = ANY(%s::bigint[]) AND feature_set = ANY(%s::text[])""",
        (numbers(revision_ids), list(feature_sets)),
        binary=True,  # as text, the bytes would travel as hexadecimal
    )
    for revision_id, feature_set, keys, counts in rows.fetchall():
        vectors[revision_id][feature_set] = (keys, counts)
    return vectors


def _column(
    connection: Connection, column: str, revision_ids: Collection[int], version: str
) -> dict[int, Any]:
    rows = run(
        connection,
        f"""SELECT revision_id, {column} FROM analyses
        WHERE revision_id = ANY(CAST(:ids AS bigint[])) AND version = :version""",
        ids=numbers(revision_ids),
        version=version,
    )
    return {row[0]: row[1] for row in rows.all()}
