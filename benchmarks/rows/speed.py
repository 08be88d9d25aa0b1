"""Importing, appraising and starting up, beside the peers. Each function gives rows."""

import re
import statistics
import sys
from collections.abc import Iterator

from benchmarks.harness.installations import PEERS
from benchmarks.harness.timing import announce, measure
from benchmarks.rows.bench import Bench, Row, cost, verdict

_ENTREZ_RECORDS_A_SECOND = 600


def importing(bench: Bench) -> Iterator[Row]:
    """Time `evgrade import` beside pubmed_parser."""
    parse = (
        "import sys, pubmed_parser; sum(1 for _ in pubmed_parser.parse_medline_xml(sys.argv[1]))"
    )
    ours = bench.imported
    announce("Parsing the records with pubmed_parser")
    peer = measure(PEERS / "bin/python", "-c", parse, bench.records)
    ratio = peer.seconds / ours.seconds
    yield (
        "Import, with writes",
        cost(ours),
        f"pubmed_parser: {cost(peer)}",
        f"{ratio:.1f}×",
        verdict("≥ 2.2×, under 300 MB", ratio >= 2.2 and ours.megabytes < 300),
    )


def appraising(bench: Bench) -> Iterator[Row]:
    """Time reading abstracts, beside the release and the rate at which Entrez gives them."""
    ours, found = bench.appraised
    _ = bench.release
    rate, released = (len(f["pmids"]) / f["seconds"] for f in (found, bench.appraised_by_release))
    for name, other, target in (
        ("the release", released, 1.5),
        ("Entrez", _ENTREZ_RECORDS_A_SECOND, 0.25),
    ):
        yield (
            f"Read {len(found['pmids']):,} new records, one core",
            f"{rate:.0f} records/s, {ours.megabytes:.0f} MB",
            f"{name}: {other:.0f} records/s",
            f"{rate / other:.2f}×",
            verdict(f"≥ {target}×", rate / other >= target),
        )


def matching(bench: Bench) -> Iterator[Row]:
    """Time matching references among few records and among ten times as many."""
    announce("Matching references among 50,000 records, and then among 500,000")
    said = measure(sys.executable, "-m", "benchmarks.matching", "scale", bench.records.parent).out
    few, many = map(float, re.findall(r"([0-9.]+) ms a reference", said))
    yield (
        "Match a reference among 500,000 records",
        f"{many:.1f} ms",
        f"Among 50,000: {few:.1f} ms",
        f"{many / few:.1f}× the time",
        verdict("≤ 3×", many / few <= 3),
    )


def one_item(bench: Bench) -> Iterator[Row]:
    """Time grading one stored item, beside only importing the main libraries."""
    grade = ("grade", *bench.appraised[1]["pmids"][:3], "--offline")
    libraries = (sys.executable, "-c", "import sklearn.svm, sqlalchemy, psycopg")
    announce("Grading one item")
    runs = [(bench.ours.evgrade(*grade), measure(*libraries)) for _ in range(7)]
    ours, peer = (statistics.median_low(each) for each in zip(*runs, strict=True))
    ratio = ours.seconds / peer.seconds
    yield (
        "Grade one stored item, whole process",
        cost(ours, digits=2),
        f"importing three libraries: {cost(peer, digits=2)}",
        f"{ratio:.2f}× the time",
        verdict("≤ 1.5×", ratio <= 1.5),
    )
