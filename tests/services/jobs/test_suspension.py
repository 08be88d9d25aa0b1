"""A process that is suspended with rows locked holds nobody up for long. A slow one is let be."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import evgrade
from evgrade.domain.jobs import Queue
from evgrade.services.grading.runner import Runner
from evgrade.services.jobs import leases
from evgrade.services.workspace import open_workspace
from evgrade.store import sessions
from tests.support.commands import write
from tests.support.invented.evidence import records
from tests.support.invented.records import to_xml
from tests.support.processes import EVGRADE, until
from tests.support.shared import ROOT

CITED = records(3)
LEASE = 2
PATIENCE = 30  # only keeps a broken test from hanging


@pytest.fixture
def threads():
    with ThreadPoolExecutor() as pool:
        yield pool


@pytest.fixture
def start(cli, entrez, threads, monkeypatch):
    """Starts processes. They end before the threads that may be waiting for them."""
    monkeypatch.setenv("EVGRADE_LEASE_SECONDS", str(LEASE))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    entrez.put(*CITED)
    write("items.txt", "".join(f"item-{n} {each.pmid}\n" for n, each in enumerate(CITED)))
    started = []

    def run(*command):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        started.append(subprocess.Popen(command, text=True, **pipes))
        return started[-1]

    yield run
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def suspended(start):
    def run(function, *arguments):
        process = start(
            sys.executable, "-m", "tests.support.faults.suspending", function, *arguments
        )
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1]), process.stderr.read()
        return process

    return run


def woken(process):
    process.send_signal(signal.SIGCONT)
    out, err = process.communicate(timeout=PATIENCE)
    assert "Traceback" not in err
    return process.returncode, out, err


def grades(results):
    return [(each["id"], each["grade"], each["reason"]) for each in results]


@pytest.mark.parametrize(
    "function",
    [
        "evgrade.services.records.fetching.EntrezClient:fetch",
        "evgrade.services.findings.analysis.analyses:save_vectors",
    ],
)
def test_a_job_gets_past_a_suspended_one_which_then_carries_on(
    cli, suspended, threads, function, monkeypatch
):
    holder = suspended(function, "grade", "items.txt", "--format", "jsonl")

    def shown(job):
        return cli("jobs", "show", job).out

    with monkeypatch.context() as meanwhile:
        meanwhile.setattr(sessions, "end", lambda *_: None)
        waiter = threads.submit(evgrade.grade, "items.txt", collection="second")
        until(lambda: len(cli.rows("jobs", "list")) == 2, PATIENCE)
        waits = rf"waits for rows that process {holder.pid} on .* may be suspended"
        until(lambda: re.search(waits, shown(2)), PATIENCE)
    results = waiter.result(PATIENCE)
    assert all(each["grade"] for each in results)
    assert f"process {holder.pid} on" in shown(1)
    assert "may be suspended" in shown(1)

    code, out, _ = woken(holder)
    assert code == 0
    assert grades(map(json.loads, out.splitlines())) == grades(results)
    assert cli.sql("SELECT count(*) FROM reporting.grade_history") == [(2 * len(CITED),)]


def test_a_submission_suspended_while_storing_gives_way_and_stores_nothing(cli, suspended, threads):
    write("other.txt", f"other {CITED[0].pmid}\n")
    arguments = ("grade", "other.txt", "--collection", "items")
    holder = suspended("evgrade.store.grading.items:copy_rows", *arguments)
    assert len(threads.submit(evgrade.grade, "items.txt").result(PATIENCE)) == len(CITED)
    code, _, err = woken(holder)
    assert code == 1
    assert "was suspended" in err
    assert cli.sql("SELECT count(*) FROM reporting.current_grades") == [(len(CITED),)]
    assert len(cli.rows("jobs", "list")) == 1


def test_a_suspended_import_gives_way(cli, suspended, threads, caplog):
    Path("cited.xml").write_bytes(to_xml(CITED))
    holder = suspended("evgrade.store.records.details:save", "import", "cited.xml")
    assert all(
        each["grade"] for each in threads.submit(evgrade.grade, "items.txt").result(PATIENCE)
    )
    assert f"the locks of process {holder.pid} on" in caplog.text
    code, _, err = woken(holder)
    assert code == 1
    assert "was suspended" in err


def test_a_chunk_is_sent_again_though_its_worker_stopped_while_writing_results(cli, start):
    cli.store(*CITED)
    cli("grade", "items.txt")
    job = int(cli("submit", "items.txt").out)
    worker = start(sys.executable, "-c", _WORKER_THAT_STOPS)
    assert os.WIFSTOPPED(os.waitpid(worker.pid, os.WUNTRACED)[1]), worker.stderr.read()

    def work():
        with open_workspace() as workspace:  # afresh each time, as a worker sweeps
            leases.sweep(workspace)
            with workspace.transaction() as connection:
                lease = leases.claim(connection, Queue.GRADE, "second", 1, LEASE)
            if lease:
                Runner(workspace).step(lease)
        return cli.rows("jobs", "show", job)[0]["status"] == "done"

    until(work, PATIENCE)
    assert woken(worker)[0] == 0
    assert cli.sql(f"SELECT count(*) FROM reporting.grade_history WHERE job_id = {job}") == [(3,)]


_WORKER_THAT_STOPS = f"""
import os, signal
from evgrade.services.grading import runner
from evgrade.services.jobs import leases
from evgrade.services.workspace import open_workspace

save = runner.new_predictions.save
runner.new_predictions.save = lambda *given: (os.kill(os.getpid(), signal.SIGSTOP), save(*given))
with open_workspace() as workspace:
    with workspace.transaction() as connection:
        lease = leases.claim(connection, "grade", "first", 1, {LEASE})
    runner.Runner(workspace).step(lease)
"""


def test_slow_input_and_a_slow_entrez_cost_nobody_their_locks(
    cli, start, threads, entrez, monkeypatch
):
    monkeypatch.setenv("EVGRADE_ENTREZ_PATIENCE_SECONDS", "60")
    entrez.delay = 3 * LEASE
    typing = start(*EVGRADE, "grade", "-", "--collection", "typed", "--offline")
    fetching = start(*EVGRADE, "grade", "items.txt")
    until(lambda: entrez.requests, PATIENCE)
    waiter = threads.submit(evgrade.grade, "items.txt", collection="second")
    time.sleep(2 * LEASE)
    assert "suspended" not in cli("jobs", "show", 1).out + cli("jobs", "show", 2).out
    assert all(each["grade"] for each in waiter.result(PATIENCE))
    for process, given in ((typing, f"late {CITED[0].pmid}\n"), (fetching, "")):
        _, err = process.communicate(given, PATIENCE)
        assert (process.returncode, "suspended" in err) == (0, False), err
    assert len(entrez.requests) == 1
