"""Where the mirror is, and which of its files have been applied."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection

from evgrade.domain.records import AppliedFile, ImportCounts, MirrorKeep, MirrorState
from evgrade.pubmed.nlm_files import FileNumber
from evgrade.store.database import numbers, run

_COUNTS = ", ".join(ImportCounts._fields)


class MirrorPosition(NamedTuple):
    """The last file applied, the file to start from, and whether all records were kept."""

    last: FileNumber | None
    start: FileNumber | None
    kept_all: bool


def save_settings(
    connection: Connection, folder: str, keep: MirrorKeep, start: FileNumber | None
) -> None:
    run(
        connection,
        """INSERT INTO mirror (id, folder, keep, start) VALUES (1, :folder, :keep, :start)
        ON CONFLICT (id) DO UPDATE SET folder = :folder, keep = :keep, problem = NULL,
            start = coalesce(excluded.start, mirror.start)""",
        folder=folder,
        keep=keep.value,
        start=start and int(start),
    )


def remove(connection: Connection) -> bool:
    return bool(run(connection, "DELETE FROM mirror").rowcount)


def state(connection: Connection) -> MirrorState | None:
    row = run(
        connection,
        """SELECT folder, keep, synced_at, problem, waiting, (
            SELECT count(*) FROM mirror_files
            WHERE file / 10000 = (SELECT max(file) / 10000 FROM mirror_files))
        FROM mirror""",
    ).first()
    if row is None:
        return None
    folder, keep, synced_at, problem, waiting, applied = row
    latest = next(iter(applied_files(connection, 1)), None)
    return MirrorState(folder, MirrorKeep(keep), synced_at, problem, waiting, applied, latest)


def applied_files(connection: Connection, limit: int | None) -> list[AppliedFile]:
    """List the files that have been applied, newest first."""
    sql = f"SELECT name, applied_at, {_COUNTS} FROM mirror_files ORDER BY file DESC LIMIT :limit"
    rows = run(connection, sql, limit=limit)
    return [AppliedFile(name, when, ImportCounts(*counts)) for name, when, *counts in rows]


def position(connection: Connection) -> MirrorPosition:
    last, start, kept_all = run(
        connection,
        """SELECT max(file), (SELECT start FROM mirror), bool_and(kept_all) IS NOT FALSE
        FROM mirror_files""",
    ).one()
    return MirrorPosition(last and FileNumber.of(last), start and FileNumber.of(start), kept_all)


def forget_applied_files(connection: Connection) -> None:
    run(connection, "DELETE FROM mirror_files")


def set_waiting_count(connection: Connection, count: int) -> None:
    run(connection, "UPDATE mirror SET waiting = :count, problem = NULL", count=count)


def record_applied_file(
    connection: Connection, file: FileNumber, keep: MirrorKeep, counts: ImportCounts
) -> None:
    run(
        connection,
        f"""INSERT INTO mirror_files (file, name, kept_all, {_COUNTS})
        VALUES (:file, :name, :kept_all, {", ".join(f":{name}" for name in counts._fields)})""",
        file=int(file),
        name=str(file),
        kept_all=keep is MirrorKeep.ALL,
        **counts._asdict(),
    )
    run(connection, "UPDATE mirror SET waiting = waiting - 1")


def record_sync_end(connection: Connection, problem: str | None) -> None:
    run(connection, "UPDATE mirror SET synced_at = now(), problem = :problem", problem=problem)


def stored_or_cited(connection: Connection, pmids: Collection[int]) -> set[int]:
    """Find those of these PMIDs that have a row or that an item cites, perhaps with others."""
    rows = run(
        connection,
        """SELECT pmid FROM publications WHERE pmid = ANY(CAST(:pmids AS int[]))
        UNION SELECT unnest(pmids) FROM item_revisions WHERE pmids && CAST(:pmids AS int[])""",
        pmids=numbers(pmids),
    )
    return set(rows.scalars())


def cited_dois(connection: Connection, dois: Collection[str]) -> set[str]:
    """Find the DOIs cited by any item that cites one of these."""
    rows = run(
        connection,
        """SELECT DISTINCT unnest(dois) FROM item_revisions
        WHERE dois IS NOT NULL AND dois && CAST(:dois AS text[])""",
        dois=list(dois),
    )
    return set(rows.scalars())


def make_dropped_stale(connection: Connection, year: int) -> int:
    """Make the cited records that this year's files lack due for a refresh, and count them."""
    return run(
        connection,
        """UPDATE publications SET checked_at = '1900-01-01' WHERE pmid IN (
            SELECT pmid FROM publications
            WHERE mirror_file < :first AND state IN ('present', 'retracted')
                AND checked_at BETWEEN '1901-01-01' AND (
                    SELECT min(applied_at) FROM mirror_files WHERE file >= :first)
                AND pmid IN (
                    SELECT pmid FROM current_citations UNION SELECT pmid FROM ungraded_citations)
            ORDER BY pmid FOR UPDATE)""",
        first=int(FileNumber(year, 1)),
    ).rowcount
