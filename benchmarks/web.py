"""The web app's rows. They run apart, since a child's peak of memory starts at its parent's."""

import sys
from collections.abc import Iterator

from benchmarks.bench import Bench, Row
from benchmarks.timing import announce, measure


def reviewers(_: Bench) -> Iterator[Row]:
    announce("Twenty people review during a bulk job")
    printed = measure(sys.executable, "-m", "benchmarks.reviewers").out
    work, ours, stored, difference, target = printed.strip().split(" | ")
    yield work, ours, stored, difference, target
