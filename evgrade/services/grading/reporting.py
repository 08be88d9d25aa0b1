"""A job's report."""

from functools import partial
from pathlib import Path

from evgrade.domain.jobs import Job
from evgrade.reports.html import report
from evgrade.services.grading.results import stream_results
from evgrade.services.models import library
from evgrade.services.records.reading import records_as_seen
from evgrade.services.workspace import Workspace


def write_report(workspace: Workspace, job: Job, out: Path) -> None:
    with workspace.transaction() as connection:
        card = library.card_of(connection, library.get(connection, job.model_id))
    results = stream_results(workspace, job)
    report.write_report(out, job, card, results, partial(records_as_seen, workspace))
