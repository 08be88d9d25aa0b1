"""The web app's rows. They run apart, since a child's peak of memory starts at its parent's."""

import sys
from collections.abc import Iterator

from benchmarks.bench import Bench, Row
from benchmarks.page_rows import slowest_pages
from benchmarks.timing import announce, measure


def pages(bench: Bench) -> Iterator[Row]:
    return slowest_pages(bench, 10 * bench.size)


def reviewers(bench: Bench) -> Iterator[Row]:
    announce("Twenty people review during a bulk job")
    printed = measure(sys.executable, "-m", "benchmarks.reviewers", "--items", bench.size).out
    work, ours, stored, difference, target = printed.strip().split(" | ")
    yield work, ours, stored, difference, target
