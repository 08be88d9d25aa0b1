"""Grading in bulk, beside the release. Each function gives rows of the table."""

import os
import signal
import statistics
import subprocess
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from benchmarks.harness.installations import Installation
from benchmarks.harness.timing import EVGRADE, announce, busy_seconds
from benchmarks.rows.bench import Bench, Row, cost, verdict

_JOBS_IN_THE_MIX = 13
_RUNS = 3


class Served(NamedTuple):
    """The cost of one job on the workers."""

    seconds: float
    cores: float  # kept busy on average, PostgreSQL and Redis included
    megabytes: float  # of the largest process

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:.0f} MB, {self.cores:.1f} cores"


def in_foreground(bench: Bench) -> Iterator[Row]:
    """Time `evgrade grade` beside the release and a plain SVM."""
    ours, released = bench.graded
    work, ratio = f"Grade {bench.size:,} items", released.seconds / ours.seconds
    yield (
        work,
        f"{cost(ours)}, {ours.cores:.1f} cores",
        f"the release: {cost(released)}, {released.cores:.1f} cores",
        f"{ratio:.2f}×",
        verdict("≥ 1×, under 1 GB", ratio >= 1 and ours.megabytes < 1024),
    )
    announce("Training and timing the plain SVM")
    peer, found = bench.ours.step("plain_svm", bench.corpus, bench.records, bench.items(bench.size))
    rate = bench.size / ours.seconds
    yield (
        work,
        f"{rate:,.0f} items/s",
        f"plain SVM: {found['rate']:.0f} items/s, {peer.megabytes:.0f} MB",
        f"{rate / found['rate']:.0f}×",
        verdict("about 50×", rate / found["rate"] >= 50),
    )


def tenfold(bench: Bench) -> Iterator[Row]:
    """Time ten times as many items, to show how time and memory grow."""
    small, large = bench.graded[0], bench.graded_tenfold
    ratio = large.seconds / small.seconds
    yield (
        f"Grade {10 * bench.size:,} items",
        cost(large),
        f"{bench.size:,} items: {cost(small)}",
        f"{ratio:.1f}× the time",
        verdict("≤ 12×, flat memory", ratio <= 12 and large.megabytes < 1.25 * small.megabytes),
    )


def grade_mix(bench: Bench) -> Iterator[Row]:
    """Time the view `reporting.grade_mix` over many items, beside the release."""
    both = bench.ours, bench.release
    size = max(_JOBS_IN_THE_MIX * bench.size, *(each.count("items") for each in both))
    for each in both:
        if lacking := size - each.count("items"):
            bench.grade(each, lacking)
    announce("Reading reporting.grade_mix")
    ours, released = (_seconds_for_mix(each, size) for each in both)
    yield (
        f"`reporting.grade_mix` over {size:,} items",
        f"{ours * 1000:.1f} ms",
        f"the release: {released * 1000:.1f} ms",
        f"{released / ours:.1f}×",
        verdict("≥ 0.5×", released / ours >= 0.5),
    )


def workers(bench: Bench) -> Iterator[Row]:
    """Time a queued job on two worker processes, beside one and beside the release."""
    setups = (bench.release, 2), (bench.ours, 1), (bench.ours, 2)
    runs = [[_through_celery(bench, *setup) for setup in setups] for _ in range(_RUNS)]
    released, one, two = (sorted(each)[_RUNS // 2] for each in zip(*runs, strict=True))
    for name, other in (("the release's two", released), ("our one", one)):
        ratio = other.seconds / two.seconds
        yield (
            f"{bench.size:,} items on two workers",
            str(two),
            f"{name}: {other}",
            f"{ratio:.2f}×",
            verdict("≥ 1×", ratio >= 1),
        )


def _seconds_for_mix(installation: Installation, items: int) -> float:
    if installation.sql("SELECT sum(items) FROM reporting.grade_mix")[0]["sum"] != items:
        raise SystemExit(f"In {installation.name}, reporting.grade_mix does not count every item.")
    query = "EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) SELECT * FROM reporting.grade_mix"
    plans = [installation.sql(query)[0]["QUERY PLAN"][0] for _ in range(_RUNS)]
    return statistics.median(each["Planning Time"] + each["Execution Time"] for each in plans) / 1e3


def _through_celery(bench: Bench, installation: Installation, processes: int) -> Served:
    """Time a job from being queued to its last result, on a worker that has just started."""
    items = bench.items(bench.size)
    announce(
        f"Grading {bench.size:,} items with {installation.name}, at a concurrency of {processes}"
    )
    quietly: dict[str, Any] = {
        "env": installation.environment,
        "stderr": subprocess.DEVNULL,
        "cwd": bench.folder,  # the release's worker would import the checkout that it starts in
    }
    service = subprocess.Popen(
        [*EVGRADE, "serve", "--port", "0", "--concurrency", str(processes)],
        stdout=subprocess.DEVNULL,
        **quietly,
    )
    try:
        first = installation.evgrade("submit", "1", "--offline")
        installation.evgrade("jobs", "wait", first.out.strip(), "--timeout", 120)
        url = installation.evgrade("db", "url").out.strip()
        with subprocess.Popen(
            [*EVGRADE, "submit", items, *bench.as_new_items()], stdout=subprocess.PIPE, **quietly
        ) as submit:
            job = int(next(iter(submit.stdout or ())))
            queued, busy = time.time(), busy_seconds()
        seconds = _end_of(job, url) - queued
        cores = (busy_seconds() - busy) / seconds
    finally:
        service.send_signal(signal.SIGTERM)
        _, _, usage = os.wait4(service.pid, 0)
    return Served(seconds, cores, usage.ru_maxrss / 1024)


def _end_of(job: int, url: str) -> float:
    """Poll for the time at which a job ends. `jobs wait` would take a core from the workers."""
    import psycopg  # late, since the earlier rows need this process small

    sql = "SELECT finished_at, failed FROM jobs WHERE id = %s AND finished_at IS NOT NULL"
    with psycopg.connect(url, autocommit=True) as connection:
        while not (row := connection.execute(sql, (job,)).fetchone()):
            time.sleep(0.2)
    if row[1]:
        raise SystemExit(f"{row[1]} items of job {job} failed.")
    return row[0].timestamp()
