"""What became of a job's written references, and of the rows that its manuscript used to have."""

from sqlalchemy import Connection

from evgrade.domain.jobs import Job
from evgrade.domain.references import CitedReference, GoneRow, Match
from evgrade.inputs.citations import citation_of_match
from evgrade.store.grading import drafts
from evgrade.store.references import job_matches


def matches_by_citation(connection: Connection, job: Job) -> dict[str, Match]:
    """Map each citation's text to its written reference's match, as it stood at this job."""
    return {
        citation_of_match(reference, match.pmid).text if match.pmid else reference.cited_as: match
        for reference, match, _ in job_matches.up_to_job(connection, job.id)
    }


def references_of(connection: Connection, job: Job) -> list[CitedReference]:
    """List the written references that a job's items cite, by number."""
    matches = matches_by_citation(connection, job)
    citing = job_matches.citing_items(connection, job.id, matches) if matches else {}
    cited = (CitedReference(matches[text], tuple(ids), text) for text, ids in citing.items())
    return sorted(cited, key=lambda each: (each.match.number, each.citation))


def gone_rows(connection: Connection, job: Job) -> list[GoneRow]:
    """List the labelled items of an earlier draft that this job's manuscript lacks."""
    return drafts.gone_rows(connection, job.id)
