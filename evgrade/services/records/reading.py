"""Stored records as people read them: in `show` and in the report."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from evgrade.domain.errors import InputError
from evgrade.domain.items import Citation
from evgrade.sentences.sentence import LABELS
from evgrade.services.grading.results import job_model, read_results
from evgrade.services.records import analysis
from evgrade.services.workspace import Workspace
from evgrade.store import jobs, lookups, publications

_RECORD_FIELDS = ("pmid", "title", "abstract", "year", "doi", "journal")


def pmids_of(workspace: Workspace, citations: Sequence[Citation]) -> list[int]:
    with workspace.engine.begin() as connection:
        by_doi = lookups.look_up_dois(connection, {each.doi for each in citations if each.doi})
    pmids = []
    for text, pmid, doi in citations:
        if not (found := pmid or by_doi.get(doi or "")):
            raise InputError(f"{text!r} is neither a PMID nor the DOI of a stored record.")
        pmids.append(found)
    return pmids


def show(workspace: Workspace, pmids: Sequence[int]) -> Iterator[dict[str, Any]]:
    """Those that are stored, in the order given."""
    with workspace.engine.begin() as connection:
        known = publications.look_up(connection, pmids)
    records = _describe(
        workspace, [each.revision_id for each in known.values() if each.revision_id]
    )
    for pmid in pmids:
        if pmid in known and (revision := known[pmid].revision_id):
            yield records[revision] | {"deleted": known[pmid].state == "deleted"}


def write_report(workspace: Workspace, job_id: int, out: Path) -> None:
    from evgrade.reports import html

    _, model = job_model(workspace, job_id)
    with workspace.engine.begin() as connection:
        job = jobs.summary(connection, job_id)
    fields = ("recipe", "trained_on", "metrics")
    html.write_report(
        out,
        job,
        {"name": model.label, **{name: getattr(model, name) for name in fields}},
        read_results(workspace, job_id, revisions=True),
        lambda revisions: _describe(workspace, revisions),
    )


def _describe(workspace: Workspace, revisions: Sequence[int]) -> dict[int, dict[str, Any]]:
    analysis.complete(workspace, revisions, ())
    with workspace.engine.begin() as connection:
        studies = analysis.load_studies(connection, revisions, (), text=True)
    described = {}
    for revision, study in studies.items():
        record, appraisal = study.publication, study.appraisal
        assert record is not None
        described[revision] = {
            **{name: getattr(record, name) for name in _RECORD_FIELDS},
            "publication_types": list(record.publication_types),
            "mesh": list(record.mesh),
            "retracted": record.retracted,
            "design": appraisal.design,
            "sample_size": appraisal.sample_size,
            "level": appraisal.level,
            "appraisal": appraisal.findings(record, study.sentences),
            "sentences": [
                {
                    "text": sentence.text,
                    "heading": record.sections[sentence.section].label,
                    "labels": list(sentence.labels),
                    "probabilities": dict(zip(LABELS, sentence.probabilities, strict=True)),
                }
                for sentence in study.sentences
            ],
        }
    return described
