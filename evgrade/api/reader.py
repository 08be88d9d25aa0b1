"""Checking a language model, and comparing it with the built-in reader."""

from typing import Any

from evgrade.api.arguments import as_job_id
from evgrade.api.common import opened_workspace


def check_reader() -> dict[str, Any]:
    """Try the language model on invented studies. Gives `good_enough`, `verdict` and `scores`."""
    from evgrade.reports.readers import check_fields
    from evgrade.services.findings import reader_check

    with opened_workspace() as workspace:
        return check_fields(reader_check.check_reader(workspace))


def compare_readers(job: int) -> list[dict[str, Any]]:
    """List where a job's language model and the built-in reader differ, with both grades."""
    from evgrade.reports.readers import difference_fields
    from evgrade.services.grading import reader_comparison
    from evgrade.services.grading.foreground import load_job

    job_id = as_job_id(job)
    with opened_workspace() as workspace:
        found = reader_comparison.compare_readers(workspace, load_job(workspace, job_id))
        return list(map(difference_fields, found))
