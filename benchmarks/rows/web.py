"""The web app's rows. They are measured apart, since the app makes a process large."""

import json
import sys
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from benchmarks.harness.timing import announce, measure
from benchmarks.rows.bench import Bench, Row, verdict

SMALL, LARGE = 1000, 1_000_000
MOST_RATIO = 3


class Timing(NamedTuple):
    kind: str
    page: str
    small: float  # milliseconds
    large: float

    @property
    def ratio(self) -> float:
        return self.large / self.small


def slowest_pages(bench: Bench) -> Iterator[Row]:
    """Give for each kind of page the one that slows most in a large collection."""
    items = 10 * bench.size
    announce(f"Timing the pages at {SMALL:,} and at {items:,} items")
    found = measure(sys.executable, "-m", "benchmarks.load.pages", "--json", "--items", items).out
    for kind, group in groupby(map(Timing._make, json.loads(found)), lambda each: each.kind):
        timings = list(group)
        worst = max(timings, key=lambda each: each.ratio)
        yield (
            f"The worst of {len(timings)} {kind} pages: {worst.page[0].lower()}{worst.page[1:]}",
            f"{items:,} items: {worst.large:.0f} ms",
            f"{SMALL:,} items: {worst.small:.0f} ms",
            f"{worst.ratio:.1f}× the time",
            verdict(f"≤ {MOST_RATIO}×", worst.ratio <= MOST_RATIO),
        )


def reviewers(bench: Bench) -> Iterator[Row]:
    """Check that no decision is lost while many people review during a job."""
    announce("Twenty people review during a bulk job")
    printed = measure(sys.executable, "-m", "benchmarks.load.reviewers", "--items", bench.size).out
    *_, row = printed.splitlines()  # the worker prints too
    work, ours, stored, difference, target = row.split(" | ")
    yield work, ours, stored, difference, target


def slow_requests(_: Bench) -> Iterator[Row]:
    """Time other people's pages while ten of each slow request are under way."""
    announce("Timing the pages during slow requests")
    printed = measure(sys.executable, "-m", "benchmarks.load.slow_requests").out
    for row in (line for line in printed.splitlines() if " | " in line):  # the worker prints too
        work, busy, idle, ratio, target = row.split(" | ")
        yield work, busy, idle, ratio, target
