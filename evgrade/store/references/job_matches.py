"""The matches of the written references that jobs cite. Entries are only appended."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from evgrade.domain.grading.items import Citation, EvidenceItem
from evgrade.domain.references import Match, WrittenReference
from evgrade.store.database import copy_rows, run
from evgrade.store.grading import items
from evgrade.store.references.serialization import dump, load_match, load_reference

_OF_COLLECTION = """job_id IN (
    SELECT id FROM jobs WHERE collection_id = (SELECT collection_id FROM jobs WHERE id = :job))"""


class JobMatch(NamedTuple):
    """A written reference and its match, as a job stores them."""

    reference: WrittenReference
    match: Match
    provisional: bool  # only the stored records were searched, and they left it open


def save(connection: Connection, job_id: int, outcomes: Iterable[JobMatch]) -> None:
    copy_rows(
        connection,
        "job_references (job_id, cited_as, reference, match, provisional)",
        ((job_id, one.cited_as, dump(one), dump(match), flag) for one, match, flag in outcomes),
    )


def latest(connection: Connection, job_id: int, texts: Collection[str]) -> dict[str, JobMatch]:
    """Load the latest match of each citation in the job's collection, preferring final ones."""
    if not texts:
        return {}
    rows = run(
        connection,
        f"""SELECT DISTINCT ON (cited_as) reference, match, provisional FROM job_references
        WHERE cited_as = ANY(:texts) AND {_OF_COLLECTION}
        ORDER BY cited_as, provisional, id DESC""",
        job=job_id,
        texts=list(texts),
    )
    return {each.reference.cited_as: each for each in _parse_rows(rows)}


def up_to_job(connection: Connection, job_id: int) -> list[JobMatch]:
    """Load the collection's matches as they stood at a job, the latest last."""
    rows = run(
        connection,
        f"""SELECT reference, match, provisional FROM (
            SELECT DISTINCT ON (cited_as) * FROM job_references
            WHERE job_id <= :job AND {_OF_COLLECTION} ORDER BY cited_as, job_id DESC, id DESC
        ) latest ORDER BY job_id, id""",
        job=job_id,
    )
    return list(_parse_rows(rows))


class WrittenRow(NamedTuple):
    """An item as a job with written references was given it."""

    job_id: int
    citations: Sequence[Citation]
    extra: Mapping[str, str]


def written_rows(
    connection: Connection, collection_id: int, names: Collection[str], up_to: int | None
) -> dict[str, WrittenRow]:
    """Load each of these items as the last manuscript that held it had it, up to a job."""
    rows = run(
        connection,
        """SELECT DISTINCT ON (name) name, j.job_id, j.citations, j.extra
        FROM jobs JOIN job_items j ON j.job_id = jobs.id JOIN items ON items.id = j.item_id
        WHERE jobs.collection_id = :collection AND name = ANY(:names)
            AND jobs.id <= coalesce(:job, jobs.id) AND (NOT trial OR jobs.id = :job)
            AND EXISTS (SELECT FROM job_references WHERE job_id = jobs.id)
        ORDER BY name, j.job_id DESC""",
        collection=collection_id,
        names=list(names),
        job=up_to,
    )
    return {
        name: WrittenRow(job_id, items.load_citations(cited), extra or {})
        for name, job_id, cited, extra in rows
    }


def citing_items(
    connection: Connection, job_id: int, texts: Collection[str]
) -> dict[str, list[str]]:
    """List the ids of the job's items that have each of these citations."""
    rows = run(
        connection,
        """SELECT cited ->> 0, array_agg(name ORDER BY position)
        FROM job_items j JOIN items ON items.id = j.item_id, json_array_elements(citations) AS cited
        WHERE job_id = :job AND cited ->> 0 IN (SELECT unnest(CAST(:texts AS text[])))
        GROUP BY 1""",
        job=job_id,
        texts=list(texts),
    )
    return {row[0]: row[1] for row in rows}


def replace_citations(
    connection: Connection, job_id: int, cited: Mapping[int, Sequence[Citation]]
) -> None:
    """Replace the citations at these positions of a job, and in the items unless those changed."""
    sql = """SELECT c.id FROM collections c JOIN jobs ON collection_id = c.id WHERE jobs.id = :job
        FOR NO KEY UPDATE OF c"""
    if (collection_id := run(connection, sql, job=job_id).scalar()) is None:
        return
    unchanged = run(
        connection,
        """SELECT position, name FROM job_items j JOIN jobs ON jobs.id = job_id
        JOIN items i ON (i.id, i.revision) = (j.item_id, j.revision)
        WHERE job_id = :job AND position = ANY(:positions) AND NOT trial""",
        job=job_id,
        positions=list(cited),
    ).all()
    revised = (EvidenceItem(name, tuple(cited[position])) for position, name in unchanged)
    items.save(connection, collection_id, revised, items.UpdateScope.EVIDENCE)
    for position, citations in cited.items():
        run(
            connection,
            """UPDATE job_items j SET citations = CAST(:citations AS json), revision = (
                SELECT max(revision) FROM item_revisions r
                WHERE r.item_id = j.item_id AND fingerprint = :fingerprint)
            WHERE job_id = :job AND position = :position""",
            job=job_id,
            position=position,
            citations=items.dump_citations(citations),
            fingerprint=items.fingerprint(citations),
        )


def _parse_rows(rows: Iterable[Sequence]) -> Iterator[JobMatch]:
    return (JobMatch(load_reference(one), load_match(match), flag) for one, match, flag in rows)
