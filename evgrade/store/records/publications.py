"""Stored PubMed records and each content that they have had."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple

import orjson
from sqlalchemy import Connection, Row

from evgrade.domain.records import RecordState
from evgrade.pubmed.publication import (
    NO_DETAILS,
    Deletion,
    Details,
    Publication,
    RecordLink,
    Section,
)
from evgrade.pubmed.publication_status import status_links
from evgrade.store.database import numbers, run
from evgrade.store.records import details, links

_CONTENT = (
    "pmid", "title", "sections", "year", "doi", "journal", "journal_id", "publication_types",
    "mesh", "corrections", "registry_ids", "is_book", "version",
)  # fmt: skip
_content_of = attrgetter(*_CONTENT)
_SAVED = ", ".join((*_CONTENT, "content_hash", "retracted"))
# PubMed gains records, so "not there" is believed only this long.
ABSENCE_LASTS = "interval '7 days'"
IS_UNKNOWN = f"(state = 'wanted' OR state = 'absent' AND checked_at < now() - {ABSENCE_LASTS})"
_STATES = {state.value: state for state in RecordState}

# PostgreSQL's own method takes a fifth of the time that a content's insertion does.
_COMPRESS_QUICKLY = """SELECT set_config(name, 'lz4', true) FROM pg_settings
    WHERE name = 'default_toast_compression' AND 'lz4' = ANY(enumvals)"""
# `newer` is null where neither versions, dates nor the order of the mirror's files can tell.
_MAKE_CURRENT = """
WITH compared AS (
    SELECT p.pmid, r.id, r.version, r.retracted, given.revised, file, CASE
        WHEN :live THEN true
        WHEN file < p.mirror_file THEN false
        WHEN p.state = 'deleted' AND file > p.mirror_file THEN true
        WHEN r.version <> p.version THEN r.version > p.version
        WHEN given.revised <> p.revised THEN given.revised > p.revised
        WHEN file > p.mirror_file THEN true END AS newer
    FROM json_to_recordset(CAST(:rows AS json)) AS given(hash bytea, revised date)
    JOIN publication_revisions r ON r.content_hash = given.hash
    JOIN publications p USING (pmid), CAST(:file AS int) AS file
), decided AS (
    SELECT given.*, CASE
        WHEN :live THEN true
        WHEN file < p.mirror_file THEN false
        WHEN p.revision_id IS NULL THEN true
        WHEN given.id = p.revision_id THEN p.state <> 'deleted' AND coalesce(
            newer, file IS NOT NULL OR p.revised IS NULL AND given.revised IS NOT NULL)
            OR p.state = 'deleted' AND file > p.mirror_file
        -- NLM adds retractions and links, and seldom drops one. Else the content seen last wins.
        ELSE coalesce(newer, given.id = (
            SELECT id FROM publication_revisions r WHERE id IN (given.id, p.revision_id)
            ORDER BY retracted DESC,
                (SELECT count(*) FROM publication_links WHERE content_id = r.id) DESC, id DESC
            LIMIT 1)) END IS TRUE AS replaces,
        p.state = 'deleted' AND (p.unlisted AND (file < p.mirror_file) IS NOT TRUE
            OR newer AND (given.id IS DISTINCT FROM p.revision_id OR :live OR file > p.mirror_file
                OR given.revised > CAST(p.withdrawn_at AS date))
            -- What was deleted before it was ever stored has no date but the deletion's.
            OR p.revision_id IS NULL AND (file < p.mirror_file) IS NOT TRUE AND (
                given.version <> p.version OR given.revised > CAST(p.withdrawn_at AS date))
        ) IS TRUE AS restores
    FROM compared given JOIN publications p USING (pmid)
)
UPDATE publications p SET
    (revision_id, version, state, withdrawn_at, mirror_file) = (
        SELECT r.id, r.version, state,
            CASE WHEN state <> 'present' THEN coalesce(p.withdrawn_at, now()) END,
            -- The mirror's order says nothing about a retraction that came from elsewhere.
            CASE WHEN file IS NOT NULL THEN file
                 WHEN NOT r.retracted OR p.state = 'retracted' THEN p.mirror_file END
        FROM publication_revisions r, LATERAL (SELECT CASE
            WHEN p.state = 'deleted' AND NOT restores THEN 'deleted'
            WHEN r.retracted OR p.retracted_by IS NOT NULL THEN 'retracted'
            ELSE 'present' END) AS becomes(state)
        WHERE r.id = CASE WHEN replaces THEN given.id ELSE p.revision_id END),
    revised = CASE WHEN NOT replaces THEN p.revised
        WHEN given.id = p.revision_id OR p.state = 'deleted' AND NOT restores
        THEN coalesce(given.revised, p.revised) ELSE given.revised END,
    checked_at = now(), unlisted = false, unanswered_at = NULL, misses = 0,
    backlog = p.backlog OR :baseline AND p.revision_id IS NULL
FROM decided given WHERE p.pmid = given.pmid AND (replaces OR restores)
RETURNING p.pmid, p.revision_id, p.state"""


class StoredRecord(NamedTuple):
    """A PMID's state, its current content and when it was retracted or deleted."""

    state: RecordState
    content_id: int | None
    withdrawn_at: datetime | None


class MirrorSource(NamedTuple):
    """The mirror's file from which records come."""

    key: int  # rises with the order of NLM's files
    is_baseline: bool


class EncodedRecords(NamedTuple):
    """Records in the order of their PMIDs, with their contents' hashes and their rows as JSON."""

    records: list[Publication]
    hashes: list[str]
    contents: str
    details: str


def encode(records: Iterable[Publication]) -> EncodedRecords:
    """Make records ready to be saved, which an import does while the database saves others."""
    records = sorted(records, key=lambda record: record.pmid)  # one lock order for all writers
    hashes, contents, bibliography = [], [], []
    for record in records:
        hashes.append(content_hash := "\\x" + record.content_hash().hex())
        content = dict(zip(_CONTENT, _content_of(record), strict=True))
        contents.append(content | {"content_hash": content_hash, "retracted": record.retracted})
        bibliography.append(details.row_of(record, content_hash))
    as_json = (orjson.dumps(rows, default=tuple).decode() for rows in (contents, bibliography))
    return EncodedRecords(records, hashes, *as_json)


def save(
    connection: Connection,
    records: Iterable[Publication] | EncodedRecords,
    *,
    live: bool = False,
    source: MirrorSource | None = None,
) -> Counter[str]:
    """Store records with distinct PMIDs, and count the `new`, `updated` and `unchanged`.

    `live` records have just come from Entrez, and always count. A file may be old: its records
    never replace newer ones, and lift a retraction or NLM's deletion only if known to be newer.
    """
    encoded = records if isinstance(records, EncodedRecords) else encode(records)
    records, hashes = encoded.records, encoded.hashes
    # The PMIDs' rows are locked before their contents', in the order that fetchers use. So are
    # those that they retract, or a paper and its notice stored at once would miss each other.
    pmids = [record.pmid for record in records]
    locked = {*pmids, *_pmids_retracted_by(records)}
    add_placeholders(connection, locked)
    before = lock(connection, locked)
    compress_quickly(connection)
    run(
        connection,
        f"""INSERT INTO publication_revisions ({_SAVED}) SELECT {_SAVED}
        FROM jsonb_populate_recordset(NULL::publication_revisions, CAST(:rows AS jsonb))
        ON CONFLICT (content_hash) DO NOTHING""",
        rows=encoded.contents,
    )
    links.save(connection, records, hashes)
    after = run(
        connection,
        _MAKE_CURRENT,
        rows=orjson.dumps(
            [{"hash": h, "revised": r.revised} for h, r in zip(hashes, records, strict=True)]
        ).decode(),
        live=live,
        file=source and source.key,
        baseline=bool(source and source.is_baseline),
    )
    details.save(connection, encoded.details)
    links.apply_retractions(connection, pmids)
    counts = Counter(
        "new" if before[pmid][0] is None else "updated"
        for pmid, content_id, state in after
        if (content_id, state) != before[pmid]
    )
    counts["unchanged"] = len(records) - counts.total()
    return counts


def compress_quickly(connection: Connection) -> None:
    """Have this transaction compress long values with LZ4, if the server has it."""
    run(connection, _COMPRESS_QUICKLY)


def _pmids_retracted_by(records: Iterable[Publication]) -> set[int]:
    return {
        link.earlier
        for record in records
        if record.corrections
        for link in status_links(record)
        if link.kind == "retraction" or record.retracted
    }


def lock(connection: Connection, pmids: Iterable[int]) -> dict[int, tuple[int | None, str]]:
    """Lock these PMIDs' rows, and return each one's content id and state."""
    locked = run(
        connection,
        """SELECT pmid, revision_id, state FROM publications
        WHERE pmid = ANY(CAST(:pmids AS int[])) ORDER BY pmid FOR UPDATE""",
        pmids=numbers(pmids),
    )
    return {pmid: (content_id, state) for pmid, content_id, state in locked}


def delete(
    connection: Connection, deletions: Collection[Deletion], source: MirrorSource | None = None
) -> int:
    """Mark records with distinct PMIDs as deleted, and count those that were not yet."""
    add_placeholders(connection, pmids := [deletion.pmid for deletion in deletions])
    lock(connection, pmids)
    deleted = run(
        connection,
        """UPDATE publications p SET state = 'deleted', unlisted = false, checked_at = now(),
            withdrawn_at = coalesce(p.withdrawn_at, now()),
            version = CASE WHEN p.revision_id IS NULL THEN given.version ELSE p.version END,
            mirror_file = file
        FROM unnest(CAST(:pmids AS int[]), CAST(:versions AS int[])) AS given(pmid, version)
        JOIN publications was USING (pmid), CAST(:file AS int) AS file
        WHERE p.pmid = given.pmid AND p.version <= given.version
            AND (file < p.mirror_file) IS NOT TRUE
            AND (p.state <> 'deleted' OR p.unlisted OR file IS NOT NULL)
        RETURNING was.state <> 'deleted' OR was.unlisted""",
        pmids=numbers(pmids),
        versions=numbers(deletion.version for deletion in deletions),
        file=source and source.key,
    )
    links.apply_retractions(connection, pmids)
    return sum(deleted.scalars())


def add_placeholders(connection: Connection, pmids: Iterable[int]) -> None:
    """Give each of these PMIDs that has no row one in the state `wanted`, which can be locked."""
    run(
        connection,
        """INSERT INTO publications (pmid, state)
        SELECT pmid, 'wanted' FROM unnest(CAST(:pmids AS int[])) AS pmid ORDER BY pmid
        ON CONFLICT DO NOTHING""",
        pmids=numbers(pmids),
    )


def look_up(connection: Connection, pmids: Iterable[int]) -> dict[int, StoredRecord]:
    """Look up the state of PMIDs, leaving out those that only Entrez can tell about."""
    rows = run(
        connection,
        f"""SELECT pmid, state, revision_id, withdrawn_at FROM publications
        WHERE pmid = ANY(CAST(:pmids AS int[])) AND NOT {IS_UNKNOWN}""",
        pmids=numbers(pmids),
    ).all()
    return {
        pmid: StoredRecord(_STATES[state], content_id, when)
        for pmid, state, content_id, when in rows
    }


def load(connection: Connection, content_ids: Iterable[int]) -> dict[int, Publication]:
    """Load records by the ids of their contents, each with today's bibliographic details."""
    rows = _content_rows(connection, content_ids)
    cited_as = details.load(connection, [row.pmid for row in rows])
    return {row.id: _publication(row, cited_as.get(row.pmid, NO_DETAILS)) for row in rows}


def load_contents(connection: Connection, content_ids: Iterable[int]) -> dict[int, Publication]:
    """Load records without their bibliographic details, which is quicker than `load`."""
    return {row.id: _publication(row, NO_DETAILS) for row in _content_rows(connection, content_ids)}


def _content_rows(connection: Connection, content_ids: Iterable[int]) -> Sequence[Row]:
    return run(
        connection,
        f"""SELECT id, {", ".join(_CONTENT)} FROM publication_revisions
        WHERE id = ANY(CAST(:ids AS bigint[]))""",
        ids=numbers(content_ids),
    ).all()


def _publication(row: Row, cited_as: Details) -> Publication:
    fields = dict(zip(_CONTENT, row[1:], strict=True))
    fields["sections"] = tuple(map(Section._make, fields["sections"]))
    fields["corrections"] = tuple(map(RecordLink._make, fields["corrections"]))
    for name in ("publication_types", "mesh", "registry_ids"):
        fields[name] = tuple(fields[name])
    return Publication(**fields, details=cited_as)


def load_brief(connection: Connection, content_ids: Iterable[int]) -> dict[int, Publication]:
    """Load only the title, year, DOI and `source` of records, which is quicker than `load`."""
    rows = run(
        connection,
        """SELECT id, pmid, title, year, doi, coalesce(journal_abbreviations[1], journal),
            coalesce(volume, ''), coalesce(issue, ''), coalesce(pages, ''),
            coalesce(article_number, '')
        FROM publication_revisions LEFT JOIN publication_details USING (pmid)
        WHERE id = ANY(CAST(:ids AS bigint[]))""",
        ids=numbers(content_ids),
    )
    return {
        at: Publication(pmid, title, (), year, doi, journal, details=Details((), (), *place))
        for at, pmid, title, year, doi, journal, *place in rows.all()
    }
