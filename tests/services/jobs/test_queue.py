import shutil
from pathlib import Path

import pytest

import evgrade
from tests.support.commands import write
from tests.support.invented.evidence import FIRST, evidence_file, records, teachable
from tests.support.invented.transformers import tiny_transformer
from tests.support.processes import until


@pytest.mark.parametrize(("key", "most", "items"), [("", 3, 12), ("a-secret-key", 10, 30)])
def test_four_worker_processes_share_one_rate_limit(
    cli, service, entrez, monkeypatch, key, most, items
):
    entrez.put(*records(items))
    monkeypatch.setenv("EVGRADE_CHUNK_SIZE", "1")
    service.worker("--concurrency", 4, "--queue", "fetch", NCBI_API_KEY=key)
    service.worker("--queue", "grade,features")
    write("items.txt", "".join(f"item-{n} {FIRST + n}\n" for n in range(items)))
    cli("jobs", "wait", cli("submit", "items.txt").out.strip(), "--timeout", 120)
    times = sorted(request.time for request in entrez.requests)
    assert len(times) == items
    assert all(later - earlier > 1 for earlier, later in zip(times, times[most:], strict=False))
    assert "a-secret-key" not in service.logs()


def test_a_small_job_overtakes_a_large_one(cli, service, monkeypatch):
    cli.store(*(cited := records(10)))
    monkeypatch.setenv("EVGRADE_CHUNK_SIZE", "5")
    large = evgrade.submit(evidence_file("large.txt", 300, cited))
    small = evgrade.submit([FIRST])
    service.worker("--concurrency", 1)
    assert evgrade.wait(large, timeout=120)["graded"] == 300
    (graded_before,) = cli.sql(f"""SELECT count(*) FROM reporting.grade_history WHERE graded_at <
        (SELECT finished_at FROM reporting.jobs WHERE job_id = {small}) AND job_id = {large}""")[0]
    assert graded_before < 100
    assert [result["status"] for result in evgrade.results(small)] == ["graded"]


def test_a_stalled_entrez_holds_up_no_grading(cli, service, entrez, monkeypatch):
    cli.store(*records(1))
    entrez.delay = 200
    monkeypatch.setenv("EVGRADE_CHUNK_SIZE", "1")
    service.worker(EVGRADE_ENTREZ_PATIENCE_SECONDS="900")
    stalled = evgrade.submit(range(FIRST + 1, FIRST + 6), each=True)
    until(lambda: entrez.requests)
    assert evgrade.wait(evgrade.submit([FIRST]), timeout=60)["status"] == "done"
    assert cli.rows("jobs", "show", stalled)[0]["pending"] == 5


def test_a_job_keeps_the_model_that_it_was_submitted_with(cli, service):
    cli.store(*records(1))
    earlier = evgrade.submit([FIRST])
    assert "No worker is serving the queue “grade”" in cli("jobs", "show", earlier).out
    cli("jobs", "wait", earlier, "--timeout", 0, code=1)
    cli("models", "promote", "sort-rules")
    later = evgrade.submit([FIRST])
    service.worker()
    models = [evgrade.wait(job, timeout=60)["model"] for job in (earlier, later)]
    assert models == ["starter", "sort-rules"]
    assert [row["id"] for row in cli.rows("jobs", "list")] == [later, earlier]


def test_a_cancelled_job_keeps_its_results_and_can_be_retried(cli, service, monkeypatch):
    cli.store(*(cited := records(5)))
    monkeypatch.setenv("EVGRADE_CHUNK_SIZE", "5")
    service.faulty_worker(HOLD_AT="12")
    job = evgrade.submit(evidence_file("items.txt", 20, cited))
    until(lambda: Path("held").exists() and cli.rows("jobs", "show", job)[0]["graded"] == 15)
    cli("jobs", "cancel", job)
    Path("released").touch()
    assert "cancelled" in cli("jobs", "wait", job, code=1).err
    assert len(cli.rows("results", job, code=1)) == 15
    cli("jobs", "retry", job)
    cli("jobs", "wait", job, "--timeout", 60)
    assert [result["id"] for result in cli.rows("results", job)] == [f"{n:05}" for n in range(20)]


def test_a_transformer_model_reaches_a_worker_through_the_database(cli, service, tmp_path):
    cited, lines = teachable(18)
    cli.store(*cited)
    cli("labels", "import", write("house.txt", lines))
    pretrained = tiny_transformer(tmp_path / "tiny")
    settings = (f"model={pretrained}", "epochs=1", "seeds=2", "tokens=32")
    cli("train", "guo2021-transformer-cpu", "--name", "tuned", *(f"--set={s}" for s in settings))
    shutil.rmtree(pretrained)
    expected = cli.rows("grade", "house.txt", "--model", "tuned")

    job = evgrade.submit("house.txt", model="tuned")
    assert "No worker is serving the queue “torch”" in cli("jobs", "show", job).out
    service.worker("--concurrency", 1)
    evgrade.wait(job, timeout=120)
    results = list(evgrade.results(job))
    assert [r["votes"] for r in results] == [r["votes"] for r in expected]
    assert len(results[0]["votes"]) == 2
    for result, foreground in zip(results, expected, strict=True):
        assert result["probabilities"] == pytest.approx(foreground["probabilities"], abs=1e-5)
