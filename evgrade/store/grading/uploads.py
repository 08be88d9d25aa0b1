"""Uploaded files, and the search at NCBI for their references."""

from collections.abc import Mapping, Sequence
from io import BytesIO

from sqlalchemy import Connection

from evgrade.domain.errors import NotFound
from evgrade.domain.grading.uploads import SearchStatus, Upload
from evgrade.domain.references import Match, WrittenReference
from evgrade.store.database import copy_rows, run
from evgrade.store.references.serialization import dump, load_match, load_reference

PART_BYTES = 2**20
_IS_OPEN = "match IS NULL AND problem IS NULL"


def add(
    connection: Connection, name: str, content: bytes, each: bool, offline: bool, by: str
) -> int:
    upload_id = run(
        connection,
        """INSERT INTO uploads (name, each_reference, offline, uploaded_by)
        VALUES (:name, :each, :offline, :by) RETURNING id""",
        name=name,
        each=each,
        offline=offline,
        by=by,
    ).scalar_one()
    sql = "INSERT INTO upload_parts (upload_id, start, content) VALUES (:id, :start, :part)"
    for start in range(0, len(content), PART_BYTES):
        run(connection, sql, id=upload_id, start=start, part=content[start : start + PART_BYTES])
    return upload_id


def delete_older(connection: Connection, days: int) -> None:
    sql = "DELETE FROM uploads WHERE created_at < now() - :days * interval '1 day'"
    run(connection, sql, days=days)


def get(connection: Connection, upload_id: int) -> Upload:
    row = run(
        connection,
        """SELECT u.id, name, each_reference AS each, offline, uploaded_by AS by, job_id, scale,
            s.*
        FROM uploads u, LATERAL (
            SELECT count(*) AS asked, count(match) AS answered, max(problem) AS problem
            FROM upload_references WHERE upload_id = u.id) s
        WHERE u.id = CAST(:id AS numeric)""",
        id=upload_id,
    ).first()
    if row is None:
        raise NotFound(f"There is no upload {upload_id}, or it is no longer kept.")
    search = SearchStatus.RUNNING if row.answered < row.asked else SearchStatus.DONE
    search = SearchStatus.FAILED if row.problem else search if row.asked else SearchStatus.NONE
    return Upload(**row._asdict(), search=search)


def of_job(connection: Connection, job_id: int) -> int | None:
    """The id of the upload that a job was made of, while it is kept."""
    return run(connection, "SELECT max(id) FROM uploads WHERE job_id = :job", job=job_id).scalar()


def content(connection: Connection, upload_id: int) -> BytesIO:
    whole = BytesIO()
    sql = "SELECT content FROM upload_parts WHERE upload_id = :id AND start = :start"
    while part := run(connection, sql, id=upload_id, start=whole.tell()).scalar():
        whole.write(part)
    get(connection, upload_id)  # if it was deleted meanwhile, parts are missing
    whole.seek(0)
    return whole


def set_each(connection: Connection, upload_id: int, each: bool) -> None:
    """Choose whether each reference is an item of its own."""
    sql = "UPDATE uploads SET each_reference = :each WHERE id = :id"
    run(connection, sql, each=each, id=upload_id)
    _forget_unanswered(connection, upload_id)


def set_scale(connection: Connection, upload_id: int, scale: str) -> None:
    sql = "UPDATE uploads SET scale = :scale WHERE id = :id"
    run(connection, sql, scale=scale, id=upload_id)


def set_job(connection: Connection, upload_id: int, job_id: int) -> None:
    run(connection, "UPDATE uploads SET job_id = :job WHERE id = :id", job=job_id, id=upload_id)


def ask(connection: Connection, upload_id: int, references: Sequence[WrittenReference]) -> None:
    """Queue references for the workers to look up, in place of any still unanswered."""
    run(connection, "SELECT FROM uploads WHERE id = :id FOR NO KEY UPDATE", id=upload_id)
    _forget_unanswered(connection, upload_id)
    rows = ((upload_id, dump(reference)) for reference in references)
    copy_rows(connection, "upload_references (upload_id, reference)", rows)


def answers(connection: Connection, upload_id: int) -> dict[str, Match]:
    """The matches that NCBI has given for an upload, by the reference's text."""
    sql = "SELECT match FROM upload_references WHERE upload_id = :id AND match IS NOT NULL"
    found = map(load_match, run(connection, sql, id=upload_id).scalars())
    return {match.reference: match for match in found}


def count_searching(connection: Connection) -> int:
    """Count the uploads that have references still to be looked up."""
    sql = f"SELECT count(DISTINCT upload_id) FROM upload_references WHERE {_IS_OPEN}"
    return run(connection, sql).scalar_one()


def claim(connection: Connection, most: int) -> dict[int, WrittenReference]:
    """Lock some open references of one upload, the one that has fewest left, by their rows' ids."""
    rows = run(
        connection,
        f"""SELECT id, reference FROM upload_references WHERE {_IS_OPEN} AND upload_id = (
            SELECT upload_id FROM upload_references WHERE {_IS_OPEN}
            GROUP BY 1 ORDER BY count(*), 1 LIMIT 1)
        ORDER BY id LIMIT :most FOR UPDATE SKIP LOCKED""",
        most=most,
    )
    return {row_id: load_reference(reference) for row_id, reference in rows}


def answer(connection: Connection, matches: Mapping[int, Match]) -> None:
    """Store the matches of claimed references, which are given by their rows' ids."""
    sql = "UPDATE upload_references SET match = CAST(:match AS json) WHERE id = :id"
    for row_id, match in matches.items():
        run(connection, sql, match=dump(match), id=row_id)


def give_up(connection: Connection, row_id: int, problem: str) -> None:
    """Mark every unanswered reference of this row's upload as failed."""
    run(
        connection,
        f"""UPDATE upload_references SET problem = :problem WHERE id IN (
            SELECT id FROM upload_references WHERE {_IS_OPEN}
                AND upload_id = (SELECT upload_id FROM upload_references WHERE id = :id)
            FOR UPDATE SKIP LOCKED)""",
        problem=problem,
        id=row_id,
    )


def _forget_unanswered(connection: Connection, upload_id: int) -> None:
    sql = """DELETE FROM upload_references WHERE id IN (SELECT id FROM upload_references
        WHERE upload_id = :id AND match IS NULL FOR UPDATE SKIP LOCKED)"""
    run(connection, sql, id=upload_id)
