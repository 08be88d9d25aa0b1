"""Stored records as people read them: as they are today, or as a prediction saw them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from evgrade.domain.errors import NotFound
from evgrade.domain.findings.corrections import apply_corrections
from evgrade.domain.grading.items import Citation
from evgrade.domain.grading.results import StudySnapshot
from evgrade.domain.records import RecordState
from evgrade.readers.appraised_record import AppraisedRecord
from evgrade.sentences.sentence import Sentence
from evgrade.services.workspace import Workspace
from evgrade.store.findings import analyses, corrections
from evgrade.store.records import lookups, publications


def pmids_of(connection: Connection, citations: Sequence[Citation]) -> list[int]:
    """Resolve citations to PMIDs, a DOI by the stored records."""
    by_doi = lookups.look_up_dois(connection, {each.doi for each in citations if each.doi})
    pmids = []
    for text, pmid, doi in citations:
        if not (found := pmid or by_doi.get(doi or "")):
            raise NotFound(f"{text!r} is neither a PMID nor the DOI of a stored record.")
        pmids.append(found)
    return pmids


def current_records(workspace: Workspace, pmids: Sequence[int]) -> list[AppraisedRecord]:
    """Load the stored records among these PMIDs, in order, appraising any that need it."""
    with workspace.transaction() as connection:
        known = publications.look_up(connection, pmids)
    records = _appraised(workspace, [each.content_id for each in known.values() if each.content_id])
    return [
        replace(
            records[content_id],
            retracted=known[pmid].state is RecordState.RETRACTED
            or records[content_id].publication.retracted,
            deleted=known[pmid].state is RecordState.DELETED,
        )
        for pmid in pmids
        if pmid in known and (content_id := known[pmid].content_id)
    ]


def records_as_seen(
    workspace: Workspace, snapshots: Collection[StudySnapshot], *, brief: bool = False
) -> dict[StudySnapshot, AppraisedRecord]:
    """Load each study with the findings, corrections and level that a prediction saw.

    One that was not appraised then gets today's findings. If `brief`, a study may lack its
    abstract, authors and indexing.
    """
    by_reader = defaultdict(list)
    for snapshot in snapshots:
        by_reader[snapshot.reader, snapshot.appraiser].append(snapshot)
    content_ids = {snapshot.content_id for snapshot in snapshots}
    seen = {}
    with workspace.transaction() as connection:
        if brief:
            records = publications.load_brief(connection, content_ids)
            sentences: dict[int, tuple[Sentence, ...]] = dict.fromkeys(content_ids, ())
        else:
            records = publications.load(connection, content_ids)
            sentences = analyses.load_sentences(connection, content_ids)
        histories = corrections.histories(connection, {r.pmid for r in records.values()})
        for (reader, version), group in by_reader.items():
            ids = {snapshot.content_id for snapshot in group}
            findings = analyses.load_findings(connection, ids, reader, version)
            for snapshot in group:
                if found := findings.get(snapshot.content_id):
                    latest = snapshot.correction_id or 0
                    then = [each for each in histories.get(found.pmid, ()) if each.id <= latest]
                    seen[snapshot] = apply_corrections(found, then).changed(level=snapshot.level)
    # Sentences are missing too once the tagger has a new version.
    lacking = {s.content_id for s in snapshots if s not in seen or s.content_id not in sentences}
    today = _appraised(workspace, sorted(lacking)) if lacking else {}
    records |= {at: record.publication for at, record in today.items()}
    sentences |= {at: tuple(record.sentences) for at, record in today.items()}
    return {
        each: AppraisedRecord(records[at], sentences[at], seen.get(each) or today[at].appraisal)
        for each in snapshots
        for at in [each.content_id]
    }


def _appraised(workspace: Workspace, content_ids: Sequence[int]) -> dict[int, AppraisedRecord]:
    from evgrade.services.findings import analysis  # slow to import, and seldom needed by a report

    analysis.complete(workspace, content_ids, ())
    with workspace.transaction() as connection:
        records = publications.load(connection, content_ids)
        sentences = analyses.load_sentences(connection, content_ids)
        appraisals = analysis.load_appraisals(connection, content_ids)
    return {at: AppraisedRecord(records[at], sentences[at], appraisals[at]) for at in records}
