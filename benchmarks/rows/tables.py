"""The evidence table and the workbooks, beside the release."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness.installations import Installation
from benchmarks.harness.timing import announce
from benchmarks.rows.bench import Bench, Row, cost, verdict

_ABSENT_PMID = 900_000_001


def exporting(bench: Bench) -> Iterator[Row]:
    """Time writing a job's tables, for a fifth of the items that are graded in bulk."""
    count, both = bench.size // 5, (bench.ours, bench.release)
    items = bench.items(count)
    # A citation that is not stored puts every item on the review sheet.
    doubtful = bench.folder / f"doubtful-{count}.txt"
    doubtful.write_text(items.read_text().replace("\n", f" {_ABSENT_PMID}\n"))
    jobs = {each.name: _graded(bench, each, items)["id"] for each in both}
    sheets = {each.name: _graded(bench, each, doubtful)["collection"] for each in both}
    for work, command, subjects, name, target in (
        ("`studies` as CSV", ("studies",), jobs, "studies.csv", 5),
        ("`studies` as xlsx", ("studies",), jobs, "studies.xlsx", 4),
        ("`results` as xlsx", ("results",), jobs, "results.xlsx", 2),
        ("The review sheet as xlsx", ("review", "--collection"), sheets, "review.xlsx", 2),
    ):
        announce(f"Writing {name}")
        ours, released = bench.in_turns(
            lambda each: each.evgrade(*command, subjects[each.name], "-o", bench.folder / name)  # noqa: B023
        )
        ratio = released.seconds / ours.seconds
        yield (
            f"{work}, {count:,} items",
            cost(ours),
            f"the release: {cost(released)}",
            f"{ratio:.1f}×",
            verdict(f"≥ {target}×", ratio >= target),
        )


def _graded(bench: Bench, installation: Installation, items: Path) -> dict[str, str]:
    """Grade a file, and give its job's id and collection."""
    bench.grade_file(installation, items)
    return installation.sql(
        """SELECT j.id, c.name AS collection FROM jobs j
        JOIN collections c ON c.id = j.collection_id ORDER BY j.id DESC LIMIT 1"""
    )[0]
