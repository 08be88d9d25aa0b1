"""Grading in bulk, beside the release. Each function gives rows of the table."""

import json
import os
import signal
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.harness.installations import Installation
from benchmarks.harness.timing import EVGRADE, Measured, announce, busy_seconds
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
    """Time `evgrade grade` beside the release, and measure what each grading stores."""
    yield _beside_release(f"Grade {bench.size:,} items", *bench.graded, target=2.5)
    ours, released = map(_bytes_for_each_grading, (bench.ours, bench.release))
    yield (
        "Disk for each grading, indexes included",
        f"{ours / 1000:.2f} kB",
        f"the release: {released / 1000:.2f} kB",
        f"{ours / released:.2f}× the space",
        verdict("≤ 0.7 kB", ours <= 700),
    )


def with_wording(bench: Bench) -> Iterator[Row]:
    """Time items that each have a recommendation, whose claims are not checked."""
    items = bench.worded_items(bench.size)
    measured = bench.in_turns(lambda each: bench.grade_file(each, items))
    yield _beside_release(f"Grade {bench.size:,} items with recommendations", *measured, target=4)


def once_more(bench: Bench) -> Iterator[Row]:
    """Time grading a file that its collection has been given before."""
    items, name = bench.items(bench.size), ("--collection", f"again {bench.size}")
    for each in (bench.ours, bench.release):
        if not each.count(f"collections WHERE name = '{name[1]}'"):
            bench.grade_file(each, items, *name)
        _analyse(each)  # or the release may read the whole collection for each item
    measured = bench.in_turns(lambda each: bench.grade_file(each, items, *name))
    yield _beside_release(f"Grade the same {bench.size:,} items again", *measured, target=2)


def same_results(bench: Bench) -> Iterator[Row]:
    """Compare every field of the results with those of the commit that `--against` names."""
    corpus = bench.corpus / "evidence.csv", "--records", bench.corpus / "pubmed.xml.gz"
    files: list[tuple[Path, *tuple[Path | str, ...]]] = [
        corpus,
        (bench.items(bench.size),),
        (bench.worded_items(bench.size),),
    ]
    for items, *options in files:
        both = bench.ours, bench.release
        for each in both:
            bench.grade_file(each, items, *options)
        with (
            bench.results_of(both[0]).open("rb") as new,
            bench.results_of(both[1]).open("rb") as old,
        ):
            pairs = zip(map(json.loads, new), map(json.loads, old), strict=True)
            same = [theirs.items() <= ours.items() for ours, theirs in pairs]
        counts = f"{len(same):,} results", f"{bench.release.name}: {sum(same):,} the same"
        differ = f"{same.count(False):,} differ"
        yield f"Results for {items.name}", *counts, differ, verdict("none", all(same))


def _beside_release(work: str, ours: Measured, released: Measured, target: float) -> Row:
    ratio = released.seconds / ours.seconds
    return (
        work,
        f"{cost(ours)}, {ours.cores:.1f} cores",
        f"the release: {cost(released)}, {released.cores:.1f} cores",
        f"{ratio:.2f}×",
        verdict(f"≥ {target}×, under 1 GB", ratio >= target and ours.megabytes < 1024),
    )


def _analyse(installation: Installation) -> None:
    import psycopg  # late, since the earlier rows need this process small

    with psycopg.connect(installation.evgrade("db", "url").out.strip()) as connection:
        connection.execute("ANALYZE items")


def _bytes_for_each_grading(installation: Installation) -> float:
    query = """SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables
        WHERE relname IN ('predictions', 'job_items', 'phrases')"""
    return installation.sql(query)[0]["sum"] / installation.count("predictions")


def beside_svm(bench: Bench) -> Iterator[Row]:
    """Compare the rate of `evgrade grade` with a plain SVM's."""
    work, (ours, _) = f"Grade {bench.size:,} items", bench.graded
    announce("Training and timing the plain SVM")
    peer, found = bench.ours.step("plain_svm", bench.corpus, bench.records, bench.items(bench.size))
    rate = bench.size / ours.seconds
    yield (
        work,
        f"{rate:,.0f} items/s",
        f"plain SVM: {found['rate']:.0f} items/s, {peer.megabytes:.0f} MB",
        f"{rate / found['rate']:.0f}×",
        verdict("≥ 65×", rate / found["rate"] >= 65),
    )


def tenfold(bench: Bench) -> Iterator[Row]:
    """Time ten times as many items, to show how time and memory grow."""
    small, large = bench.grade(bench.ours, bench.size), bench.graded_tenfold
    ratio = large.seconds / small.seconds
    yield (
        f"Grade {10 * bench.size:,} items",
        cost(large),
        f"{bench.size:,} items: {cost(small)}",
        f"{ratio:.1f}× the time",
        verdict("≤ 11×, flat memory", ratio <= 11 and large.megabytes < 1.25 * small.megabytes),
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
    runs = [[_through_celery(bench, *setup) for setup in setups] for _ in range(bench.runs)]
    released, one, two = (sorted(each)[bench.runs // 2] for each in zip(*runs, strict=True))
    for name, other, target in (("the release's two", released, 2), ("our one", one, 1)):
        ratio = other.seconds / two.seconds
        yield (
            f"{bench.size:,} items on two workers",
            str(two),
            f"{name}: {other}",
            f"{ratio:.2f}×",
            verdict(f"≥ {target}×", ratio >= target),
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
