"""Suggestions and watches at scale. Each function gives a row."""

import random
import re
import statistics
import sys
from collections.abc import Iterator

from benchmarks.harness.timing import announce, measure
from benchmarks.rows.bench import Bench, Row, cost, verdict

_MANY_CITATIONS = 2000


def suggesting(bench: Bench) -> Iterator[Row]:
    """Time `suggest` among few records and among ten times as many."""
    announce("Suggesting studies among 50,000 records, and then among 500,000")
    reviews = bench.corpus.parent / "living/reviews.jsonl.gz"
    options = "--reviews", reviews, "--scale", bench.records.parent
    said = measure(sys.executable, "-m", "benchmarks.suggestions", *options).out
    few, many = re.findall(r"([0-9,]+) records: ([0-9.]+) s at first, then ([0-9.]+) s", said)
    first, later = (float(many[at]) / float(few[at]) for at in (1, 2))
    yield (
        f"One `suggest` among {many[0]} records, and again",
        f"{many[1]} s, {many[2]} s",
        f"Among {few[0]}: {few[1]} s, {few[2]} s",
        f"{first:.1f}×, {later:.1f}× the time",
        verdict("≤ 3×", max(first, later) <= 3),
    )


def suggesting_for_many(bench: Bench) -> Iterator[Row]:
    """Time `suggest` for an item with many citations, beside the release."""
    pmids = bench.appraised[1]["pmids"]
    cited = random.Random(0).sample(pmids, min(_MANY_CITATIONS, len(pmids) // 2))
    (path := bench.folder / "long-item.txt").write_text(f"long {' '.join(map(str, cited))}\n")
    both = bench.ours, bench.release
    announce(f"Suggesting studies for an item with {len(cited):,} citations")
    for each in both:
        each.evgrade("grade", path, "--offline")
    runs = [[each.evgrade("suggest", "long", "--offline") for each in both] for _ in range(3)]
    ours, released = (statistics.median_low(each) for each in zip(*runs, strict=True))
    ratio = released.seconds / ours.seconds
    yield (
        f"Suggestions for an item with {len(cited):,} citations",
        cost(ours),
        f"release: {cost(released)}",
        f"{ratio:.1f}×",
        verdict("≥ 5×", ratio >= 5),
    )


def night(bench: Bench) -> Iterator[Row]:
    """Time a night's watches beside importing the same records."""
    announce("Watching 1,000 items through a night of new records")
    options = bench.records.parent, "--corpus", bench.corpus
    said = measure(sys.executable, "-m", "benchmarks.watching", "night", *options).out
    [(seconds, megabytes, importing)] = re.findall(
        r"took ([0-9.]+) s and (\d+) MB, and the import ([0-9.]+) s", said
    )
    ratio = float(seconds) / float(importing)
    yield (
        "A night with 1,000 watched items and 20,788 new records",
        f"{seconds} s, {megabytes} MB",
        f"Importing them: {importing} s",
        f"{ratio:.1f}× the time",
        verdict("≤ 10×", ratio <= 10),
    )
