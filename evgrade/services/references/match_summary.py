"""What became of a job's written references, and of the rows that its manuscript used to have."""

from collections.abc import Collection, Mapping
from functools import cache, partial
from typing import NamedTuple

from sqlalchemy import Connection

from evgrade.domain.jobs import Job
from evgrade.domain.references import CitedReference, GoneRow, Match
from evgrade.inputs.citations import citation_of_match
from evgrade.inputs.manuscripts.reading import NUMBERS
from evgrade.store.grading import drafts
from evgrade.store.grading.items import find_collection
from evgrade.store.references import job_matches, manual_matches


def matches_by_citation(connection: Connection, job_id: int) -> dict[str, Match]:
    """Map each citation's text to its written reference's match, as it stood at this job."""
    return {
        citation_of_match(reference, match.pmid).text if match.pmid else reference.cited_as: match
        for reference, match, _ in job_matches.up_to_job(connection, job_id)
    }


def references_of(connection: Connection, job: Job) -> list[CitedReference]:
    """List the written references that a job's items cite, by number."""
    matches = matches_by_citation(connection, job.id)
    citing = job_matches.citing_items(connection, job.id, matches) if matches else {}
    cited = (CitedReference(matches[text], tuple(ids), text) for text, ids in citing.items())
    return sorted(cited, key=lambda each: (each.match.number, each.citation))


def unsettled_references(connection: Connection, job: Job) -> list[CitedReference]:
    """List a job's references that need a person, but for those that one has settled since."""
    doubtful = [each for each in references_of(connection, job) if each.match.needs_person]
    settled = manual_matches.current(connection, [each.match.reference for each in doubtful])
    return [each for each in doubtful if each.match.reference not in settled]


class RowReferences(NamedTuple):
    """A row's references as its own manuscript numbers them."""

    numbers: str | None  # as the row writes them
    by_citation: Mapping[str, Match]
    by_pmid: Mapping[int, Match]


def references_by_row(
    connection: Connection, collection: str, names: Collection[str], job: Job | None
) -> dict[str, RowReferences]:
    """Give each item the references of the last manuscript that held it, up to `job` if given."""
    collection_id = find_collection(connection, collection)
    rows = job_matches.written_rows(connection, collection_id, names, job.id if job else None)
    of_job = cache(partial(matches_by_citation, connection))
    found = {}
    for name, (job_id, citations, extra) in rows.items():
        own = {one.text: match for one in citations if (match := of_job(job_id).get(one.text))}
        by_pmid = {match.pmid: match for match in own.values() if match.pmid}
        found[name] = RowReferences(extra.get(NUMBERS), own, by_pmid)
    return found


def gone_rows(connection: Connection, job: Job) -> list[GoneRow]:
    """List the labelled items of an earlier draft that this job's manuscript lacks."""
    return drafts.gone_rows(connection, job.id)
