import subprocess
import threading
from pathlib import Path

import pytest

from evgrade.services.grading import foreground, helper_process
from evgrade.services.grading.engine import GradingEngine
from evgrade.services.grading.foreground import _Foreground
from evgrade.store.grading import predictions
from evgrade.store.jobs.chunks import Lease
from tests.support.invented.evidence import evidence_file, records


@pytest.fixture
def evidence(cli, monkeypatch):
    monkeypatch.setenv("EVGRADE_CHUNK_SIZE", "4")
    cli.store(*(cited := records(6)))
    return evidence_file("e.txt", 10, cited)


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_results_written_while_grading_are_those_that_are_stored(
    cli, evidence, suffix, monkeypatch
):
    with Path(evidence).open("a") as file:
        file.write("\nclaimed A 900000001 900000099\nungradable 900000099\n")
    cli("grade", evidence, "--offline")
    cli("labels", "set", "claimed", "C", "--by", "Ann")
    with monkeypatch.context() as patch:
        patch.setattr(predictions, "_load", None)  # so nothing can be read back
        cli("grade", evidence, "--offline", "-o", f"beside.{suffix}")
    cli("results", 2, "-o", f"after.{suffix}")
    assert Path(f"beside.{suffix}").read_bytes() == Path(f"after.{suffix}").read_bytes()
    assert "Ann" in Path(f"beside.{suffix}").read_text()


@pytest.fixture
def only_a_helper_grades(monkeypatch):
    """The job's own threads take no chunk until its one helper has ended."""
    ended, assist = threading.Event(), _Foreground._assist_by_helper

    def assist_alone(self):
        try:
            assist(self)
        finally:
            ended.set()

    def step(self, step, only_queue=None):
        if step == self._runner.step:
            return ended.wait() and False
        return take_step(self, step, only_queue)

    take_step = _Foreground._step
    monkeypatch.setattr(foreground, "count_helpers", lambda _: 1)
    monkeypatch.setattr(_Foreground, "_assist_by_helper", assist_alone)
    monkeypatch.setattr(_Foreground, "_step", step)


def test_another_process_grades_as_this_one_does(cli, evidence, request, monkeypatch):
    cli("grade", evidence, "-o", "alone.jsonl")
    request.getfixturevalue("only_a_helper_grades")
    monkeypatch.setattr(predictions, "_load", None)
    cli("grade", evidence, "-o", "helped.jsonl")
    assert Path("helped.jsonl").read_bytes() == Path("alone.jsonl").read_bytes()


@pytest.mark.usefixtures("only_a_helper_grades")
def test_a_killed_helper_leaves_a_job_to_retry(cli, evidence, monkeypatch):
    def kill_and_send(message, pipe):
        if isinstance(message, Lease):
            started[0].kill()
            started[0].wait()
        send(message, pipe)

    def start(*arguments, **options):
        started.append(popen(*arguments, **options))
        return started[-1]

    started, send, popen = [], helper_process._send, subprocess.Popen
    monkeypatch.setattr(helper_process, "_send", kill_and_send)
    monkeypatch.setattr(subprocess, "Popen", start)
    said = cli("grade", evidence, "-o", "out.jsonl", code=1).err
    assert "was killed" in said
    assert "jobs retry 1" in said
    assert not list(Path().glob("*out.jsonl*"))


@pytest.mark.parametrize(("cores", "items", "helpers"), [(2, 10**6, 0), (4, 10**6, 2), (4, 999, 0)])
def test_a_large_job_gets_the_spare_cores(cores, items, helpers, monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: cores)
    assert helper_process.count_helpers(items) == helpers


def test_an_interruption_leaves_no_file_of_results(cli, evidence, monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(GradingEngine, "grade", interrupted)
    assert "jobs retry 1" in cli("grade", evidence, "-o", "out.jsonl", code=130).err
    assert not list(Path().glob("*out.jsonl*"))
