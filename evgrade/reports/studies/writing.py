"""The evidence table, in any output format."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from evgrade.domain.grading.results import Result
from evgrade.inputs.columns import STUDY_COLUMNS
from evgrade.reports.studies.ris import write_ris
from evgrade.reports.studies.rows import study_rows
from evgrade.reports.summary import StudyLoader
from evgrade.reports.tables.rows import format_for, write_cells, write_rows
from evgrade.reports.wording.findings import design_name

RIS = "ris"
_READING_COLUMNS = (
    "id", "study", "url", "status", "level", "deciding", "design", "n", "population",
    "intervention", "comparator", "outcome", "effect", "quality", "note", "corrections",
)  # fmt: skip


def write_studies(
    results: Iterable[Result], load_studies: StudyLoader, format: str, out: Path | None
) -> None:
    """Write the evidence table to `out`, or to standard output if it is None."""
    format = format_for(out, format, also=RIS)
    if format == RIS:
        write_ris(results, load_studies, out)
    elif format == "table":
        rows = map(_terminal_row, study_rows(results, load_studies))
        write_rows(rows, _READING_COLUMNS, format, out)
    else:
        cells = (list(row.values()) for row in study_rows(results, load_studies))
        write_cells(cells, STUDY_COLUMNS, format, out)


def _terminal_row(row: dict[str, Any]) -> dict[str, Any]:
    """Add the shorter columns that the terminal's table shows."""
    return row | {
        "study": row["author_year"] or row["citation"],
        "status": row["status"].replace("_", " "),
        "design": row["design"] and design_name(row["design"]),
        "n": row["sample_size"],
    }
