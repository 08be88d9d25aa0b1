"""After any one failure, a job ends with every item once, and the grades of an undisturbed run."""

import json
import os
import re
import signal
from pathlib import Path

import pytest

from tests.support.invented.evidence import evidence_file, outcomes, records
from tests.support.processes import until

ITEMS = 60


@pytest.fixture
def job(cli, service, entrez, new_database, monkeypatch):
    """Submits the job. `job.expected` comes from a foreground run in another database."""
    cited = records(40)
    entrez.put(*cited)
    evidence_file("items.txt", ITEMS, cited)
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("EVGRADE_DATABASE_URL", new_database())
        expected = outcomes(cli.rows("grade", "items.txt"))
    entrez.requests.clear()
    monkeypatch.setenv("EVGRADE_CHUNK_SIZE", "10")

    class Job:
        def submit(self):
            self.submitted = cli("submit", "items.txt")
            self.id = int(self.submitted.out)

        def ends_undisturbed(self, but=()):
            cli("jobs", "wait", self.id, "--timeout", 120, code=bool(but))
            results = cli.rows("results", self.id, code=bool(but))
            assert [result["id"] for result in results] == [each[0] for each in expected]
            kept = [n for n in range(ITEMS) if n not in but]
            assert [outcomes(results)[n] for n in kept] == [expected[n] for n in kept]
            counted = "SELECT count(*), count(DISTINCT item_id) FROM reporting.grade_history"
            assert cli.sql(counted) == [(len(kept), len(kept))]
            return results

    return Job()


def held_in_mid_job(service, job):
    worker = service.faulty_worker(HOLD_AT="25")
    job.submit()
    until(Path("held").exists)
    return worker, int(Path("held").read_text())


def test_a_killed_pool_child_loses_nothing(service, job):
    _, child = held_in_mid_job(service, job)
    os.kill(child, signal.SIGKILL)
    job.ends_undisturbed()


def test_a_lone_restarted_worker_finishes_what_a_killed_one_left(cli, service, job):
    worker, _ = held_in_mid_job(service, job)
    service.kill(worker)
    assert cli.rows("jobs", "show", job.id)[0]["pending"] > 0
    service.worker()
    job.ends_undisturbed()


def test_a_worker_that_wakes_after_its_lease_ended_writes_nothing(service, job):
    _, child = held_in_mid_job(service, job)
    os.kill(child, signal.SIGSTOP)
    service.worker()
    job.ends_undisturbed()
    step_done = re.compile(f'"pid": {child},.*"Step done"')
    steps = len(step_done.findall(service.logs()))
    Path("released").touch()
    os.kill(child, signal.SIGCONT)
    until(lambda: len(step_done.findall(service.logs())) > steps)
    job.ends_undisturbed()


def test_redis_restarted_empty_loses_nothing(cli, service, job):
    service.faulty_worker(HOLD_AT="0")
    job.submit()
    until(Path("held").exists)
    service.kill(service.redis)
    Path("released").touch()
    second = cli("submit", "items.txt", "--collection", "while down", "--model", "sort-rules")
    assert "The job is kept" in second.err
    service.start_redis()
    cli("jobs", "wait", int(second.out), "--timeout", 120)
    cli("collections", "delete", "while down")
    job.ends_undisturbed()


def test_postgresql_restarted_loses_nothing(service, job, server):
    held_in_mid_job(service, job)
    server.stop()
    Path("released").touch()
    until(lambda: "PostgreSQL is not available" in service.logs())
    server.start()
    job.ends_undisturbed()


def test_every_message_delivered_twice_gives_each_result_and_request_once(service, job, entrez):
    service.faulty_worker(TWICE="1")
    job.submit()
    job.ends_undisturbed()
    fetched = [pmid for request in entrez.requests for pmid in request.ids]
    assert len(fetched) == len(set(fetched))


def test_an_entrez_outage_is_explained_and_sat_out(cli, service, job, entrez):
    entrez.down = True
    service.worker()
    job.submit()
    until(lambda: "Entrez is failing, with" in cli("jobs", "show", job.id).out)
    entrez.down = False
    job.ends_undisturbed()


@pytest.mark.parametrize(("fault", "error"), [("RAISE_AT", "poisoned"), ("CRASH_AT", "died")])
def test_a_poison_item_is_set_aside_and_its_neighbours_are_graded(cli, service, job, fault, error):
    worker = service.faulty_worker(**{fault: "25"})
    job.submit()
    poisoned = job.ends_undisturbed(but=[25])[25]
    assert (poisoned["status"], poisoned["grade"]) == ("failed", None)
    assert error in poisoned["error"]
    assert cli.sql("SELECT item_id FROM reporting.failures") == [("00025",)]

    service.kill(worker)
    service.worker()
    cli("jobs", "retry", job.id)
    job.ends_undisturbed()


def test_logs_are_json_with_job_and_task_ids(service, job):
    service.worker()
    job.submit()
    job.ends_undisturbed()
    lines = map(json.loads, Path("process-1.log").read_text().splitlines())
    steps = [line for line in lines if line["message"] == "Step done"]
    assert {step["queue"] for step in steps} == {"fetch", "features", "grade"}
    assert all(step["job_id"] == job.id and step["task_id"] for step in steps)
