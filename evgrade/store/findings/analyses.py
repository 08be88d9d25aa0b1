"""Sentences, appraisals and feature vectors, by content and by the version of their maker."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from sqlalchemy import Connection

from evgrade.domain.findings.appraisal import Appraisal
from evgrade.sentences.sentence import Sentence
from evgrade.store.database import await_row, copy_rows, driver, numbers, run

Vector = tuple[bytes, bytes]


def incomplete(
    connection: Connection, content_ids: Collection[int], version: str, feature_sets: Sequence[str]
) -> list[int]:
    """The contents that lack their analysis or one of these vectors."""
    if not content_ids:
        return []
    found = run(
        connection,
        """SELECT id FROM unnest(CAST(:ids AS bigint[])) AS id
        WHERE (SELECT count(*) FROM analyses WHERE revision_id = id AND version = :version) = 0
           OR (SELECT count(*) FROM feature_vectors
               WHERE revision_id = id AND feature_set = ANY(CAST(:sets AS text[]))) < :count""",
        ids=numbers(content_ids),
        version=version,
        sets=list(feature_sets),
        count=len(set(feature_sets)),
    )
    return list(found.scalars())


def claim(connection: Connection, content_ids: Collection[int], limit: int) -> list[int]:
    """Lock some of these that nobody else is working on."""
    claimed = run(
        connection,
        """SELECT id FROM publication_revisions WHERE id = ANY(CAST(:ids AS bigint[]))
        ORDER BY id LIMIT :limit FOR NO KEY UPDATE SKIP LOCKED""",
        ids=numbers(content_ids),
        limit=limit,
    )
    return list(claimed.scalars())


def await_holder(connection: Connection, content_id: int) -> None:
    await_row(connection, "publication_revisions", "id", content_id)


def save_analyses(
    connection: Connection,
    version: str,
    analyses: Iterable[tuple[int, Sequence[Sentence], Appraisal]],
) -> None:
    rows = (
        (content_id, version, json.dumps(sentences), json.dumps(findings.to_json()))
        for content_id, sentences, findings in analyses
    )
    copy_rows(connection, "analyses (revision_id, version, sentences, appraisal)", rows)


def save_vectors(connection: Connection, rows: Iterable[tuple[int, str, bytes, bytes]]) -> None:
    copy_rows(connection, "feature_vectors (revision_id, feature_set, keys, counts)", rows)


def load_findings(
    connection: Connection, content_ids: Collection[int], version: str
) -> dict[int, Appraisal]:
    stored = _column(connection, "appraisal", content_ids, version)
    return {content_id: Appraisal.from_json(each) for content_id, each in stored.items()}


def load_sentences(
    connection: Connection, content_ids: Collection[int], version: str
) -> dict[int, tuple[Sentence, ...]]:
    return {
        content_id: tuple(
            Sentence(text, section, tuple(labels), tuple(probabilities))
            for text, section, labels, probabilities in sentences
        )
        for content_id, sentences in _column(connection, "sentences", content_ids, version).items()
    }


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


def _column(
    connection: Connection, column: str, content_ids: Collection[int], version: str
) -> dict[int, Any]:
    rows = run(
        connection,
        f"""SELECT revision_id, {column} FROM analyses
        WHERE revision_id = ANY(CAST(:ids AS bigint[])) AND version = :version""",
        ids=numbers(content_ids),
        version=version,
    )
    return {row[0]: row[1] for row in rows.all()}
