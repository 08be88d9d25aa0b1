"""The documents that people take away: of a job, or of items as they stand now."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from evgrade.domain.errors import InputError
from evgrade.domain.grading.results import Result
from evgrade.domain.jobs import Job
from evgrade.inputs.manuscripts.reading import NUMBERS
from evgrade.progress import SILENT, Progress
from evgrade.reports.results import writing as result_tables
from evgrade.reports.studies import rows, writing
from evgrade.reports.summary import ListedResult, ReportHeader, ResultsSummary, summarise_results
from evgrade.reports.tables.rows import format_for
from evgrade.services.findings.appraised_records import records_as_seen
from evgrade.services.grading.results import stream_current, stream_results
from evgrade.services.references.match_summary import RowReferences, gone_rows, references_by_row
from evgrade.services.workspace import Workspace
from evgrade.store.grading import predictions
from evgrade.store.grading.items import find_collection


class CurrentItems(NamedTuple):
    """A collection's items, or only those of one of its jobs, each with its current result."""

    collection: str
    job: Job | None = None


ReportScope = Job | CurrentItems
_NOT_WRITTEN = (".pdf", ".doc", ".rtf", ".odt", ".xlsx", ".csv")


class Download(NamedTuple):
    """A kind of file that the pages offer, and the function that writes it."""

    name: str
    title: str
    media_type: str
    write: Callable[..., object]  # takes a workspace, a scope, a path and `progress`


def write_download(
    workspace: Workspace,
    subject: ReportScope,
    download: Download,
    out: Path,
    progress: Progress = SILENT,
) -> None:
    download.write(workspace, subject, out, progress=progress)


def write_document(workspace: Workspace, subject: ReportScope, out: Path) -> ReportHeader:
    """Write the Word audit or the HTML report, as the file's name says."""
    if (suffix := out.suffix.lower()) in _NOT_WRITTEN:
        raise InputError(
            f"A report cannot be a {suffix} file. End the name in .docx or .html; Word and "
            "browsers can save those as PDF."
        )
    return (write_audit if suffix == ".docx" else write_report)(workspace, subject, out)


def write_report(
    workspace: Workspace, subject: ReportScope, out: Path, progress: Progress = SILENT
) -> ReportHeader:
    from evgrade.reports.html import report  # Jinja is slow to import

    cover, summary = _digested(workspace, subject, progress)
    _add_references(workspace, subject, cover, summary)
    report.write_report(out, cover, summary)
    return cover


def write_audit(
    workspace: Workspace, subject: ReportScope, out: Path, progress: Progress = SILENT
) -> ReportHeader:
    from evgrade.reports.word import audit  # python-docx is slow to import

    cover, summary = _digested(workspace, subject, progress)
    _add_references(workspace, subject, cover, summary)
    with workspace.transaction() as connection:
        gone = gone_rows(connection, job) if (job := _job_of(subject)) else []
    audit.write_audit(out, cover, summary, gone)
    return cover


def _job_of(subject: ReportScope) -> Job | None:
    return subject if isinstance(subject, Job) else subject.job


def _add_references(
    workspace: Workspace, subject: ReportScope, cover: ReportHeader, summary: ResultsSummary
) -> None:
    """Give each listed item its references as the manuscript wrote and numbered them."""
    names = [item.result.id for item in summary.listed]
    with workspace.transaction() as connection:
        written = references_by_row(connection, cover.collection, names, _job_of(subject))
    for item in summary.listed:
        if row := written.get(item.result.id):
            _number_as_written(item, row)


def _number_as_written(item: ListedResult, row: RowReferences) -> None:
    """Give an item its own manuscript's reference numbers, which a later draft may have changed."""
    for entry in item.citations:
        if match := row.by_citation.get(entry.citation) or row.by_pmid.get(entry.pmid or 0):
            item.references[entry.citation] = match
    if row.numbers:
        item.result = item.result.changed(extra={**item.result.extra, NUMBERS: row.numbers})


def write_results(
    workspace: Workspace,
    subject: ReportScope,
    out: Path | None,
    format: str,
    progress: Progress = SILENT,
) -> None:
    result_tables.write_results(_results(workspace, subject, progress)[1], format, out)


def write_studies(
    workspace: Workspace,
    subject: ReportScope,
    out: Path | None,
    format: str,
    progress: Progress = SILENT,
) -> int:
    """Write the evidence table, and give the number of items that have no result yet."""
    total, results = _results(workspace, subject, progress)
    written = count()
    counting = (result for result, _ in zip(results, written, strict=False))
    brief = format_for(out, format, also=writing.RIS) != writing.RIS
    writing.write_studies(counting, partial(records_as_seen, workspace, brief=brief), format, out)
    return total - next(written)


def study_rows(workspace: Workspace, subject: ReportScope) -> Iterator[rows.StudyRow]:
    load_studies = partial(records_as_seen, workspace, brief=True)
    return rows.study_rows(_results(workspace, subject)[1], load_studies)


def _results(
    workspace: Workspace, subject: ReportScope, progress: Progress = SILENT
) -> tuple[int, Iterator[Result]]:
    """How many items there are, and the results that they have so far."""
    if isinstance(subject, Job):
        total, results = subject.total, stream_results(workspace, subject)
    else:
        with workspace.transaction() as connection:
            collection_id = find_collection(connection, subject.collection)
            job_id = subject.job.id if subject.job else None
            item_ids = predictions.item_ids_of(connection, collection_id, job_id)
        total, results = len(item_ids), stream_current(workspace, item_ids)
    return total, progress.counting("Writing items", results, total)


def _digested(
    workspace: Workspace, subject: ReportScope, progress: Progress
) -> tuple[ReportHeader, ResultsSummary]:
    """Summarise the results for a document, and work out its cover."""
    from evgrade.services.models import registry  # it loads the graders, which tables do not need

    total, results = _results(workspace, subject, progress)
    summary = summarise_results(results, partial(records_as_seen, workspace))
    with workspace.transaction() as connection:
        if isinstance(subject, Job):
            job_id, at = subject.id, subject.created_at
            model = registry.get(connection, subject.model_id)
        else:
            job_id, at = None, datetime.now(UTC)
            most = summary.models.most_common(1)
            model = registry.find(connection, most[0][0]) if most else registry.active(connection)
        card = registry.model_card(connection, model)
    return ReportHeader(subject.collection, job_id, at, card, total - summary.total), summary


_OFFICE = "application/vnd.openxmlformats-officedocument"
_TABLES = {
    "xlsx": ("Excel", f"{_OFFICE}.spreadsheetml.sheet"),
    "csv": ("CSV", "text/csv; charset=utf-8"),
    "jsonl": ("JSON lines", "application/x-ndjson"),
}
_WITH_RIS = _TABLES | {writing.RIS: ("RIS", "application/x-research-info-systems")}
DOWNLOADS = {
    download.name: download
    for download in (
        Download("audit.docx", "Audit (Word)", f"{_OFFICE}.wordprocessingml.document", write_audit),
        Download("report.html", "Report (web page)", "text/html; charset=utf-8", write_report),
        *(
            Download(f"{stem}.{format}", f"{title} ({kind})", media, partial(write, format=format))
            for stem, title, write, formats in (
                ("results", "Results", write_results, _TABLES),
                ("studies", "Evidence table", write_studies, _WITH_RIS),
            )
            for format, (kind, media) in formats.items()
        ),
    )
}
