"""What a job changed, as rows and as a sentence."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from evgrade.domain.grading.changes import ChangeSummary, GradeChange, no_value
from evgrade.domain.jobs import Job
from evgrade.domain.ratings import SORT
from evgrade.reports.tables.rows import write_rows
from evgrade.wording import counted

_BRIEF = ("id", "before", "after", "support", "cause", "details")
_COLUMNS = (*_BRIEF, "scale", "human_grade", "previous_model", "model", "previous_job")


def change_fields(change: GradeChange) -> dict[str, Any]:
    return {
        "id": change.name,
        "item_id": change.item_id,
        "before": change.before,
        "after": change.after,
        "support": change.support and str(change.support),
        "cause": change.cause,
        "details": change.details,
        "scale": change.inputs.scale.name,
        "human_grade": change.human_grade,
        "previous_model": change.earlier.model,
        "model": change.inputs.model,
        "previous_job": change.earlier_job_id,
        "recommendation": change.recommendation,
    }


def write_changes(changes: Iterable[GradeChange], format: str, out: Path | None) -> None:
    """Write changes as rows. In all but JSON, a missing grade is spelt out."""

    def spelt_out(change: GradeChange) -> dict[str, Any]:
        none = no_value(change.inputs.scale.name)
        row = change_fields(change._replace(before=change.before or none))
        return row | {"after": change.after or none}

    rows = map(change_fields if format == "jsonl" else spelt_out, changes)
    columns = _BRIEF if format == "table" else (*_COLUMNS, "item_id", "recommendation")
    write_rows(rows, columns, format, out)


def changes_sentence(job: Job, summary: ChangeSummary) -> str:
    """Say how many grades a job changed."""
    noun = "grade" if job.scale == SORT else "rating"
    so_far = " so far" if job.pending else ""
    if not summary.compared:
        return f"Job {job.id} has replaced no earlier {noun}{so_far}."
    verb = "would change" if job.dry_run else "changed"
    share = f"{summary.changed:,}" if summary.changed else "none"
    return f"Job {job.id} {verb} {share} of {counted(summary.compared, noun)}{so_far}."
