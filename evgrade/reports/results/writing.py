"""A job's results, in any output format."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from evgrade.domain.grading.results import Driver, Result
from evgrade.inputs.citations import citations_cell
from evgrade.inputs.columns import RESULT_COLUMNS, is_reserved
from evgrade.memo import Memo
from evgrade.pubmed.publication import pubmed_url
from evgrade.reports.fields import rating_cells
from evgrade.reports.output import spooled, text_output
from evgrade.reports.results.fields import result_lines
from evgrade.reports.results.table import print_results
from evgrade.reports.tables.rows import format_for, write_cells, write_json_lines
from evgrade.reports.tables.terminal import Screen
from evgrade.reports.wording.flags import citation_flags
from evgrade.reports.wording.studies import study_levels

_MOST_STUDIES = 100  # in one cell; the evidence table has a row for each


def write_results(results: Iterable[Result], format: str, out: Path | None) -> None:
    """Write results in the given format to `out`, or to standard output if it is None."""
    format = format_for(out, format)
    if format == "jsonl":
        write_json_lines(results, out, result_lines)
    elif format == "table":
        with text_output(out) as stream:
            print_results(results, Screen(stream))
    else:
        _write_flat(results, format, out)


def _write_flat(results: Iterable[Result], format: str, out: Path | None) -> None:
    """Write results as CSV or a workbook, with the user's own columns at the end."""
    own: dict[str, None] = {}
    with spooled(_flat_row(result, own) for result in results) as rows:
        columns = [*RESULT_COLUMNS, *(f"extra_{n}" if is_reserved(n) else n for n in own)]
        write_cells(
            (row + [None] * (len(columns) - len(row)) for row in rows), columns, format, out
        )


@Memo
def _driver_text(driver: Driver) -> str:
    return f"{driver.text} ({driver.effect:+.2f})"


def _flat_row(result: Result, own: dict[str, None]) -> list[Any]:
    """Flatten a result to RESULT_COLUMNS and the user's columns, which are added to `own`."""
    chances = result.probabilities
    row = [
        result.id,
        str(result.status),  # marshal takes no enum
        result.grade,
        result.model_grade,
        result.human_grade,
        result.claimed_grade,
        *([round(chance, 4) for chance in chances] if chances else [None] * 3),
        "true" if result.needs_review else "false",
        "; ".join(result.review_causes),
        result.reason,
        citations_cell([entry.citation for entry in result.citations]),
        "; ".join(citation_flags(result)),
        result.question,
        result.recommendation,
        result.model,
        "; ".join([f"{member}: {vote}" for member, vote in result.votes.items()]),
        result.error,
        result.appraiser,
        result.rules_grade,
        "; ".join(_driver_text.map(result.drivers)),
        "; ".join(study_levels(result, _MOST_STUDIES, pubmed_url)),
        result.labelled_by,
        result.why,
        result.reader,
        "; ".join(map(str, result.out_of_date)),
        result.claimed_rating,
        result.support and str(result.support),
        result.support_reason,
        "; ".join(result.grade_range or ""),
        *rating_cells(result.rating),
    ]
    if extra := result.extra:
        own.update(dict.fromkeys(extra))
        row += map(extra.get, own)
    return row
