"""Stored records as people read them: as they are today, or as a prediction saw them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from evgrade.domain.errors import NotFound
from evgrade.domain.findings.corrections import laid_over
from evgrade.domain.grading.items import Citation
from evgrade.domain.grading.results import Sighting
from evgrade.domain.studies.records import RecordState
from evgrade.readers.appraised_record import AppraisedRecord
from evgrade.services.findings import analysis
from evgrade.services.workspace import Workspace
from evgrade.store.findings import analyses, corrections
from evgrade.store.records import lookups, publications


def pmids_of(connection: Connection, citations: Sequence[Citation]) -> list[int]:
    by_doi = lookups.look_up_dois(connection, {each.doi for each in citations if each.doi})
    pmids = []
    for text, pmid, doi in citations:
        if not (found := pmid or by_doi.get(doi or "")):
            raise NotFound(f"{text!r} is neither a PMID nor the DOI of a stored record.")
        pmids.append(found)
    return pmids


def current_records(workspace: Workspace, pmids: Sequence[int]) -> list[AppraisedRecord]:
    """Those that are stored, in the order given. Any that were not yet appraised are now."""
    with workspace.transaction() as connection:
        known = publications.look_up(connection, pmids)
    records = _appraised(workspace, [each.content_id for each in known.values() if each.content_id])
    return [
        replace(records[content_id], deleted=known[pmid].state is RecordState.DELETED)
        for pmid in pmids
        if pmid in known and (content_id := known[pmid].content_id)
    ]


def records_as_seen(
    workspace: Workspace, sightings: Collection[Sighting]
) -> dict[Sighting, AppraisedRecord]:
    """With the findings and levels of then. One that was never appraised then gets today's."""
    by_appraiser = defaultdict(list)
    for sighting in sightings:
        by_appraiser[sighting.appraiser].append(sighting)
    seen = {}
    with workspace.transaction() as connection:
        for appraiser, group in by_appraiser.items():
            content_ids = {sighting.content_id for sighting in group}
            records = publications.load(connection, content_ids)
            sentences = analyses.load_sentences(connection, content_ids, appraiser)
            findings = analyses.load_findings(connection, content_ids, appraiser)
            histories = corrections.histories(connection, {r.pmid for r in records.values()})
            for sighting in group:
                if found := findings.get(at := sighting.content_id):
                    latest = sighting.correction_id or 0
                    then = [each for each in histories.get(found.pmid, ()) if each.id <= latest]
                    found = laid_over(found, then)
                    # The first release kept the level with the findings, not with the prediction.
                    found = replace(found, level=sighting.level or found.level)
                    seen[sighting] = AppraisedRecord(records[at], sentences[at], found)
    unread = [sighting for sighting in sightings if sighting not in seen]
    today = _appraised(workspace, [sighting.content_id for sighting in unread])
    return seen | {sighting: today[sighting.content_id] for sighting in unread}


def _appraised(workspace: Workspace, content_ids: Sequence[int]) -> dict[int, AppraisedRecord]:
    analysis.complete(workspace, content_ids, ())
    with workspace.transaction() as connection:
        records = publications.load(connection, content_ids)
        sentences = analyses.load_sentences(connection, content_ids, analysis.APPRAISER)
        appraisals = analysis.load_appraisals(connection, content_ids)
    return {at: AppraisedRecord(records[at], sentences[at], appraisals[at]) for at in records}
