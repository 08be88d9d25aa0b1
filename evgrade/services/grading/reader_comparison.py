"""Where the language model and the built-in reader differ on a job, and the grades that changes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from more_itertools import chunked

from evgrade.domain.errors import Conflict
from evgrade.domain.findings.appraisal import CORRECTABLE, LLM_READER, Appraisal
from evgrade.domain.findings.reader_check import ReaderDifference
from evgrade.domain.grades import GRADES
from evgrade.domain.grading.results import EXCLUDED_BY_PERSON, CitationStatus, Result, StudySnapshot
from evgrade.domain.jobs import Job
from evgrade.graders.base import Example, Grader, Study
from evgrade.graders.studies import grade_examples
from evgrade.readers.appraised_record import AppraisedRecord, quote
from evgrade.scales.sort.levels import with_level
from evgrade.services.findings import analysis
from evgrade.services.findings.appraised_records import records_as_seen
from evgrade.services.grading.results import stream_results
from evgrade.services.models import registry
from evgrade.services.workspace import Workspace

_BATCH = 500
_READ = (CitationStatus.USED, CitationStatus.EXCLUDED)


def compare_readers(workspace: Workspace, job: Job) -> Iterator[ReaderDifference]:
    """List the differing findings of each item, with both readers' grades. Nothing is sent."""
    if not job.reader_model:
        raise Conflict(f"Job {job.id} was not read by a language model, so nothing differs.")
    with workspace.transaction() as connection:
        model = registry.get(connection, job.model_id)
    grader = registry.load(workspace, model)
    batches = chunked(stream_results(workspace, job), _BATCH)
    return (each for results in batches for each in _compare(workspace, grader, results))


def _compare(
    workspace: Workspace, grader: Grader, results: Sequence[Result]
) -> Iterator[ReaderDifference]:
    cited = [_snapshots(result) for result in results]
    seen = records_as_seen(workspace, {each for own in cited for each in own})
    content_ids = {snapshot.content_id for snapshot in seen}
    analysis.complete(workspace, content_ids, grader.feature_sets)
    with workspace.transaction() as connection:
        findings = analysis.load_findings(connection, content_ids)
        studies = analysis.load_studies(
            connection, content_ids, grader.feature_sets, text=grader.needs_text
        )
    builtin = {
        at: replace(
            studies[at.content_id], appraisal=_as_corrected(findings[at.content_id], record)
        )
        for at, record in seen.items()
    }
    grades = _grades(grader, [[builtin[at] for at in own] for own in cited])
    for result, own, grade in zip(results, cited, grades, strict=True):
        for at in own:
            for found in _differences(builtin[at].appraisal, seen[at]):
                yield ReaderDifference(result.id, *found, grade, result.model_grade)


def _snapshots(result: Result) -> list[StudySnapshot]:
    read = (e for e in result.citations if e.status in _READ and e.cause != EXCLUDED_BY_PERSON)
    return list({at.content_id: at for e in read if (at := result.snapshot_of(e))}.values())


def _as_corrected(findings: Appraisal, seen: AppraisedRecord) -> Appraisal:
    """Apply the corrections that the job saw, so that only the readers differ."""
    values = {name: getattr(seen.appraisal, name) for name in seen.appraisal.corrected_by}
    return with_level(findings.corrected(values))


def _grades(grader: Grader, items: Sequence[Sequence[Study]]) -> list[str | None]:
    usable = [tuple(each for each in studies if not each.appraisal.excluded) for studies in items]
    examples = [Example("", studies, 0, "") for studies in usable if studies]
    grades = iter(grade_examples(grader, examples).grades if examples else ())
    return [GRADES[next(grades)] if studies else None for studies in usable]


def _differences(
    builtin: Appraisal, seen: AppraisedRecord
) -> Iterator[tuple[int, str, object, object, str | None]]:
    for name in CORRECTABLE:
        own, models = getattr(builtin, name), getattr(seen.appraisal, name)
        if own != models:
            source = seen.appraisal.sources.get(name)
            quoted = source and source.reader == LLM_READER and quote(seen.publication, source)
            yield builtin.pmid, name, own, models, quoted or None
