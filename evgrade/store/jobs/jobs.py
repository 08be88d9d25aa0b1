"""Jobs, and the items that each was given."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import NotFound
from evgrade.domain.findings.appraisal import DEFAULT_READER
from evgrade.domain.grading.items import Citation
from evgrade.domain.jobs import Job, JobStatus, Queue
from evgrade.store.claims import exclusions
from evgrade.store.database import numbers, run
from evgrade.store.grading.items import StoredCitation, load_citations

_HAS_NO_RESULT = """NOT EXISTS (SELECT FROM {table} r WHERE r.job_id = :job
    AND r.position = j.position AND r.position BETWEEN :first AND :last)"""
_IS_OPEN = " AND ".join(_HAS_NO_RESULT.format(table=t) for t in ("predictions", "failures"))
IS_UNCHECKED = f"j.claim IS NOT NULL AND {_HAS_NO_RESULT.format(table='claim_checks')}"
_COUNTS = ("graded", "ungradable", "failed", "claims", "claims_checked", "claims_failed")
# An item with more citations than this takes the room of several in its chunk.
_CITATIONS_PER_ITEM = 10
# A large chunk costs less for each item, but only a large job has enough of them to share out.
_SMALL_CHUNK, _FEWEST_LARGE_CHUNKS = 1000, 20
_CITED = msgspec.json.Decoder(list[StoredCitation]).decode
LAST_POSITION = 2**31 - 1


class JobOptions(NamedTuple):
    """How a job runs: without NCBI, in its creator's process, as a dry run, by which reader."""

    offline: bool
    foreground: bool
    dry_run: bool = False
    reader: str = DEFAULT_READER
    check_claims: bool | None = None  # None: of those items whose last job did
    scale: str | None = None  # None: the collection's
    reader_model: str | None = None
    reader_chosen: bool = False  # by a person, for this job, so that it may send new wording


class PendingItem(msgspec.Struct, gc=False):
    """An item of a job that has no result yet."""

    position: int
    item_id: int
    revision: int | None  # None for a dry run of citations that are not the item's
    cited: Sequence[StoredCitation]
    question: str | None
    recommendation: str | None
    has_claim: bool = False  # to be checked once it is graded
    excluded: Mapping[int, bool] = {}  # PMIDs, and whether it was reworded since each

    @property
    def citations(self) -> list[Citation]:
        return load_citations(self.cited)


def create(connection: Connection, collection_id: int, model_id: int, mode: JobOptions) -> int:
    """Create an empty job and give its id. Add its items, then `start` it, in one transaction."""
    return run(
        connection,
        """INSERT INTO jobs
            (collection_id, model_id, input_version, offline, foreground, trial, reader,
             check_claims, reader_model, reader_chosen, scale)
        SELECT :collection, :model, version, :offline, :foreground, :dry_run, :reader,
            :check_claims, :reader_model, :reader_chosen,
            coalesce(:scale, (SELECT scale FROM collections WHERE id = :collection), 'sort')
        FROM input_version RETURNING id""",
        collection=collection_id,
        model=model_id,
        **mode._asdict(),
    ).scalar_one()


def add_stored_items(connection: Connection, job_id: int, item_ids: Iterable[int]) -> None:
    """Give a new job these items as they are stored, the oldest first."""
    run(
        connection,
        """INSERT INTO job_items (job_id, position, item_id, revision, citations, question,
                                  recommendation, claimed_grade, claimed_rating, extra, claim)
        SELECT :job, row_number() OVER (ORDER BY id) - 1, id, i.revision, citations, question,
            recommendation, claimed_grade, claimed_rating, extra,
            CASE WHEN recommendation IS NOT NULL AND coalesce(
                (SELECT check_claims FROM jobs WHERE id = :job),
                (SELECT last.claim IS NOT NULL FROM item_states s
                 JOIN job_items last USING (job_id, position) WHERE s.item_id = i.id),
                true) THEN recommendation END
        FROM items i JOIN item_revisions r ON (r.item_id, r.revision) = (i.id, i.revision)
        WHERE id IN (SELECT unnest(CAST(:ids AS bigint[]))) ORDER BY id""",
        job=job_id,
        ids=numbers(item_ids),
    )


def start(connection: Connection, job_id: int, queue: Queue, largest_chunk: int) -> None:
    """Count a new job's items and put them on a queue."""
    total = run(
        connection,
        """UPDATE jobs SET (total, finished_at) = (
            SELECT count(*), CASE WHEN count(*) = 0 THEN now() END
            FROM job_items WHERE job_id = :job)
        WHERE id = :job RETURNING total""",
        job=job_id,
    ).scalar_one()
    if total >= 5000:
        # Autovacuum would come too late for the job's own queries.
        run(connection, "ANALYZE (SKIP_LOCKED) job_items (job_id, position)")
    cut_into_chunks(connection, job_id, queue, largest_chunk)


def chunk_size(total: int, largest: int) -> int:
    """Choose how many items a chunk holds in a job of this size."""
    return min(largest, max(_SMALL_CHUNK, total // _FEWEST_LARGE_CHUNKS))


def cut_into_chunks(connection: Connection, job_id: int, queue: Queue, size: int) -> None:
    """Queue the job's items that lack a result or a claim check, at most `size` in a chunk."""
    total = run(connection, "SELECT total FROM jobs WHERE id = :job", job=job_id).scalar_one()
    run(
        connection,
        f"""INSERT INTO chunks (job_id, first, last, queue)
        SELECT :job, min(position), max(position), :queue FROM (
            SELECT position,
                (sum(greatest(json_array_length(citations), :usual)) OVER running - 1)
                    / :most AS part
            FROM job_items j WHERE job_id = :job AND ({_IS_OPEN} OR {IS_UNCHECKED})
            WINDOW running AS (ORDER BY position ROWS UNBOUNDED PRECEDING)
        ) AS open GROUP BY part""",
        job=job_id,
        queue=queue,
        usual=_CITATIONS_PER_ITEM,
        most=chunk_size(total, size) * _CITATIONS_PER_ITEM,
        first=0,
        last=LAST_POSITION,
    )


def pending_items(connection: Connection, job_id: int, first: int, last: int) -> list[PendingItem]:
    """Load the job's items in a range of positions that have no result yet."""
    rows = run(
        connection,
        f"""SELECT position, item_id, revision, CAST(citations AS text), question, recommendation,
            claim IS NOT NULL FROM job_items j
        WHERE job_id = :job AND position BETWEEN :first AND :last AND {_IS_OPEN}
        ORDER BY position""",
        job=job_id,
        first=first,
        last=last,
    ).all()
    items = [
        PendingItem(position, item_id, revision, _CITED(cited), question, advice, has_claim)
        for position, item_id, revision, cited, question, advice, has_claim in rows
    ]
    if excluded := exclusions.in_force(connection, [each.item_id for each in items]):
        for each in items:
            each.excluded = excluded.get(each.item_id, {})
    return items


def add_counts(connection: Connection, job_id: int, **added: int) -> None:
    """Add to a job's counts. It is finished once all items have a result and all claims a check."""
    new = {name: f"({name} + :{name})" for name in _COUNTS}
    run(
        connection,
        f"""UPDATE jobs SET {", ".join(f"{name} = {value}" for name, value in new.items())},
            finished_at = CASE WHEN {new["graded"]} + {new["ungradable"]} + {new["failed"]} = total
                AND {new["claims_checked"]} + {new["claims_failed"]} = {new["claims"]}
                THEN coalesce(finished_at, clock_timestamp()) END
        WHERE id = :job""",
        job=job_id,
        **dict.fromkeys(_COUNTS, 0) | added,
    )


def cancel(connection: Connection, job_id: int) -> None:
    run(connection, "DELETE FROM chunks WHERE job_id = :job", job=job_id)
    sql = "UPDATE jobs SET cancelled_at = now() WHERE id = :job AND finished_at IS NULL"
    run(connection, sql, job=job_id)


def reopen(connection: Connection, job_id: int) -> None:
    """Forget the job's chunks, failures and cancellation. Its predictions stay."""
    run(connection, "DELETE FROM chunks WHERE job_id = :job", job=job_id)
    run(connection, "SELECT FROM jobs WHERE id = :job FOR NO KEY UPDATE", job=job_id)
    run(connection, "DELETE FROM chunks WHERE job_id = :job", job=job_id)  # split meanwhile
    run(connection, "DELETE FROM failures WHERE job_id = :job", job=job_id)
    run(connection, "DELETE FROM claim_checks WHERE job_id = :job AND support IS NULL", job=job_id)
    run(
        connection,
        """UPDATE jobs SET failed = 0, fetch_failures = 0, fetch_error = NULL, fetch_after = NULL,
            cancelled_at = NULL, claims_failed = 0, finished_at = CASE
                WHEN graded + ungradable = total AND claims_checked = claims THEN finished_at END
        WHERE id = :job""",
        job=job_id,
    )


def record_fetch(
    connection: Connection, job_id: int, failures: int, error: str | None, pause: float
) -> None:
    """Store how often Entrez has failed in a row, and pause the job's fetching."""
    run(
        connection,
        """UPDATE jobs SET fetch_failures = :failures, fetch_error = :error,
            fetch_after = now() + :pause * interval '1 second' WHERE id = :job""",
        job=job_id,
        failures=failures,
        error=error,
        pause=pause,
    )


def newest_first(connection: Connection, job_id: int | None = None) -> list[Job]:
    rows = run(
        connection,
        """SELECT id, collection, model, r.trial AS dry_run, status,
            r.total, r.graded, r.ungradable, r.failed, pending, r.created_at, r.finished_at,
            model_id, foreground, fetch_failures, fetch_error,
            r.claims, r.claims_checked, r.claims_failed, jobs.scale,
            r.reader, r.reader_model, r.requests_needed, requests, tokens,
            CASE WHEN reader_after > now() THEN reader_after END AS paused_until
        FROM reporting.jobs r JOIN jobs ON id = job_id
        WHERE id = coalesce(CAST(:job AS numeric), id) ORDER BY id DESC""",
        job=job_id,
    )
    return [Job(**{**row, "status": JobStatus(row["status"])}) for row in rows.mappings()]


def get(connection: Connection, job_id: int) -> Job:
    if found := newest_first(connection, job_id):
        return found[0]
    raise NotFound(f"There is no job {job_id}.", remedy=Remedy.LIST_JOBS)


def reader_of(connection: Connection, job_id: int) -> str:
    return run(connection, "SELECT reader FROM jobs WHERE id = :job", job=job_id).scalar_one()


def commonest_errors(connection: Connection, job_id: int) -> list[tuple[str, int]]:
    """The job's three commonest errors, each with its number of failed items."""
    rows = run(
        connection,
        """SELECT error, count(*) FROM (
            SELECT error FROM failures WHERE job_id = :job
            UNION ALL SELECT reason FROM claim_checks WHERE job_id = :job AND support IS NULL
        ) errors GROUP BY error ORDER BY 2 DESC, 1 LIMIT 3""",
        job=job_id,
    )
    return [(error, count) for error, count in rows]


def leave_to_workers(connection: Connection, job_id: int) -> None:
    """Turn a foreground job into one that the workers run."""
    run(connection, "UPDATE jobs SET foreground = false WHERE id = :job AND foreground", job=job_id)
