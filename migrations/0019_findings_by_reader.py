"""Store findings by reader, apart from the sentences, and move old levels to the predictions."""

import json
from typing import Any

from alembic import op
from sqlalchemy import text

revision = "0019"
down_revision = "0018"

_BATCH = 1000


def upgrade() -> None:
    op.execute("""
ALTER TABLE jobs ADD reader text NOT NULL DEFAULT 'builtin';
ALTER TABLE models ADD reader text NOT NULL DEFAULT 'builtin';
CREATE TABLE reading_leases (
    revision_id bigint REFERENCES publication_revisions ON DELETE CASCADE,
    reader text, token text NOT NULL, holder text NOT NULL, leased_until timestamptz NOT NULL,
    PRIMARY KEY (revision_id, reader));
CREATE TABLE sentences (
    revision_id bigint REFERENCES publication_revisions ON DELETE CASCADE,
    tagger int, tagged jsonb NOT NULL, PRIMARY KEY (revision_id, tagger));
CREATE TABLE findings (
    revision_id bigint REFERENCES publication_revisions ON DELETE CASCADE,
    reader text, version text, appraisal jsonb NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (revision_id, reader, version));

-- A version is the tagger's and the finders', as in 1.5.
INSERT INTO sentences
SELECT DISTINCT ON (1, 2) revision_id, split_part(version, '.', 1)::int, sentences FROM analyses
ORDER BY 1, 2, created_at DESC;

-- The first release kept a study's level with its findings. Later predictions hold their own.
UPDATE predictions p SET publications = (
    SELECT json_agg(CASE WHEN cited ->> 'status' = 'used' AND a.appraisal ? 'level'
                         THEN cited || jsonb_build_object('level', a.appraisal -> 'level')
                         ELSE cited END ORDER BY number)
    FROM jsonb_array_elements(p.publications::jsonb) WITH ORDINALITY AS e(cited, number)
    LEFT JOIN analyses a
        ON (a.revision_id, a.version) = ((cited ->> 'revision')::bigint, p.appraiser))
WHERE appraiser = '1.1' AND json_array_length(publications) > 0;
""")
    _copy_findings()
    # The reporting views keep their grants and dependants, so they let go of the old table here,
    # and get their definitions back when the views are replaced.
    for view in ("reporting.item_publications", "reporting.sentences"):
        nulls = op.get_bind().scalar(
            text("""SELECT string_agg(format('NULL::%s AS %I', atttypid::regtype, attname), ', '
                                      ORDER BY attnum)
                FROM pg_attribute WHERE attrelid = to_regclass(:view) AND attnum > 0"""),
            {"view": view},
        )
        if nulls:
            op.execute(f"CREATE OR REPLACE VIEW {view} AS SELECT {nulls}")
    op.execute("DROP VIEW IF EXISTS latest_analyses; DROP TABLE analyses")


def _copy_findings() -> None:
    read = text("""SELECT revision_id, a.version, a.appraisal, a.sentences, r.sections, a.created_at
        FROM analyses a JOIN publication_revisions r ON r.id = revision_id
        WHERE (revision_id, a.version) > (:id, :version) ORDER BY 1, 2 LIMIT :batch""")
    write = text("""INSERT INTO findings
        VALUES (:id, 'builtin', :version, CAST(:found AS jsonb), :created_at)""")
    connection, last = op.get_bind(), {"id": 0, "version": ""}
    while rows := connection.execute(read, last | {"batch": _BATCH}).all():
        moved = [
            {"id": at, "version": version, "found": _with_sources(*stored), "created_at": created}
            for at, version, *stored, created in rows
        ]
        connection.execute(write, moved)
        last = {"id": rows[-1].revision_id, "version": rows[-1].version}


def _with_sources(found: dict[str, Any], sentences: list[Any], sections: list[Any]) -> str:
    """Rewrite findings that quote by a sentence's number to quote by section and offset."""
    spans, ends = [], dict.fromkeys(range(len(sections)), 0)
    for sentence, section, *_ in sentences:
        whole = sections[section][2]
        start = whole.find(sentence[0], ends[section])
        for word in sentence.split():
            ends[section] = whole.find(word, ends[section]) + len(word)
        spans.append({"kind": "sentence", "section": section, "start": start, "end": ends[section]})

    def source(old: dict[str, Any]) -> dict[str, Any]:
        if "tag" in old:
            return {"kind": "tag", "tag": old["tag"]}
        if "title" in old:
            return {"kind": "title"}
        return spans[old["sentence"]] if "sentence" in old else {}

    found.pop("level", None)
    found["sources"] = {name: source(old) for name, old in found.pop("support", {}).items()}
    return json.dumps(found)
