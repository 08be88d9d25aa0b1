"""evgrade beside its peers. Each function gives one row: work, ours, theirs, ratio, target."""

import os
import signal
import statistics
import subprocess
import sys
import time

from benchmarks.bench import PEERS, Bench
from benchmarks.timing import EVGRADE, Measured, measure

Row = tuple[str, str, str, str, str]
_ENTREZ_RECORDS_A_SECOND = 600


def importing(bench: Bench) -> Row:
    parse = (
        "import sys, pubmed_parser; sum(1 for _ in pubmed_parser.parse_medline_xml(sys.argv[1]))"
    )
    ours, peer = bench.imported, measure(PEERS / "bin/python", "-c", parse, bench.records)
    ratio = peer.seconds / ours.seconds
    target = _verdict("≥ 1.5×, under 300 MB", ratio >= 1.5 and ours.megabytes < 300)
    return (
        "Import, with writes",
        _cost(ours),
        f"pubmed_parser: {_cost(peer)}",
        f"{ratio:.1f}×",
        target,
    )


def grading(bench: Bench) -> Row:
    ours = bench.graded
    peer, found = bench.step("plain_svm", bench.corpus, bench.records, bench.items(100_000))
    rate = 100_000 / ours.seconds
    ratio = rate / found["rate"]
    return (
        "Grade 100,000 items",
        f"{_cost(ours)} ({rate:,.0f} items/s)",
        f"plain SVM: {found['rate']:.0f} items/s, {peer.megabytes:.0f} MB",
        f"{ratio:.1f}×",
        _verdict("≥ 25×, under 1 GB", ratio >= 25 and ours.megabytes < 1024),
    )


def appraising(bench: Bench) -> Row:
    ours, found = bench.appraised
    rate = len(found["pmids"]) / found["seconds"]
    ratio = rate / _ENTREZ_RECORDS_A_SECOND
    return (
        f"Appraise {len(found['pmids']):,} abstracts, one core",
        f"{rate:.0f} records/s, {ours.megabytes:.0f} MB",
        f"Entrez: {_ENTREZ_RECORDS_A_SECOND} records/s",
        f"{ratio:.2f}×",
        _verdict("≥ 0.25×", ratio >= 0.25),
    )


def workers(bench: Bench) -> Row:
    one, two = (_through_celery(bench, processes) for processes in (1, 2))
    return (
        "100,000 items through Celery",
        f"two processes: {two[0]:.1f} s, {two[1]:.0f} MB each",
        f"one process: {one[0]:.1f} s, {one[1]:.0f} MB",
        f"{one[0] / two[0]:.2f}×",
        _verdict("≥ 1.5×", one[0] / two[0] >= 1.5),
    )


def million(bench: Bench) -> Row:
    small, large = bench.graded, bench.graded_million
    ratio = large.seconds / small.seconds
    met = ratio <= 12 and large.megabytes < 1.25 * small.megabytes
    return (
        "Grade 1,000,000 items",
        _cost(large),
        f"100,000 items: {_cost(small)}",
        f"{ratio:.1f}× the time",
        _verdict("≤ 12×, flat memory", met),
    )


def one_item(bench: Bench) -> Row:
    commands = (
        (*EVGRADE, "grade", *bench.appraised[1]["pmids"][:3], "--offline"),
        (sys.executable, "-c", "import sklearn.svm, sqlalchemy, psycopg"),
    )
    runs = [[measure(*command) for command in commands] for _ in range(7)]
    ours, peer = (statistics.median_low(each) for each in zip(*runs, strict=True))
    ratio = ours.seconds / peer.seconds
    return (
        "Grade one stored item, whole process",
        _cost(ours, digits=2),
        f"importing three libraries: {_cost(peer, digits=2)}",
        f"{ratio:.2f}× the time",
        _verdict("≤ 1.5×", ratio <= 1.5),
    )


def _through_celery(bench: Bench, processes: int) -> tuple[float, float]:
    """From the job's being queued to its last result, on a worker that has just started."""
    items = bench.items(100_000)
    service = subprocess.Popen(
        [*EVGRADE, "serve", "--concurrency", str(processes)],
        env=os.environ | {"EVGRADE_REFRESH_REQUESTS": "0"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        first = measure(*EVGRADE, "submit", "1", "--offline").out.strip()
        measure(*EVGRADE, "jobs", "wait", first, "--timeout", 120)
        url = measure(*EVGRADE, "db", "url").out.strip()
        options = ("--offline", "--collection", f"with {processes}")
        with subprocess.Popen(
            [*EVGRADE, "submit", items, *options], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as submit:
            job = int(next(iter(submit.stdout or ())))
            queued = time.time()
        finished = _end_of(job, url)
    finally:
        service.send_signal(signal.SIGTERM)
        _, _, usage = os.wait4(service.pid, 0)
    return finished - queued, usage.ru_maxrss / 1024


def _end_of(job: int, url: str) -> float:
    """Starting `jobs wait` here would take seconds from the workers, if they fill every core."""
    import psycopg  # late, since the earlier rows need this process small

    sql = "SELECT finished_at, failed FROM jobs WHERE id = %s AND finished_at IS NOT NULL"
    with psycopg.connect(url, autocommit=True) as connection:
        while not (row := connection.execute(sql, (job,)).fetchone()):
            time.sleep(0.5)
    if row[1]:
        raise SystemExit(f"{row[1]} items of job {job} failed.")
    return row[0].timestamp()


def _cost(measured: Measured, digits: int = 1) -> str:
    return f"{measured.seconds:.{digits}f} s, {measured.megabytes:.0f} MB"


def _verdict(target: str, met: bool) -> str:
    return f"{target}: {'met' if met else 'MISSED'}"
